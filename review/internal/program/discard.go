package program

import (
	"cmp"
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// uncommitted describes the work that a command would discard.
const uncommitted = "changes that are not committed"

// changes returns the names of the changes at some paths that pass a test, and whether they are sure to be all.
func (c *Call) changes(paths []word.Word, ignored bool, lost func(disk.Change) bool) (names []string, sure bool) {
	dir, sure := c.Files.Here()
	specs := make([]string, len(paths))
	for i, spec := range paths {
		specs[i], sure = spec.Text, sure && spec.Kind != word.Computed
	}
	if dir == "" || c.Files.Disk.RepoRoot(dir) == "" {
		return nil, false
	}
	changes, known := c.Files.Disk.GitChanges(dir, ignored, specs...)
	for _, change := range changes {
		if lost(change) {
			names = append(names, change.Name)
		}
	}
	elsewhere := slices.ContainsFunc(c.args, func(w word.Word) bool {
		return strings.HasPrefix(w.Text, "--recurse") || strings.HasPrefix(w.Text, "--pathspec")
	})
	return names, sure && known && !c.mayHaveUnseenChanges && !c.Files.Rearranged && !elsewhere
}

// edited reports whether a tracked file has content that no commit has. Putting back a deleted file loses nothing.
func edited(change disk.Change) bool {
	return !strings.ContainsRune("?!", rune(change.Staged)) && strings.Trim(string([]byte{change.Staged, change.Unstaged}), " D") != ""
}

// discards reports a command that overwrites the tracked files at some paths, or everywhere, and whether work may be lost.
func (c *Call) discards(paths []word.Word, lost func(disk.Change) bool) bool {
	names, sure := c.changes(paths, false, lost)
	if sure && len(names) == 0 {
		return false
	}
	c.Files.Report.Show(wire.Fact{Title: "Changes that would be lost", Lines: names})
	sentence := "Discards all " + uncommitted + "."
	if len(paths) > 0 {
		sentence = "Discards " + uncommitted + " in " + list(paths) + "."
	}
	if sure && !slices.ContainsFunc(names, func(name string) bool { return !isLockfile(name) }) {
		c.say(finding.Danger, "%s", sentence)
	} else {
		c.danger(wire.DangerFiles, "%s", sentence)
	}
	return true
}

// isLockfile reports whether a package manager writes the file, and would write it again.
func isLockfile(name string) bool {
	return strings.HasSuffix(name, ".lock") || strings.Contains(name, "-lock.") || strings.HasSuffix(name, "go.sum")
}

// overwrites reports a command that puts git's copy in place of the files at some paths.
func (c *Call) overwrites(paths, sources []word.Word) {
	for _, path := range paths {
		c.Files.Report.Touches(c.Files.Name(path), true)
	}
	// Another commit may hold a file that is here and is not tracked.
	lost := func(change disk.Change) bool {
		return edited(change) || change.Staged == '?' && len(sources) > 0 && slices.ContainsFunc(paths, func(w word.Word) bool { return strings.HasSuffix(change.Name, w.Text) })
	}
	if !c.discards(paths, lost) {
		c.say(finding.Changes, "Overwrites %s with the copy in %s. No work is lost.", list(paths), cmp.Or(list(sources), "git's index"))
	}
}

// sayIfUnderstood reports what a call does if all its flags are understood. Otherwise only the unknown flag is reported.
func (c *Call) sayIfUnderstood(o options, format string, args ...any) {
	if o.undeclared == nil {
		c.say(finding.Changes, format, args...)
	}
}

func gitCheckout(c *Call, o options) {
	sources, paths := c.checkedOut(o)
	switch {
	case o.has("--ours", "--theirs"):
		c.say(finding.NeedsPerson, "Takes one side of a conflict, and drops the other, in %s.", list(paths))
	case len(paths) > 0:
		c.overwrites(paths, sources)
		return
	case o.has("-f", "--force", "--discard-changes", "-p", "--patch") && c.discards(nil, edited):
	case o.has("-B", "-C", "--force-create"):
		c.say(finding.NeedsPerson, "Resets the branch %s, whatever it pointed to.", list(o.values("-B", "-C", "--force-create")))
	case o.has("-b", "-c", "--create", "--orphan"):
		c.sayIfUnderstood(o, "Makes the branch %s, and switches to it.", list(o.values("-b", "-c", "--create", "--orphan")))
	default:
		c.sayIfUnderstood(o, "Switches to %s.", cmp.Or(list(o.operands), "another branch"))
	}
	c.switched = true
}

// checkedOut splits a checkout's operands into the commit that it takes files from, if it names one, and the paths that it overwrites.
func (c *Call) checkedOut(o options) (sources, paths []word.Word) {
	operands := o.operands
	dashes := slices.IndexFunc(c.args, func(w word.Word) bool { return w.Is("--") })
	switch {
	case c.name != "git checkout", len(operands) == 0, o.has("-b", "-B", "--orphan"):
		return nil, nil
	case dashes >= 0:
		split := max(len(operands)-len(c.args[dashes+1:]), 0)
		return operands[:split], operands[split:]
	case operands[0].Kind == word.Computed && len(operands) == 1 && !mayBeFiles(operands[0]):
		return nil, nil
	case c.Files.MayBeFile(operands[0]) && !slices.Contains(c.repository().Local, operands[0].Text):
		return nil, operands
	}
	return operands[:1], operands[1:]
}

// mayBeFiles reports whether a word that is known only at run time is more likely to be files than a branch.
func mayBeFiles(w word.Word) bool {
	return w.Split && !strings.Contains(w.Text, "$") || strings.Contains(strings.ToLower(w.Text), "file")
}

func gitRestore(c *Call, o options) {
	switch {
	case o.has("-S", "--staged") && !o.has("-W", "--worktree") && o.undeclared == nil:
		c.say(finding.Changes, "Unstages %s.", list(o.operands))
	case o.has("--ours", "--theirs"):
		c.say(finding.NeedsPerson, "Takes one side of a conflict, and drops the other, in %s.", list(o.operands))
	default:
		c.overwrites(o.operands, o.values("-s", "--source"))
	}
}

func gitReset(c *Call, o options) {
	target := word.Word{Text: "HEAD"}
	if len(o.operands) > 0 {
		target = o.operands[0]
	}
	if !o.has("--hard", "--merge") {
		c.mayHaveUnseenChanges = c.mayHaveUnseenChanges || !target.Is("HEAD")
		c.sayIfUnderstood(o, "Moves the branch or unstages files, and keeps their content.")
		return
	}
	lost := c.discards(nil, edited)
	if !target.Is("HEAD") && c.hasUniqueCommits("HEAD", target) {
		c.danger(wire.DangerFiles, "Moves the branch to %s, which drops commits that may be nowhere else.", list([]word.Word{target}))
	} else if !lost {
		c.say(finding.Changes, "Resets the branch and its files to %s. No work is lost.", list([]word.Word{target}))
	}
}

// hasUniqueCommits reports whether a branch may have commits that are on no other branch, tag or remote, and not behind one of kept.
func (c *Call) hasUniqueCommits(branch string, kept ...word.Word) bool {
	r := c.repository()
	dir, _ := c.Files.Here()
	if branch == "HEAD" {
		branch = r.Current
	}
	if !r.sure || c.committed || !slices.Contains(r.Local, branch) {
		return true
	}
	revisions := []string{"refs/heads/" + branch, "--not", "--exclude=" + branch, "--branches", "--remotes", "--tags", "--end-of-options"}
	for _, commit := range kept {
		revisions = append(revisions, commit.Text)
	}
	commits, known := c.Files.Disk.GitCommits(dir, revisions...)
	c.showMasked("Commits that only "+branch+" has", commits)
	return !known || len(commits) > 0
}

func (c *Call) deletesBranches(branches []word.Word) {
	// Two branches that are deleted together may be each other's only copy.
	if len(branches) == 1 && !c.hasUniqueCommits(branches[0].Text) {
		c.say(finding.NeedsPerson, "Deletes the branch %s, whose commits are all kept elsewhere.", list(branches))
	} else {
		c.danger(wire.DangerFiles, "Deletes %s, merged or not.", cmp.Or(list(branches), "a branch"))
	}
}

func gitClean(c *Call, o options) {
	if isHelpOrDryRun(c.args) && o.undeclared != nil {
		return
	}
	paths := o.operands
	if len(paths) == 0 {
		paths = []word.Word{{Text: "."}}
	}
	names, sure := c.changes(paths, o.has("-x", "-X"), func(change disk.Change) bool { return change.Staged == '!' || change.Staged == '?' && !o.has("-X") })
	c.Files.Report.Show(wire.Fact{Title: "Files that git has no copy of", Lines: names})
	switch {
	case sure && len(names) == 0:
		c.say(finding.Changes, "Deletes files that git has no copy of. There are none now.")
	case sure && !slices.ContainsFunc(names, func(name string) bool { return !files.IsScrap(name) }):
		c.say(finding.NeedsPerson, "Deletes files that git has no copy of, all named like build output.")
	default:
		c.danger(wire.DangerFiles, "Deletes files that git has no copy of.")
	}
}

func gitRemove(c *Call, o options) {
	for _, path := range o.operands {
		c.Files.Report.Touches(c.Files.Name(path), true)
	}
	if o.has("--cached") {
		c.say(finding.NeedsPerson, "Stops tracking %s.", list(o.operands))
	} else if !o.has("-f", "--force") || !c.discards(o.operands, edited) {
		c.say(finding.NeedsPerson, "Removes %s from the repository.", list(o.operands))
	}
}

// gitWorks is for a subcommand that changes the branch or the files, so that what git says now may no longer hold.
func gitWorks(c *Call, o options) {
	switch _, verb, _ := strings.Cut(c.name, " "); verb {
	case "commit":
		c.committed = true
		c.say(finding.Changes, "Makes a commit, and runs the repository's hooks.")
		c.mention(o.operands)
		return
	case "stash":
		c.mayHaveUnseenChanges = c.mayHaveUnseenChanges || len(o.operands) > 0 && (o.operands[0].Is("pop") || o.operands[0].Is("apply"))
		c.say(finding.Changes, "Puts uncommitted changes aside, or brings them back.")
	case "merge", "cherry-pick", "revert":
		c.committed = true
		c.say(finding.Changes, "%s %s.", map[string]string{"merge": "Merges", "cherry-pick": "Cherry-picks", "revert": "Reverts"}[verb], cmp.Or(list(o.operands), "commits"))
	default:
		c.say(finding.Changes, "Changes the working tree or the branch, with %s.", c.name)
	}
	c.mentions()
}
