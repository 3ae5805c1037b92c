// The whole story: a real Hermes asks in a terminal, and the app answers. Each command touches only the test's own folder.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Hermes, Host, Phone } from "./harness/index.js";

const MARKER = `pä"ss'$HOME `;

test.for(["0.19.0", "0.22.2"])(
  "Hermes %s is answered from the app, and its own prompt still works",
  { timeout: 400_000 },
  async (version) => {
    const host = await Host.start();
    const [hermes, phone] = await Promise.all([Hermes.start(version, host), Phone.paired(host)]);
    const removal = (name) => {
      mkdirSync(join(hermes.work, name));
      hermes.order({ command: `rm -rf ./${name}` });
      return { card: phone.card(`rm -rf ./${name}`), exists: () => existsSync(join(hermes.work, name)) };
    };
    const allow = async (card) => {
      await card.getByRole("button", { name: /^(Allow once|Hold to allow)$/ }).waitFor();
      await ((await phone.buttons(card)).includes("Allow once")
        ? phone.tap("Allow once", card)
        : phone.hold("Hold to allow", card));
    };

    const approved = removal("approved");
    // A card shows only the end of a long path.
    await phone.sees(hermes.work.slice(-30), approved.card);
    expect(await phone.buttons(approved.card)).toEqual(["Deny", expect.stringMatching(/allow/i), "Deny and stop", "This session", "Always"]);
    await allow(approved.card);
    await phone.sees(/^Approved$/, approved.card);
    await hermes.result();
    expect(approved.exists()).toBe(false);

    const denied = removal("denied");
    await phone.tap("Deny", denied.card);
    await phone.sees(/^Denied$/, denied.card);
    expect([await hermes.result(), denied.exists()]).toEqual([expect.stringMatching(/denied/i), true]);

    // Hermes does not flag this, and the safety net does. There is no such file.
    hermes.order({ command: "cat ~/.aws/credentials" });
    const netted = phone.card("cat ~/.aws/credentials");
    await phone.sees("A danger that Assent's safety net found", netted);
    await phone.tap("Deny", netted);
    expect(await hermes.result()).toMatch(/The user denied it/);

    const local = removal("local");
    await local.card.waitFor();
    hermes.order({ await: "❯ 1. ", press: "1" });
    await phone.sees("Answered elsewhere", local.card);
    await hermes.result();
    expect(local.exists()).toBe(false);

    hermes.order({ command: "sudo true" });
    await phone.tap("Enter password");
    await phone.sees("sudo true", phone.sheet);
    await phone.top.getByLabel("Password", { exact: true }).last().fill("mistyped");
    await phone.tap("Send");
    await hermes.result();
    hermes.order({ command: "sudo true" });
    await phone.sees("The last password was wrong");
    await phone.tap("Enter password");
    await phone.top.getByLabel("Password", { exact: true }).last().fill(MARKER);
    await phone.tap("Send");
    await hermes.result();
    expect(readFileSync(join(hermes.user, "sudo-got"), "utf8").replace(/\n$/, "")).toBe(MARKER);

    hermes.order({ secret: "WEATHER_KEY" });
    await phone.tap("Enter secret");
    await phone.sees("WEATHER_KEY", phone.sheet);
    for (const [value, reason] of [
      ["pässwörd-€1", "outside ASCII"],
      ["a${HOME}", "name of a variable"],
      ["two words\\", "ends in a backslash"],
    ]) {
      await phone.top.locator("[type=password]").fill(value);
      await phone.tap("Send");
      await phone.sees(new RegExp(`^Not sent.*${reason}`), phone.sheet);
    }
    await phone.top.locator("[type=password]").fill("made-up-weather-key");
    await phone.tap("Send");
    await hermes.result();
    expect(readFileSync(join(hermes.dir, ".env"), "utf8")).toContain("made-up-weather-key");

    hermes.order({ questions: [{ question: "Which colour?", choices: ["red", "green"] }] });
    await phone.top.getByRole("radio", { name: "green" }).check();
    await phone.tap("Send");
    expect(await hermes.result()).toMatch(/"user_response":\s*"green"/);
  },
);

test.for(["0.19.0", "0.22.2"])("a request of Hermes %s that nobody answers expires, and nothing runs", async (version) => {
  const host = await Host.start();
  const [hermes, phone] = await Promise.all([Hermes.start(version, host, "-timeout", "4"), Phone.paired(host)]);
  mkdirSync(join(hermes.work, "kept"));
  hermes.order({ command: "rm -rf ./kept" });
  await hermes.result();
  await phone.sees("This request expired");
  expect(existsSync(join(hermes.work, "kept"))).toBe(true);
  expect((await host.log()).find(({ event }) => event === "request")).toMatchObject({ text: "rm -rf ./kept", outcome: "expired" });
});
