import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { build, defineConfig, type Plugin, type Rolldown } from "vite";

// The base is relative, so that the app works under any path.
const shared = { base: "./", oxc: { jsx: { importSource: "preact" } } };
const output = { outDir: "dist/app", target: ["es2022", "safari16.4"] };

// Builds src/early.ts into the page itself, and allows it in the page's Content Security Policy by its hash.
const inlineEarlyScript: Plugin = {
  name: "inline-early-script",
  async transformIndexHtml(html) {
    const rolldownOptions = { input: "src/early.ts", output: { format: "iife" } } as const;
    const built = await build({ configFile: false, logLevel: "warn", build: { target: output.target, write: false, rolldownOptions } });
    const { code } = (built as Rolldown.RolldownOutput).output[0];
    const hash = createHash("sha256").update(code).digest("base64");
    return html.replace("EARLY_SCRIPT_HASH", hash).replace("<!-- early script -->", () => `<script>${code}</script>`);
  },
};

const page = defineConfig({
  ...shared,
  plugins: [inlineEarlyScript],
  build: { ...output, assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});

// What the worker keeps offline. The hash makes sw.js differ whenever any file does, which is how browsers notice a new version.
function appBuild(): { files: string[]; hash: string } {
  const names = readdirSync(output.outDir, { recursive: true, encoding: "utf8" }).map((name) => name.replaceAll("\\", "/"));
  const files = names.filter((name) => name !== "sw.js" && statSync(`${output.outDir}/${name}`).isFile()).sort();
  const hash = files.reduce((sum, name) => sum.update(name).update(readFileSync(`${output.outDir}/${name}`)), createHash("sha256"));
  // Static hosts redirect index.html to its folder, and a redirected response cannot answer a navigation.
  return { files: files.map((name) => (name === "index.html" ? "" : name)), hash: hash.digest("hex").slice(0, 16) };
}

// The worker is built second and alone: a classic script cannot share chunks with the page.
const worker = () => defineConfig({
  ...shared,
  define: { APP_BUILD: JSON.stringify(appBuild()) },
  publicDir: false,
  build: {
    ...output,
    emptyOutDir: false,
    rolldownOptions: { input: "src/worker/sw.ts", output: { format: "iife", entryFileNames: "sw.js" } },
  },
});

export default defineConfig(({ mode }) => (mode === "worker" ? worker() : page));
