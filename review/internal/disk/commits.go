package disk

// GitCommits returns a short id and the subject of each commit in a range, newest first.
func (d *Disk) GitCommits(dir string, revisions ...string) (commits []string, known bool) {
	return d.runGit(dir, "\n", append(append([]string{"rev-list", "--oneline", "--abbrev-commit"}, revisions...), "--")...)
}
