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

func TestAnEditIsAskedAgainOnlyIfItsDiffHasChanged(t *testing.T) {
	replace := wire.FileEdit{Path: "menu.txt", Replacements: []wire.Replacement{{Old: "pear", New: "quince"}}}
	overwrite, remove := wire.FileEdit{Path: "menu.txt", Content: new("quince\n")}, wire.FileEdit{Path: "menu.txt", Delete: true}
	const menu = "pear\n1\n2\n3\n4\n5\n"
	for name, test := range map[string]struct {
		edit          wire.FileEdit
		before, after string // An empty text stands for no file.
		newCardShows  string
	}{
		"nothing has changed":             {overwrite, menu, menu, ""},
		"a line far from the edit":        {replace, menu, menu + "plum\n", ""},
		"a line beside the edit":          {replace, menu, "plum\n" + menu, " plum"},
		"the text to replace is gone":     {replace, menu, "plum\n", "+quince"},
		"work that would be overwritten":  {overwrite, menu, menu + "plum\n", "-plum"},
		"work that would be deleted":      {remove, menu, menu + "plum\n", "-plum"},
		"the new file has come to be too": {overwrite, "", "plum\n", "-plum"},
	} {
		t.Run(name, func(t *testing.T) {
			ask := &wire.Ask{Kind: wire.KindApproval, Subject: wire.SubjectEdit, Edits: []wire.FileEdit{test.edit}, Dir: t.TempDir(), Asker: wire.Asker{Source: "hermes"}}
			must.Do(ask.Tidy())
			write := func(text string) {
				if text != "" {
					must.Do(os.WriteFile(filepath.Join(ask.Dir, "menu.txt"), []byte(text), 0o600))
				}
			}
			write(test.before)
			h := opened(t)
			var id wire.ID
			must.Do(h.openRequest(t.Context(), wire.NewID(), ask, func(draft *session.Draft) error {
				id = draft.ID
				return h.desk.Open(draft, wire.MaxWait, asking{newSource(), "a"})
			}))
			write(test.after)
			shown, showsFiles := h.desk.ShowingFiles(id)
			if !showsFiles {
				t.Fatal("the files are not compared again")
			}
			renewal := must.Get(redraft(t.Context(), shown))
			if (renewal == nil) != (test.newCardShows == "") {
				t.Fatalf("the renewal is %+v", renewal)
			}
			if renewal != nil && (!strings.Contains(renewal.Text, test.newCardShows) || must.Get(redraft(t.Context(), renewal.Request)) != nil) {
				t.Errorf("the new card shows %q, or cannot be approved", renewal.Text)
			}
		})
	}
}
