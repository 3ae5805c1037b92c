package disk

import (
	"crypto/sha1" //nolint:gosec // Git names its objects by SHA-1.
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxGitRuns bounds the processes that one analysis starts.
	maxGitRuns = 64
	// maxCompared bounds a file that is compared with its commit. A larger one counts as not committed.
	maxCompared = 8 << 20
)

type gitResult struct {
	records []string
	ok      bool
}

// runGit runs one of the few git commands that start no hook or filter. A repository can still name
// a file monitor, or a remote to fetch missing objects from, so both are turned off.
func (d *Disk) runGit(dir, separator string, args ...string) ([]string, bool) {
	key := dir + "\x00" + strings.Join(args, "\x00")
	if result, seen := d.git[key]; seen || d.outOfBudget() || len(d.git) >= maxGitRuns {
		return result.records, result.ok
	}
	cmd := exec.CommandContext(d.ctx, "git", append([]string{"--no-pager", "-C", dir, "-c", "core.fsmonitor="}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	result := gitResult{ok: !d.outOfBudget() && err == nil}
	if result.ok && len(out) > 0 {
		result.records = strings.Split(strings.TrimSuffix(string(out), separator), separator)
	}
	d.git[key] = result
	return result.records, result.ok
}

// RepoRoot returns the top of the work tree that a resolved directory lies in, or "".
func (d *Disk) RepoRoot(dir string) string {
	for ; path.IsAbs(dir); dir = path.Dir(dir) {
		if info, _ := d.Stat(path.Join(dir, ".git")); info != nil {
			return dir
		} else if dir == "/" {
			break
		}
	}
	return ""
}

// Ignored reports whether git ignores everything at a path in the work tree at root, and whether it tracks any of it.
func (d *Disk) Ignored(root, name string) (ignored, tracked, known bool) {
	listed, known := d.runGit(root, "\x00", "--work-tree=.", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard",
		"--directory", "--no-empty-directory", "--", ":(literal,icase)"+relative(root, name))
	tracked = slices.ContainsFunc(listed, func(line string) bool { return !strings.HasPrefix(line, "?") })
	return known && len(listed) == 0, tracked, known
}

func relative(root, name string) string {
	if name == root {
		return "."
	}
	return strings.TrimPrefix(name[len(root):], "/")
}

// Uncommitted counts the files, all at or below name, that the last commit does not hold as they are.
// It compares hashes itself, because git would run the repository's filters to do so.
func (d *Disk) Uncommitted(root, name string, files []string) (count int, known bool) {
	listed, ok := d.runGit(root, "\x00", "--literal-pathspecs", "ls-tree", "-r", "-z", "-l", "HEAD", "--", relative(root, name))
	if !ok {
		return 0, false
	}
	blobs := make(map[string][]string, len(listed))
	for _, line := range listed {
		about, file, _ := strings.Cut(line, "\t")
		blobs[file] = strings.Fields(about)
	}
	for _, file := range files {
		if blob := blobs[relative(root, file)]; len(blob) != 4 || !d.hasBlob(file, blob[2], blob[3]) {
			count++
		}
	}
	return count, !d.outOfBudget()
}

func (d *Disk) hasBlob(file, id, size string) bool {
	content := d.link(file)
	if content == "" {
		content, _ = d.Head(file, maxCompared)
	}
	return strconv.Itoa(len(content)) == size && fmt.Sprintf("%x", sha1.Sum([]byte("blob "+size+"\x00"+content))) == id //nolint:gosec // As above.
}

// Setting is one value of git's configuration.
type Setting struct {
	Key, Value string
	// Local says that the repository sets it, not its owner's own files.
	Local bool
}

// GitConfig returns the settings that hold in a directory. Of two with one key, the later counts.
func (d *Disk) GitConfig(dir string) (settings []Setting, known bool) {
	records, known := d.runGit(dir, "\x00", "config", "-z", "--list", "--show-scope")
	for pair := range slices.Chunk(records, 2) {
		if key, value, _ := strings.Cut(pair[len(pair)-1], "\n"); pair[0] != "command" {
			settings = append(settings, Setting{key, value, pair[0] == "local" || pair[0] == "worktree"})
		}
	}
	return settings, known
}

// Branches are a repository's branches by their short names.
type Branches struct {
	// Current is "" when no branch is checked out.
	Current string
	// Defaults are the branches that a remote names as its default branch.
	Local, Defaults, Tags []string
}

// GitBranches returns the branches of the repository that dir lies in.
func (d *Disk) GitBranches(dir string) (b Branches, known bool) {
	lines, known := d.runGit(dir, "\n", "for-each-ref", "--format=%(HEAD)%(refname) %(symref)", "refs/heads", "refs/tags", "refs/remotes/*/HEAD")
	for _, line := range lines {
		ref, target, _ := strings.Cut(line[1:], " ")
		if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok && target == "" {
			b.Local = append(b.Local, name)
			if line[0] == '*' {
				b.Current = name
			}
		} else if name, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
			b.Tags = append(b.Tags, name)
		} else if target != "" {
			b.Defaults = append(b.Defaults, strings.TrimPrefix(target, strings.TrimSuffix(ref, "HEAD")))
		}
	}
	return b, known
}

// GitHook reports whether the repository that dir lies in has the named hook.
func (d *Disk) GitHook(dir, hook string) (present, known bool) {
	lines, known := d.runGit(dir, "\n", "rev-parse", "--git-path", "hooks/"+hook)
	if !known || len(lines) != 1 {
		return false, false
	}
	name := lines[0]
	if !path.IsAbs(name) {
		name = dir + "/" + name
	}
	info, known := d.Stat(name)
	return info != nil, known
}

// GitCommits returns a short id and the subject of each commit in a range, newest first.
func (d *Disk) GitCommits(dir string, revisions ...string) (commits []string, known bool) {
	return d.runGit(dir, "\n", append(append([]string{"rev-list", "--oneline", "--abbrev-commit"}, revisions...), "--")...)
}
