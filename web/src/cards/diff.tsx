import type { ComponentChild, JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { line, prose, visible } from "../core/text";
import type { FileEdit } from "../core/wire";
import { count } from "../ui/words";
import { scrollToSteady } from "./command";
import { changedWords, hunkTitle, linesByFile, type Row, rowsOf } from "./hunks";
import { HIDDEN_RUN } from "./pieces";

/** How many rows are laid out together, and how many are added in each frame after the first. */
const CHUNK = 100;
const ROWS_A_FRAME = 500;
/** Past this many rows, a button leads to the end. */
const FAR_ROWS = 40;
/** What a shortened diff shows. */
const PREVIEW = { files: 3, rows: 6, columns: 120 };
const TONES: Record<string, string> = { "+": "added", "-": "removed" };

/** Spells out hidden characters. The CR of a file with CRLF is ordinary, so it gets a small sign and no warning. */
function spellHidden(text: string, endsLine: boolean): ComponentChild[] {
  const cr = endsLine && text.endsWith("\r");
  const parts = (cr ? text.slice(0, -1) : text).split(HIDDEN_RUN);
  return [...parts.map((part, i) => (i % 2 ? <span class="hidden-character">{visible(part)}</span> : part)), cr && <small> CR</small>];
}

function drawRow(row: Row): JSX.Element {
  if (row.sign === "@") return <div class="hunk">{hunkTitle(row.text)}</div>;
  if (row.sign === "\\") return <div class="hunk">No line break at the end</div>;
  const [before, changed, after] = changedWords(row);
  return (
    <div class={TONES[row.sign]}>
      {`${row.sign} `}
      {spellHidden(before, !changed && !after)}
      {changed && <mark>{spellHidden(changed, !after)}</mark>}
      {spellHidden(after, true)}
    </div>
  );
}

function Chunk({ rows, start }: { rows: Row[]; start: number }): JSX.Element {
  // The browser lays out only the chunks near the screen, and goes by this guess for the rest.
  const style = { containIntrinsicBlockSize: `auto ${Math.min(rows.length - start, CHUNK) * 1.5}em` };
  return useMemo(() => <div style={style}>{rows.slice(start, start + CHUNK).map(drawRow)}</div>, [rows, start]);
}

function FileHead({ edit, cwd }: { edit: FileEdit; cwd?: string }): JSX.Element {
  const { added = 0, removed = 0, note } = edit.shown ?? {};
  const name = (path: string): string => line(cwd && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path);
  const action = edit.delete ? "Deleted" : edit.shown?.new ? "New" : edit.move_to && "Moved";
  return (
    <>
      <h3>
        <span translate={false}>
          {name(edit.path)}
          {edit.move_to && ` → ${name(edit.move_to)}`}
        </span>
        {action && <span class="quiet">{action}</span>}
        {added > 0 && <span class="added">+{added}</span>}
        {removed > 0 && <span class="removed">−{removed}</span>}
      </h3>
      {note && <p class="caption shortened">{prose(note)}</p>}
      {!note && !action && added + removed === 0 && <p class="caption">Nothing changes.</p>}
    </>
  );
}

/** Returns how many rows to draw. It grows frame by frame, so that a long diff opens at once. */
function useGrowing(total: number): number {
  const [drawn, setDrawn] = useState(CHUNK);
  useEffect(() => {
    const frame = drawn < total ? requestAnimationFrame(() => setDrawn(drawn + ROWS_A_FRAME)) : 0;
    return () => cancelAnimationFrame(frame);
  }, [drawn, total]);
  return drawn;
}

/** The first changed rows of a file, each cut to a few lines of the screen. */
function previewOf(lines: string[]): Row[] {
  const changed = lines.filter((text) => TONES[text.charAt(0)]).slice(0, PREVIEW.rows);
  return rowsOf(changed.map((text) => (text.length > PREVIEW.columns ? `${[...text.slice(0, PREVIEW.columns)].slice(0, -1).join("")}…` : text)));
}

interface DiffProps {
  edits: FileEdit[];
  /** The unified diff. */
  text: string;
  cwd?: string;
  whole: boolean;
}

/** Shows an edit as a diff with wrapped lines, file by file. If the diff is shortened, a caption says so. */
export function Diff({ edits, text, cwd, whole }: DiffProps): JSX.Element {
  const files = useMemo(() => {
    const lines = linesByFile(text, edits);
    return whole ? lines.map(rowsOf) : lines.slice(0, PREVIEW.files).map((own, i) => (i ? [] : previewOf(own)));
  }, [text, whole]);
  const total = files.reduce((sum, rows) => sum + rows.length + 1, 0);
  const end = useRef<HTMLParagraphElement>(null);
  const drawn = useGrowing(total);
  let rowsLeft = drawn;
  const changed = edits.reduce((sum, { shown }) => sum + (shown ? shown.added + shown.removed : 0), 0);
  const size = `${count(changed, "changed line")} in ${count(edits.length, "file")}`;
  const sections = files.flatMap((rows, i) => {
    const edit = edits[i];
    if (rowsLeft <= 0 || !edit) return [];
    const starts = Array.from({ length: Math.ceil(Math.min(rows.length, rowsLeft) / CHUNK) }, (_, n) => n * CHUNK);
    rowsLeft -= rows.length + 1;
    return (
      <section key={i}>
        <FileHead edit={edit} cwd={cwd} />
        <div class="lines" translate={false}>
          {starts.map((start) => (
            <Chunk key={start} rows={rows} start={start} />
          ))}
        </div>
      </section>
    );
  });
  return (
    <div class="panel diff">
      {total > FAR_ROWS && (
        <p class="caption">
          {size}
          <span>
            <button type="button" onClick={() => scrollToSteady(() => end.current)}>
              Go to the end
            </button>
          </span>
        </p>
      )}
      {sections}
      {total > FAR_ROWS && (
        <p class="caption" ref={end}>
          {drawn < total ? "Loading the rest…" : "End of the changes"}
        </p>
      )}
      {!whole && <p class="caption shortened">Shortened: {size}</p>}
    </div>
  );
}
