package program

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

func remove(c *Call, o options) {
	if len(o.operands) == 0 {
		c.unknown("Runs %s with no file.", c.name)
	}
	for _, operand := range o.operands {
		c.Files.Delete(operand, o.has("-r", "-R", "--recursive") || c.name == "rimraf")
	}
}

func (c *Call) writeAll(operands []word.Word, how files.How) {
	for _, operand := range operands {
		c.Files.Write(operand, how)
	}
}

func create(c *Call, o options) { c.writeAll(o.operands, files.Create) }

// write is for a program that rewrites its operands.
func write(c *Call, o options) {
	c.say(finding.Changes, "Changes files with %s.", c.name)
	c.writeAll(o.operands, files.Replace)
}

func tee(c *Call, o options) {
	if o.has("-a", "--append") {
		c.writeAll(o.operands, files.Edit)
	} else {
		c.writeAll(o.operands, files.Replace)
	}
}

// transfer judges what arrives at the destination of cp, mv or ln, and returns the sources.
func (c *Call) transfer(o options) []word.Word {
	operands := o.operands
	for _, dir := range o.values("-t", "--target-directory") {
		operands = append(slices.Clip(operands), dir.With(dir.Text+"/"))
	}
	if len(operands) < 2 {
		c.unknown("Runs %s with no destination.", c.name)
		return operands
	}
	sources, destination := operands[:len(operands)-1], operands[len(operands)-1]
	if destination.Pattern() {
		destination.Kind = word.Computed
	}
	for _, source := range sources {
		c.Files.Write(c.Files.Into(source, destination), files.Replace)
	}
	return sources
}

func copyFiles(c *Call, o options) {
	if o.has("-r", "-R", "-a", "-P", "--recursive", "--archive") || c.name != "cp" {
		c.say(finding.Changes, "Copies %s.", list(o.operands[:min(1, len(o.operands))]))
	}
	for _, source := range c.transfer(o) {
		c.Files.ReadTree(source, files.Search{})
	}
}

func move(c *Call, o options) {
	if slices.ContainsFunc(o.operands, func(w word.Word) bool { return w.Is("/dev/null") }) {
		c.danger(wire.DangerFiles, "Moves files to /dev/null.")
	}
	for _, source := range c.transfer(o) {
		c.Files.Move(source)
	}
}

func link(c *Call, o options) {
	// A link changes where later paths lead, which the facts from disk do not show.
	c.Files.Rearranged = true
	c.say(finding.Changes, "Makes a link to %s.", list(o.operands[:min(1, len(o.operands))]))
	for _, source := range c.transfer(o) {
		c.Files.Mention(source)
	}
}

var (
	mildModes = word.NewSet(`+x u+x ug+x a+x ugo+x 755 0755 750 700 744`)
	// openMode lets everyone write, or lets a program run with its owner's rights.
	openMode = lazy.Regexp(`^[ugoa]*[+=][rwxXt]*s|^[ug]*[oa][ugoa]*[+=][rxXt]*w`)
)

func chmod(c *Call, o options) {
	recursive := o.has("-R", "--recursive")
	if len(o.operands) < 2 {
		c.unknown("Runs chmod in a way that is not understood.")
		c.permit(o.operands, recursive, false)
		return
	}
	mode := o.operands[0]
	bits, err := strconv.ParseUint(mode.Text, 8, 16)
	if err == nil && bits&0o6002 != 0 || slices.ContainsFunc(strings.Split(mode.Text, ","), openMode().MatchString) {
		c.danger(wire.DangerLogin, "Sets mode %s, which gives rights to every user.", list(o.operands[:1]))
	}
	c.permit(o.operands[1:], recursive, mode.Kind == word.Literal && mildModes[mode.Text])
}

func chown(c *Call, o options) {
	c.say(finding.Changes, "Changes who owns or may use files.")
	c.permit(o.operands[min(1, max(len(o.operands)-1, 0)):], o.has("-R", "--recursive"), false)
}

func (c *Call) permit(paths []word.Word, recursive, mild bool) {
	for _, path := range paths {
		c.Files.Permit(path, recursive, mild)
	}
}

func dd(c *Call, o options) {
	c.say(finding.Changes, "Copies raw data with dd.")
	for _, operand := range o.operands {
		key, value, _ := strings.Cut(operand.Text, "=")
		switch file := operand.With(c.Files.Tilde(value)); key {
		case "if":
			c.Files.Read(file)
		case "of":
			c.Files.Write(file, files.Replace)
		}
	}
}

func tar(c *Call, o options) {
	// The first argument is flags, with or without its dash.
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0].Text, "-") {
		c.Run(append([]word.Word{{Text: "tar", At: c.At}, c.args[0].With("-" + c.args[0].Text)}, c.args[1:]...))
		return
	}
	archives := o.values("-f", "--file")
	if slices.ContainsFunc(archives, isRemotePath) {
		c.unknown("Has tar contact another computer.")
	}
	for _, dir := range o.values("-C", "--directory") {
		if o.has("-x", "--extract") {
			c.Files.Write(dir, files.Edit)
		}
		c.Files, _ = c.Files.Enter(dir, true)
	}
	switch {
	case o.has("-x", "--extract"):
		c.say(finding.Changes, "Unpacks %s over whatever is there.", cmp.Or(list(archives), "an archive"))
	case o.has("-c", "--create"):
		c.say(finding.Changes, "Packs %s into an archive.", list(o.operands))
		c.writeAll(slices.DeleteFunc(archives, func(w word.Word) bool { return w.Is("-") }), files.Replace)
		tree(c, o)
	case o.has("-t", "--list"):
		look(c, o)
	default:
		group(c, o)
	}
}

func isRemotePath(w word.Word) bool {
	host, _, found := strings.Cut(w.Text, ":")
	return found && !strings.Contains(host, "/")
}

// syncFiles is for a program that copies its first operands to its last, any of which may be on another computer.
func syncFiles(c *Call, o options) {
	if len(o.operands) < 2 {
		group(c, o)
		return
	}
	sources, destination := o.operands[:len(o.operands)-1], o.operands[len(o.operands)-1]
	c.say(finding.Changes, "Copies %s to %s.", list(sources), files.Shown(destination.Text))
	for _, source := range sources {
		if isRemotePath(source) {
			c.downloads = true
		} else {
			c.Files.ReadTree(source, files.Search{})
		}
	}
	deletes := slices.ContainsFunc(o.flags, func(f flag) bool { return strings.HasPrefix(f.name, "--del") || f.name == "--remove-source-files" })
	if deletes = deletes && !o.has("--dry-run"); deletes {
		c.danger(wire.DangerFiles, "Deletes files so that %s matches.", files.Shown(destination.Text))
	}
	if isRemotePath(destination) {
		c.Files.Sends(c.At, hostOf(destination.Text))
	} else if c.Files.Write(destination, files.Edit); deletes {
		c.Files.Delete(destination, true)
	}
}
