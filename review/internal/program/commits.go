package program

import (
	"cmp"
	"strings"

	"assent/review/internal/mask"
	"assent/wire"
)

// showCommits puts on the card the commits that a push would send and, if it is forced, those that it would
// overwrite. Both are measured against the last fetch, since the review contacts no remote.
func (c *Call) showCommits(r repository, remote, refspec, branch string, forced bool) {
	dir, _ := c.Files.Here()
	if !c.Files.Report.KeepsFacts() || dir == "" || r.setting("remote."+remote+".url") == "" || c.switched {
		return
	}
	source, _, _ := strings.Cut(refspec, ":")
	source = cmp.Or(source, "HEAD")
	theirs := "refs/remotes/" + remote + "/" + branch
	sent, known := c.Files.Disk.GitCommits(dir, "--end-of-options", source, "^"+theirs)
	if !known {
		// The remote has no such branch yet.
		sent, _ = c.Files.Disk.GitCommits(dir, "--not", "--remotes="+remote, "--not", "--end-of-options", source)
	} else if forced {
		lost, _ := c.Files.Disk.GitCommits(dir, "--end-of-options", theirs, "^"+source)
		c.showMasked("Commits overwritten on "+remote+"/"+branch+", as last fetched", lost)
	}
	c.showMasked("Commits sent to "+remote+"/"+branch+", as of now", sent)
}

func (c *Call) showMasked(title string, lines []string) {
	c.Files.Report.Show(wire.Fact{Title: title, Lines: strings.FieldsFunc(mask.Text(strings.Join(lines, "\n")), func(r rune) bool { return r == '\n' })})
}
