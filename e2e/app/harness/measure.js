// What the benchmarks of the app share.
import { afterAll } from "vitest";

export const ROUND_TRIP = 150;
export const ANSWERABLE = ".dock fieldset:enabled .primary";
const figures = [];
export const report = (name, value, unit = "ms") => figures.push(`app: ${name.padEnd(76)} ${value.toFixed(1).padStart(8)} ${unit}`);
afterAll(() => void process.stdout.write(figures.join("\n") + "\n"));

export async function median(runs, measure) {
  const times = [];
  while (times.length < runs) times.push(await measure(times.length));
  return times.sort((a, b) => a - b)[runs >> 1];
}

function stopwatch() {
  const there = (selector, text) =>
    [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text));
  window.appears = (selector, text = "") =>
    new Promise((resolve) => {
      const check = () => there(selector, text) && (observer.disconnect(), resolve(performance.now()));
      const observer = new MutationObserver(check);
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
      check();
    });
  window.drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));
}

/** Has each page that a phone loads from now on note, in `answerable`, when a card can first be answered. */
export const timePages = ({ context }) => context.addInitScript(`(${stopwatch})(); window.answerable = appears("${ANSWERABLE}")`);

export async function slow({ context, page }) {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  return devtools;
}
