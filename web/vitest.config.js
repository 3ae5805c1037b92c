import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// The browser tests live outside this folder, and borrow its packages.
const alias = Object.fromEntries(
  ["playwright-core", "axe-core", "qr"].map((name) => [name, fileURLToPath(import.meta.resolve(name))]),
);
const patience = { testTimeout: 180_000, hookTimeout: 180_000, expect: { poll: { timeout: 60_000, interval: 25 } } };
const outside = (name, include) => ({
  resolve: { alias },
  test: { name, dir: "../e2e", include, fileParallelism: name === "browser", ...patience },
});

// Vitest starts the largest files first, which would leave the longest test, the tour for axe, to run last and alone.
class ByName extends BaseSequencer {
  sort(files) {
    return files.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
  }
}

export default defineConfig({
  test: {
    maxWorkers: 2,
    sequence: { sequencer: ByName },
    projects: [
      { test: { name: "unit", include: ["{src,native}/**/*.test.ts"], ...patience } },
      outside("browser", ["**/*.test.js"]),
      outside("bench", ["**/*.measure.js"]),
      outside("screens", ["**/*.screens.js"]),
    ],
  },
});
