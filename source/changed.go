package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"assent/internal/home"
	"assent/wire"
)

// askUntilUnchanged is Ask, but does not take the approval of an edit whose files have changed since the card was made.
// The card's diff would no longer say what the edit does, so the card is withdrawn and the devices get a new one.
func askUntilUnchanged(ctx context.Context, dir home.Dir, q Question) (Response, error) {
	for deliver, why := q.Deliver, q.Ask.Why; ; {
		// The stamps are taken before the host reads the files, so no change can fall in between.
		shown, changed := stampFiles(&q.Ask), ""
		q.Deliver = func(answer *wire.Handover) *wire.Close {
			for path, stamp := range stampFiles(&q.Ask) {
				if stamp != shown[path] && answer.Choice != wire.ChoiceDeny {
					changed = wire.Line(filepath.Base(path)) + " changed after it was shown, so the earlier answer did not count."
					return &wire.Close{Outcome: wire.Withdrawn, Detail: changed}
				}
			}
			if deliver == nil {
				return nil
			}
			return deliver(answer)
		}
		response, err := Ask(ctx, dir, q)
		if err != nil || changed == "" {
			return response, err
		}
		q.Ask.Why = joinSentences(changed, why)
	}
}

// stampFiles returns the size and the time of change of each file of an edit. A file that does not exist has an empty stamp.
func stampFiles(ask *wire.Ask) map[string]string {
	stamps := map[string]string{}
	for _, edit := range ask.Edits {
		for _, path := range []string{edit.Path, edit.MoveTo} {
			if !filepath.IsAbs(path) {
				path = filepath.Join(ask.Dir, path)
			}
			stamps[path] = ""
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				stamps[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return stamps
}
