package program

import (
	"cmp"
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

// sharedBranches are worked on by many, or deployed. A branch counts if the first word of its name is one of them.
var sharedBranches = word.NewSet(`main master trunk default develop development dev devel next stable release releases rel prod production
	staging stage preprod qa uat live deploy gh beta canary integration mainline lts maint maintenance support env`)

var versionBranch = lazy.Regexp(`^v?\d+(\.(\d+|x))*$`)

// repository is what a push needs to know.
type repository struct {
	disk.Branches
	settings []disk.Setting
	sure     bool
}

func (c *Call) repository() repository {
	var r repository
	r.settings, r.sure = c.gitSettings()
	if dir, _ := c.Files.Here(); r.settings != nil {
		var known bool
		r.Branches, known = c.Files.Disk.GitBranches(dir)
		r.sure = r.sure && known
	}
	r.sure = r.sure && !c.switched
	if !r.sure {
		r.Current = ""
	}
	return r
}

func (r repository) setting(key string) (value string) {
	for _, s := range r.settings {
		if s.Key == key {
			value = s.Value
		}
	}
	return value
}

func (r repository) shared(branch string) bool {
	words := strings.FieldsFunc(strings.ToLower(branch), func(r rune) bool { return r == '/' || r == '-' || r == '_' })
	return len(words) == 0 || sharedBranches[words[0]] || words[len(words)-1] == "main" || words[len(words)-1] == "master" ||
		versionBranch().MatchString(branch) || slices.Contains(r.Defaults, branch)
}

// destination returns the branch that a refspec updates, and whether that is sure. An empty refspec is a push without one.
func (r repository) destination(remote, refspec string) (branch string, sure bool) {
	source, branch, explicit := strings.Cut(refspec, ":")
	source, branch = strings.TrimPrefix(source, "refs/heads/"), strings.TrimPrefix(branch, "refs/heads/")
	if source == "" || source == "HEAD" || source == "@" {
		source = r.Current
	}
	sure = r.sure && slices.Contains(r.Local, source) && r.setting("remote."+remote+".url") != "" &&
		r.setting("remote."+remote+".push") == "" && r.setting("remote."+remote+".mirror") == ""
	if !explicit {
		branch = source
		switch mode := r.setting("push.default"); {
		case mode == "upstream" || mode == "tracking":
			branch = cmp.Or(strings.TrimPrefix(r.setting("branch."+source+".merge"), "refs/heads/"), source)
		case mode == "matching" && refspec == "":
			return "", false
		case refspec == "":
			// Git's modes and versions differ on a branch that follows one of another name.
			upstream := r.setting("branch." + source + ".merge")
			sure = sure && (upstream == "" || upstream == "refs/heads/"+source)
		}
	}
	isBranch := !strings.HasPrefix(branch, "refs/") && !strings.HasPrefix(branch, "tags/") && !strings.HasPrefix(branch, "heads/") && branch != "HEAD"
	// A name that only the remote knows could be someone else's branch.
	return branch, sure && isBranch && branch == source && !slices.Contains(r.Tags, branch)
}

func gitPush(c *Call, o options) {
	if o.has("-n", "--dry-run") && o.doubtful == nil {
		c.say(finding.Changes, "Tries a push, which changes nothing on the remote but runs any pre-push hook.")
		return
	}
	r := c.repository()
	remote := cmp.Or(r.setting("branch."+r.Current+".pushremote"), r.setting("remote.pushdefault"), r.setting("branch."+r.Current+".remote"), "origin")
	refspecs := []word.Word{{}}
	if len(o.operands) > 0 {
		remote = o.operands[0].Text
	}
	if len(o.operands) > 1 {
		refspecs = o.operands[1:]
	}
	if strings.ContainsAny(remote, ":/") {
		c.say(finding.NeedsPerson, "Pushes the repository to %s, which is not one of its remotes.", hostOf(remote))
		c.sends(hostOf(remote))
	}
	forced := slices.ContainsFunc(o.flags, func(f flag) bool { return f.name == "-f" || strings.HasPrefix(f.name, "--force") })
	if forced && o.has("--all", "--tags", "--branches") {
		c.danger(wire.DangerHistory, "Force-pushes every branch or tag.")
	}
	for _, refspec := range refspecs {
		spec, plus := strings.CutPrefix(refspec.Text, "+")
		branch, sure := r.destination(remote, spec)
		if strings.HasPrefix(spec, ":") || o.has("-d", "--delete") {
			c.danger(wire.DangerHistory, "Deletes %s on %s.", files.Shown(branch), files.Shown(remote))
		} else {
			c.showCommits(r, remote, spec, branch, forced || plus)
			c.pushes(r, files.Shown(remote), branch, forced || plus, sure && refspec.Kind == word.Literal)
		}
	}
	if dir, _ := c.Files.Here(); r.sure && !o.has("--no-verify") {
		if present, known := c.Files.Disk.GitHook(dir, "pre-push"); present || !known {
			c.unknown("Runs the repository's pre-push hook, whose content was not read.")
		}
	}
}

func (c *Call) pushes(r repository, remote, branch string, forced, sure bool) {
	name := files.Shown(branch)
	switch {
	case forced && (branch == "" || strings.Contains(branch, "*")):
		c.danger(wire.DangerHistory, "Force-pushes to a branch that could not be determined.")
	case forced && r.shared(branch):
		c.danger(wire.DangerHistory, "Force-pushes to %s on %s, which rewrites history that others share.", name, remote)
	case forced && r.settings == nil:
		// The facts could have shown that the branch is the remote's default.
		c.say(finding.Danger, "Force-pushes to %s on %s, which could not be checked against the repository.", name, remote)
	case forced && !sure:
		c.say(finding.NeedsPerson, "Force-pushes to %s on %s, which could not be checked against the repository.", name, remote)
	case forced:
		c.say(finding.Harmless, "Force-pushes the feature branch %s to %s.", name, remote)
	case sure && !r.shared(branch):
		c.say(finding.Harmless, "Pushes the feature branch %s to %s.", name, remote)
	default:
		c.say(finding.ChangesRemotely, "Pushes %s to %s.", cmp.Or(name, "commits"), remote)
	}
}

// gitFetch is harmless from a named remote, as long as no refspec points it at a local branch.
func gitFetch(c *Call, o options) {
	c.gitSettings()
	if slices.ContainsFunc(o.operands, func(w word.Word) bool { return w.Kind != word.Literal || strings.ContainsAny(w.Text, ":+") }) {
		c.say(finding.Changes, "Fetches from an address, or into a local branch.")
		return
	}
	c.say(finding.Harmless, "Fetches from a remote, and changes no branch of yours.")
}
