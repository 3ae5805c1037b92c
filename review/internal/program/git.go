package program

import (
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/mask"
	"assent/review/internal/word"
	"assent/wire"
)

func isGit(name string) bool { return strings.HasPrefix(name, "git ") }

// gitFlags follows the -C and -c flags that stand before the subcommand, and returns the flags that still count.
func (c *Call) gitFlags(flags []flag) (others []flag) {
	for _, f := range flags {
		if f.name == "-C" && f.hasValue {
			c.Files, _ = c.Files.Enter(f.value, true)
			continue
		}
		c.mayHaveUnseenChanges = c.mayHaveUnseenChanges || f.name == "--git-dir" || f.name == "--work-tree"
		if key, value, _ := strings.Cut(f.value.Text, "="); f.name == "-c" && f.hasValue {
			key = strings.ToLower(key)
			if f.value.Kind == word.Literal && (key == "color.ui" || key == "core.quotepath" || key == "core.pager" && value == "cat") {
				continue
			}
			c.switched = c.switched || !strings.HasPrefix(key, "user.")
			if startsProgram(key) {
				c.Shell.Nested(c, "sh", f.value.With(strings.TrimPrefix(value, "!")), nil)
			}
		}
		others = append(others, f)
	}
	return others
}

// startsProgram reports whether the setting of a lower-case key is a command, or says where to find one.
func startsProgram(key string) bool {
	return namesProgram().MatchString(key) || strings.HasPrefix(key, "alias.") || key == "core.hookspath" || key == "core.editor"
}

// namesProgram matches the settings through which a repository makes git start a program.
var namesProgram = lazy.Regexp(`^(core\.(fsmonitor|pager|sshcommand|gitproxy|askpass|alternaterefscommand)|pager\..*|diff\.external|` +
	`diff\..*\.(command|textconv)|filter\..*|gpg\..*program|credential\..*|url\..*|remote\..*\.(vcs|uploadpack|receivepack)|protocol\..*|hook\..*)$`)

// gitSettings returns the repository's settings, and reports any that would make git start a program.
func (c *Call) gitSettings() (settings []disk.Setting, sure bool) {
	dir, sure := c.Files.Here()
	if dir == "" {
		return nil, false
	}
	if info, _ := c.Files.Disk.Stat(dir); info == nil {
		return nil, sure
	}
	settings, known := c.Files.Disk.GitConfig(dir)
	if !known {
		c.unknown("The repository's settings could not be checked.")
	}
	for _, s := range settings {
		usual := strings.HasPrefix(s.Key, "filter.lfs.") && usualLFS[s.Value] || s.Key == "core.fsmonitor" && (s.Value == "true" || s.Value == "false")
		if s.Local && !usual && namesProgram().MatchString(s.Key) {
			c.say(finding.NeedsPerson, "This repository can make git start a program, through %s.", files.Shown(s.Key))
		}
	}
	return settings, sure && known
}

var usualLFS = map[string]bool{"true": true, "git-lfs clean -- %f": true, "git-lfs smudge -- %f": true, "git-lfs filter-process": true}

// gitLook is for a subcommand that changes nothing, but may print a file that it is given.
func gitLook(c *Call, o options) {
	if c.Files.Report.Screening {
		c.unknown("Runs %s, with settings that were not checked.", c.name)
	} else {
		c.gitSettings()
	}
	showsContent := !slices.Contains([]string{"git status", "git ls-files", "git check-ignore", "git ls-tree"}, c.name)
	searches := c.name == "git grep" || slices.ContainsFunc(c.args, func(w word.Word) bool { return strings.HasPrefix(w.Text, "-S") || strings.HasPrefix(w.Text, "-G") })
	if searches && huntsSecrets().MatchString(word.Join(c.args).Text) {
		c.unknown("Searches the repository for what may be credentials.")
	}
	// Its first operand is the pattern, and with no other it searches here, ignored files too.
	if c.name == "git grep" && o.has("--no-index", "--no-exclude-standard") && len(o.operands) <= 1 {
		c.Files.ReadTree(word.Word{Text: ".", At: c.At}, files.Search{})
	}
	for _, operand := range append(o.operands, o.values("-L")...) {
		file := operand.With(operand.Text[strings.LastIndex(operand.Text, ":")+1:])
		switch {
		case !showsContent:
		case o.has("--no-index") || c.name == "git diff" && (strings.HasPrefix(file.Text, "/") || strings.HasPrefix(file.Text, "../")):
			c.Files.ReadTree(file, files.Search{})
		case (o.has("--name-only", "--name-status", "--stat") || c.name == "git log") && !o.has("-p", "-u", "--patch", "-L"):
			c.Files.Use(file)
		case strings.ContainsAny(file.Text, "*?[") && strings.Contains(file.Text, "."):
			c.Files.Mention(file.With(strings.NewReplacer("*", "", "?", "").Replace(file.Text)))
		case file.Text != operand.Text:
			c.Files.Mention(file.With("./" + file.Text))
		default:
			c.Files.Mention(file)
		}
	}
	look(c, o)
}

// gitList is for branch and tag, which list until they are given a name.
func gitList(c *Call, o options) {
	switch {
	case o.has("-D") || o.has("-d", "--delete") && o.has("-f", "--force"):
		c.deletesBranches(o.operands)
	case o.has("-f", "--force", "-M", "-C"):
		c.say(finding.NeedsPerson, "Moves %s, whatever it pointed to.", list(o.operands))
	case o.has("-d", "--delete"):
		c.say(finding.Changes, "Deletes the %s %s.", strings.TrimPrefix(c.name, "git "), list(o.operands))
	case len(o.operands) > 0 && !o.has("-l", "--list", "--contains", "--merged", "--no-merged", "--points-at"), o.has("-m", "-c"):
		c.switched = true
		c.say(finding.Changes, "Makes or renames the %s %s.", strings.TrimPrefix(c.name, "git "), list(o.operands))
	default:
		gitLook(c, options{})
	}
}

func gitConfig(c *Call, o options) {
	operands := o.operands
	if len(operands) > 0 && (operands[0].Is("get") || operands[0].Is("list")) {
		operands = operands[1:]
	}
	key := ""
	if len(operands) > 0 {
		key = strings.ToLower(operands[0].Text)
	}
	switch {
	case len(operands) > 1 && startsProgram(key) && usualSetting().MatchString(key+"="+operands[1].Text):
		c.say(finding.Danger, "Sets %s, which makes git start a program.", files.Shown(key))
	case len(operands) > 1 && startsProgram(key):
		c.danger(wire.DangerStartup, "Sets %s, which makes git start a program.", files.Shown(key))
	case len(operands) > 1 || key != "" && !strings.Contains(key, ".") || slices.ContainsFunc(operands, word.Word.Pattern):
		c.switched = c.switched || !strings.HasPrefix(key, "user.")
		c.say(finding.Changes, "Changes git's settings.")
	case key != "" && (huntsSecrets().MatchString(key) || strings.Contains(key, "header")):
		c.secret("Prints a credential from git's settings.")
	default:
		c.gitShowsSettings(key)
		look(c, o)
	}
}

// usualSetting matches settings that name a program in the way that people commonly do.
var usualSetting = lazy.Regexp(`^(alias\.\w+=[^!]|(core\.(editor|pager)|pager\.\w+|credential\.helper)=[\w -]*$|core\.hookspath=\.(githooks|husky))`)

// gitRemote prints the addresses of remotes, which can hold a password.
func gitRemote(c *Call, o options) {
	c.gitShowsSettings("")
	if c.name == "git remote" || slices.ContainsFunc(o.operands, func(w word.Word) bool { return strings.ContainsAny(w.Text, ":/") }) {
		bare(c, o)
	}
	look(c, o)
}

// gitShowsSettings reports a credential among the settings that would be printed: all, or those like key.
func (c *Call) gitShowsSettings(key string) {
	settings, _ := c.gitSettings()
	for _, s := range settings {
		if (key == "" || !strings.HasPrefix(key, "user.")) && mask.HoldsCredential(s.Key+"="+s.Value) {
			c.say(finding.NeedsPerson, "Prints git's settings, which hold a credential.")
			c.Files.Secret(finding.Taken, c.At, "git's settings")
		}
	}
}

// gitRebase also runs the commands that it is given.
func gitRebase(c *Call, o options) {
	c.committed = true
	c.say(finding.NeedsPerson, "Rewrites the commits of the branch.")
	for _, line := range o.values("-x", "--exec") {
		c.Shell.Nested(c, "sh", line, nil)
	}
}
