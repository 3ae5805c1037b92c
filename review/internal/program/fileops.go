package program

import (
	"cmp"
	"io/fs"
	"path"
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
	for _, file := range o.operands {
		if c.Stdin.Text != nil {
			c.RecordWrittenText(file, *c.Stdin.Text)
		} else if c.downloads {
			c.Downloads(file)
		}
	}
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
		into := c.Files.Into(source, destination)
		c.Files.Write(into, files.Replace)
		c.Files.Copies(source, into)
		if c.fetched[c.Files.Name(source)] {
			c.Downloads(into)
		}
	}
	return sources
}

func copyFiles(c *Call, o options) {
	if o.has("-r", "-R", "-a", "-P", "--recursive", "--archive") || c.name != "cp" {
		c.say(finding.Changes, "Copies %s.", list(o.operands[:min(1, len(o.operands))]))
	}
	mark := c.Files.Report.SecretCount()
	for _, source := range c.transfer(o) {
		c.Files.ReadTree(source, files.Search{})
	}
	// A copy under another name could be read or sent without anyone noticing.
	if n := len(o.operands); n == 2 && c.Files.KeepsCredentials(c.Files.Into(o.operands[0], o.operands[1])) {
		c.Files.Report.Conceal(mark)
	}
}

func move(c *Call, o options) {
	if slices.ContainsFunc(o.operands, func(w word.Word) bool { return w.Is("/dev/null") }) {
		c.danger(wire.DangerFiles, "Moves files to /dev/null.")
	}
	for _, source := range c.transfer(o) {
		c.Files.Move(source)
		c.Files.Receives(source, o.operands[len(o.operands)-1])
	}
}

func link(c *Call, o options) {
	// A link changes where later paths lead, which the facts from disk do not show.
	c.Files.Rearranged = true
	c.say(finding.Changes, "Makes a link to %s.", list(o.operands[:min(1, len(o.operands))]))
	for _, source := range c.transfer(o) {
		c.Files.Use(source)
	}
}

var (
	mildModes = word.NewSet(`+x u+x ug+x a+x ugo+x 755 0755 750 700 744`)
	// setsOwner lets a program run with its owner's rights, and openMode lets everyone write.
	setsOwner = lazy.Regexp(`^[ugoa]*[+=][rwxXt]*s`)
	openMode  = lazy.Regexp(`^[ug]*[oa][ugoa]*[+=][rxXt]*w`)
)

func chmod(c *Call, o options) {
	recursive := o.has("-R", "--recursive")
	if len(o.operands) < 2 {
		c.unknown("Runs chmod in a way that is not understood.")
		c.permit(o.operands, recursive, files.OtherMode)
		return
	}
	mode := o.operands[0]
	bits, err := strconv.ParseUint(mode.Text, 8, 16)
	change := files.OtherMode
	switch clauses := strings.Split(mode.Text, ","); {
	case err == nil && bits&0o6000 != 0, slices.ContainsFunc(clauses, setsOwner().MatchString):
		c.danger(wire.DangerLogin, "Sets mode %s, which lets a program run with its owner's rights.", list(o.operands[:1]))
	case err == nil && bits&0o002 != 0, slices.ContainsFunc(clauses, openMode().MatchString):
		c.say(finding.Danger, "Sets mode %s, which gives rights to every user.", list(o.operands[:1]))
		change = files.Open
	case err == nil && bits&0o077 == 0 && bits >= 0o400 && mode.Text != "700", strings.HasPrefix(mode.Text, "go-"):
		change = files.Private
	case mode.Kind == word.Literal && mildModes[mode.Text]:
		change = files.Executable
	}
	c.permit(o.operands[1:], recursive, change)
}

func chown(c *Call, o options) {
	c.say(finding.Changes, "Changes who owns or may use files.")
	c.permit(o.operands[min(1, max(len(o.operands)-1, 0)):], o.has("-R", "--recursive"), files.OtherMode)
}

func (c *Call) permit(paths []word.Word, recursive bool, mode files.Mode) {
	for _, path := range paths {
		c.Files.Permit(path, recursive, mode)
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
		for _, operand := range o.operands {
			c.Files.ReadTree(operand, excluding(o))
			if o.has("--remove-files") {
				c.Files.Delete(operand, true)
			}
		}
	case o.has("-t", "--list"):
		look(c, o)
	default:
		group(c, o)
	}
}

// excluding is a way through a tree that passes over what --exclude names.
func excluding(o options) files.Search {
	patterns := o.values("--exclude")
	if o.has("--include") {
		return files.Search{}
	}
	return files.Search{Skips: func(entry fs.DirEntry) bool {
		return slices.ContainsFunc(patterns, func(w word.Word) bool {
			matched, _ := path.Match(strings.Trim(strings.TrimPrefix(w.Text, "./"), "/"), entry.Name())
			return matched
		})
	}}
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
	c.say(finding.ChangesRemotely, "Copies %s to %s.", list(sources), files.Shown(destination.Text))
	for _, source := range sources {
		if isRemotePath(source) {
			c.downloads = true
		} else {
			c.Files.ReadTree(source, excluding(o))
		}
	}
	deletes := slices.ContainsFunc(o.flags, func(f flag) bool { return strings.HasPrefix(f.name, "--del") || f.name == "--remove-source-files" })
	deletes = deletes && !o.has("--dry-run", "-n")
	switch {
	case deletes && isRemotePath(destination):
		c.danger(wire.DangerData, "Deletes files so that %s matches.", files.Shown(destination.Text))
	case deletes && o.has("--remove-source-files"):
		c.danger(wire.DangerFiles, "Deletes the files that it has copied.")
	case deletes:
		c.say(finding.Danger, "Deletes files so that %s matches.", files.Shown(destination.Text))
	}
	if isRemotePath(destination) {
		c.sends(hostOf(destination.Text))
		return
	}
	c.Files.Write(destination, files.Edit)
	if deletes {
		c.Files.Delete(destination, true)
	}
}

// mktemp prints the name of something new. With a template or a directory of its own it could be anywhere.
func mktemp(c *Call, o options) {
	if len(o.operands) == 0 && !o.has("-p", "--tmpdir", "-u") && o.doubtful == nil {
		c.say(finding.Harmless, "Creates a temporary file or directory.")
	} else {
		c.say(finding.Changes, "Creates a temporary file or directory.")
	}
	c.out.Text, c.out.Sure = &word.Word{Text: c.Files.Temporary()}, true
}
