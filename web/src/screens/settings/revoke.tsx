import type { JSX } from "preact";
import type { Edit } from "../../core/wire";
import { useSteady } from "../../ui/hooks";
import type { Editor } from "./page";

/** Ends a grant or an Always. When a row goes, the next one moves under the finger, and must not take the second half of a double tap. */
export function RevokeButton({ editor, what, edit }: { editor: Editor; what: string; edit: Edit }): JSX.Element {
  const { profiles = [], grants = [] } = editor.settings;
  const steady = useSteady(JSON.stringify([profiles.map((profile) => profile.allowlist), grants.map((grant) => grant.id)]));
  return (
    <button class="revoke" aria-label={`Revoke ${what}`} disabled={!steady} onClick={() => void editor.change(edit)}>
      Revoke
    </button>
  );
}
