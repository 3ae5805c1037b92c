import type { JSX } from "preact";
import type { Edit } from "../../core/wire";
import { useSteady } from "../../ui/hooks";
import type { Editor } from "./page";

/** Revokes a grant or an Always. When a row is removed the next row moves under the finger, so the buttons pause after each change. */
export function RevokeButton({ editor, what, edit }: { editor: Editor; what: string; edit: Edit }): JSX.Element {
  const { profiles = [], grants = [] } = editor.settings;
  const steady = useSteady(JSON.stringify([profiles.map((profile) => profile.allowlist), grants.map((grant) => grant.id)]));
  return (
    <button class="revoke" aria-label={`Revoke ${what}`} disabled={!steady} onClick={() => void editor.change(edit)}>
      Revoke
    </button>
  );
}
