package disk

import "strings"

// Change is a file that differs from the last commit.
type Change struct {
	Name string
	// Staged and Unstaged are git's letters for the index and the work tree: ' ' for no change, '?' for a file
	// that is not tracked, and '!' for one that is ignored.
	Staged, Unstaged byte
}

// GitChanges returns the changes at the given paths, or in the whole work tree. Git would run the repository's
// filters to compare files, so each is turned off, and a file that needs one then counts as changed.
func (d *Disk) GitChanges(dir string, ignored bool, paths ...string) (changes []Change, known bool) {
	settings, known := d.GitConfig(dir)
	var args []string
	for _, setting := range settings {
		if strings.HasPrefix(setting.Key, "filter.") {
			known = known && !strings.Contains(setting.Key, "=")
			args = append(args, "-c", setting.Key+"=")
		}
	}
	if !known {
		return nil, false
	}
	args = append(args, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=normal")
	if ignored {
		args = append(args, "--ignored")
	}
	records, known := d.runGit(dir, "\x00", append(append(args, "--"), paths...)...)
	for _, record := range records {
		if len(record) > len("XY ") {
			changes = append(changes, Change{Name: record[len("XY "):], Staged: record[0], Unstaged: record[1]})
		}
	}
	return changes, known
}
