package review_test

import (
	"fmt"
	"regexp"
	"testing"

	"assent/review"
	"assent/wire"
)

func TestAPushListsTheCommitsThatItSendsAndOverwrites(t *testing.T) {
	p := newProject(t)
	p.git("commit", "--allow-empty", "-qm", "Theirs")
	p.git("update-ref", "refs/remotes/origin/feature/login", "HEAD")
	p.git("reset", "-q", "--soft", "HEAD~")
	p.git("commit", "--allow-empty", "-qm", "Ours, with "+fakeToken)
	p.git("branch", "fresh")
	sent := "{Commits sent to origin/%s, as of now  [Ours, with " + review.Mask(fakeToken) + "] 0}"
	for command, want := range map[string]string{
		"git push origin feature/login": "[" + fmt.Sprintf(sent, "feature/login") + "]",
		"git push origin fresh":         "[" + fmt.Sprintf(sent, "fresh") + "]",
		"git push -f":                   "[{Commits overwritten on origin/feature/login, as last fetched  [Theirs] 0} " + fmt.Sprintf(sent, "feature/login") + "]",
		"git push origin shipping":      "[]",
	} {
		facts := review.Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: command, Dir: p.dir}).Facts
		if got := regexp.MustCompile(`[0-9a-f]{7} `).ReplaceAllString(fmt.Sprint(facts), ""); got != want {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
}
