// `make screens` takes the manual's pictures. With ALL_SCREENS=FOLDER it also puts every screen there, at three widths, light and dark.
// It installs the font Inter, which is close to a phone's own font. The fallback font is much wider.
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./harness/process.js";
import { tour } from "./tour.js";

/** The screens of the tour that the README and the manual show, each with its colour scheme. */
const KEPT = { approval: "light", "high-risk": "dark", password: "light", question: "dark", "command-approvals": "light", diff: "light", run: "light" };
const SIZES = [
  { width: 320, height: 640 },
  { width: 360, height: 740 },
  { width: 430, height: 900 },
];

async function shoot(page, path, colorScheme, size) {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize(size);
  // Buttons are dimmed for a moment after anything has moved.
  await page.waitForTimeout(100);
  await page.locator(".dock fieldset:disabled:not(.covered)").first().waitFor({ state: "detached" });
  await page.screenshot({ path, style: path.startsWith(ROOT) ? ".toasts { display: none }" : undefined });
}

test("the manual's pictures are taken", { timeout: 900_000 }, async () => {
  const taken = [];
  const visit = async (name, { page }) => {
    await page.mouse.move(0, 0);
    const usual = page.viewportSize();
    if (name in KEPT) {
      await page.evaluate(() => {
        scrollTo(0, 0);
        // The facts come from real files, but their temporary folder would differ in each picture.
        for (const path of document.querySelectorAll(".path")) path.firstChild.data = "/srv/shop";
      });
      await shoot(page, join(ROOT, `docs/screens/${name}.png`), KEPT[name], usual);
      taken.push(name);
    }
    for (const size of process.env.ALL_SCREENS ? SIZES : []) {
      for (const scheme of ["light", "dark"])
        await shoot(page, join(process.env.ALL_SCREENS, `${name}.${size.width}.${scheme}.png`), scheme, size);
    }
    await page.setViewportSize(usual);
  };
  await tour(visit, { deviceScaleFactor: 1.5, bypassCSP: true, viewport: { width: 390, height: 760 } });
  expect(taken).toEqual(Object.keys(KEPT));
});
