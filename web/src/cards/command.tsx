import type { ComponentChild, JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { visible } from "../core/text";
import type { Span } from "../core/wire";
import { useInView } from "../ui/hooks";
import { count } from "../ui/words";
import { chunks, detailed, fitsWhole, hiddenApart, lineCount, marked, type Piece, preview, stringSpans } from "./pieces";

/** Past this length the browser lays out only the chunks near the screen, and line breaks get no sign. */
const DETAILED_UP_TO = 20_000;
/** A chunk with more pieces than this has its hidden characters highlighted only while it is near the screen. They are always spelled out. */
const FEW_PIECES = 40;
/** Past this many lines or characters, buttons lead to the first risky part and to the end. */
const FAR = { lines: 40, length: 2000 };
/** After a jump, the target must stay still for this many frames before the scrolling ends. */
const STEADY_FRAMES = 8;
/** About how many characters a line holds on a phone. */
const COLUMNS = 36;

function draw({ text, kind, marked }: Piece): ComponentChild {
  const shown =
    kind === "plain" ? visible(text) : <span class={kind === "hidden" ? "hidden-character" : "break"}>{visible(text)}</span>;
  return marked ? <mark>{shown}</mark> : shown;
}

interface CommandProps {
  text: string;
  /** The dangerous parts, in bytes of UTF-8. */
  marks?: Span[];
  /** Shows all of it, however long. */
  whole: boolean;
  /** What to call the text, if it is not a command. */
  noun?: string;
}

function DistantChunk({ pieces, lines }: { pieces: Piece[]; lines: number }): JSX.Element {
  const chunk = useRef<HTMLSpanElement>(null);
  const near = useInView(chunk, "100% 0px");
  const apart = useMemo(() => pieces.flatMap(hiddenApart), [pieces]);
  // Until the browser has laid a chunk out, it goes by this guess of its height.
  return (
    <span ref={chunk} class="distant" style={{ containIntrinsicBlockSize: `auto ${Math.round(lines * 1.5)}em` }}>
      {(near || apart.length <= FEW_PIECES ? apart : pieces).map(draw)}
    </span>
  );
}

/** Scrolls to an element, and keeps it in view while nearby chunks are laid out and change their heights. */
export function scrollToSteady(find: () => Element | null | undefined, steadyFrames = 0): void {
  const element = find();
  if (!element || steadyFrames > STEADY_FRAMES) return;
  const before = element.getBoundingClientRect().top;
  element.scrollIntoView({ block: "center" });
  const moved = Math.abs(element.getBoundingClientRect().top - before) > 1;
  requestAnimationFrame(() => scrollToSteady(find, moved ? 0 : steadyFrames + 1));
}

function drawChunks({ text, marks = [] }: CommandProps, ranges: Span[]): JSX.Element[] {
  const spans = stringSpans(text, marks);
  const large = (ranges.at(-1)?.end ?? 0) > DETAILED_UP_TO;
  return ranges.map((range) => {
    const pieces = marked(text, range, spans);
    if (!large) return <span key={range.start}>{pieces.flatMap(detailed).map(draw)}</span>;
    const lines = Math.max(lineCount(text.slice(range.start, range.end)), (range.end - range.start) / COLUMNS);
    return <DistantChunk key={range.start} pieces={pieces} lines={lines} />;
  });
}

/** Shows a command exactly as it would run, with hidden characters spelled out. If the command is shortened, a caption says so. */
export function Command(props: CommandProps): JSX.Element {
  const { text, marks, whole } = props;
  const box = useRef<HTMLDivElement>(null);
  const jump = (to: string, label: string): JSX.Element => (
    <button type="button" onClick={() => scrollToSteady(() => box.current?.querySelector(to))}>
      {label}
    </button>
  );
  return useMemo(() => {
    const shortened = !whole && !fitsWhole(text);
    const lines = lineCount(text);
    // Formatting the first number loads the browser's locale data. This is a function so that a short command does not wait for that.
    const size = (): string => (lines > 1 ? count(lines, "line") : count(text.length, "character"));
    const far = whole && (lines > FAR.lines || text.length > FAR.length);
    return (
      <div class="command" ref={box}>
        {far && (
          <p class="caption">
            All {size()}
            <span>
              {!!marks?.length && jump("mark", "Risky part")}
              {jump("pre + .caption", "Go to the end")}
            </span>
          </p>
        )}
        <pre translate={false}>{drawChunks(props, shortened ? [preview(text)] : chunks(text))}</pre>
        {shortened && <p class="caption shortened">Shortened: {size()} in all</p>}
        {far && <p class="caption">End of the {props.noun ?? "command"}</p>}
      </div>
    );
  }, [text, marks, whole]);
}
