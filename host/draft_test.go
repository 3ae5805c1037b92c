//go:build unix

package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/pairing"
	"assent/session"
	"assent/wire"
)

func TestACardOpensWhileGitIsStillBeingAsked(t *testing.T) {
	// This git answers only after the first card has opened.
	dir := t.TempDir()
	release := filepath.Join(dir, "release")
	git := fmt.Sprintf("#!/bin/sh\nuntil [ -e '%s' ]; do sleep 0.01; done\n", release)
	must.Do(os.WriteFile(filepath.Join(dir, "git"), []byte(git), 0o700)) //nolint:gosec // It is a program.
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	h, keys := opened(t), pairing.NewIdentity()
	owner := wire.Device{ID: keys.ID, Keys: keys.Keys, Access: wire.Access{Role: wire.Owner}}
	must.Do(h.settings.applyPolicy(must.Get(h.policy.WithDevice(owner)), announcement{}))
	shown := func() string { return h.desk.List(&owner, h.desk.IDs(), nil).Cards[0].Request }

	ask := &wire.Ask{Kind: wire.KindApproval, Text: "git status", Dir: dir, Asker: wire.Asker{Source: "hermes"}}
	must.Do(ask.Tidy())
	var first string
	must.Do(h.openRequest(t.Context(), wire.NewID(), ask, func(draft *session.Draft) error {
		must.Do(h.desk.Open(draft, wire.MaxWait, asking{newSource(), "a"}))
		first = shown()
		return os.WriteFile(release, nil, 0o600)
	}))
	if second := shown(); !strings.Contains(first, `"reviewing":true`) || strings.Contains(second, "reviewing") {
		t.Errorf("the first card has %s, and the second %s", first, second)
	}
}
