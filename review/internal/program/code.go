package program

import (
	"cmp"
	"path"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// RecordWrittenText records that the command puts text into a file.
func (c *Call) RecordWrittenText(file, text word.Word) {
	if c.writtenTexts == nil {
		c.writtenTexts = map[string]word.Word{}
	}
	c.writtenTexts[c.Files.Name(file)] = text.With(text.Text)
}

// runsWrittenFile follows a file that the command wrote. It may have changed since, so this can only show a danger.
func (c *Call) runsWrittenFile(file, text word.Word) {
	c.say(finding.Changes, "Runs %s, which it writes first.", list([]word.Word{file}))
	delete(c.writtenTexts, c.Files.Name(file))
	c.Files.Report.WithinScript(list([]word.Word{file}), func() { c.analyseFile(file, text) })
}

// RunsFile judges running a file as a program.
func (c *Call) RunsFile(file word.Word) {
	c.Files.Report.Opaque()
	text, isWritten := c.writtenTexts[c.Files.Name(file)]
	switch {
	case isWritten:
		c.runsWrittenFile(file, text)
	case file.Fetched, c.fetched[c.Files.Name(file)], c.fetched[path.Base(file.Text)], strings.Contains(file.Text, "://"):
		c.danger(wire.DangerDownload, "Runs %s, which it downloads first.", cmp.Or(strings.TrimPrefix(list([]word.Word{file}), "/dev/stdin"), "code"))
	case file.Decoded:
		c.danger(wire.DangerHidden, "Runs code that cannot be seen in the command.")
	case file.Is("/dev/stdin"):
		c.runsInput()
	case file.Kind == word.Computed && c.downloads:
		c.say(finding.Danger, "Runs a file that is known only when it runs, after a download.")
	case buildWrappers[path.Base(file.Text)]:
		c.say(finding.Changes, "Runs the file %s, whose content was not read.", list([]word.Word{file}))
	case c.downloads:
		c.say(finding.NeedsPerson, "Runs %s after a download.", list([]word.Word{file}))
		c.runsLocal(file)
	case !c.runsLocal(file):
		c.say(finding.Changes, "Runs the file %s, whose content was not read.", list([]word.Word{file}))
	}
	c.Files.Use(file)
}

// buildWrappers only start a build tool, so that reading them shows nothing about the build.
var buildWrappers = word.NewSet(`gradlew mvnw`)

// decoderPrograms turn text that nobody can read into text that could be run.
var decoderPrograms = word.NewSet(`base64 base32 xxd rev openssl gunzip zcat uudecode`)

// Downloads records that the command fills a file from the network.
func (c *Call) Downloads(file word.Word) {
	if c.fetched == nil {
		c.fetched = word.Set{}
	}
	c.fetched[c.Files.Name(file)] = true
}

// downloadsByName records that the command saves each address under its own name, in a directory that is not followed.
func (c *Call) downloadsByName(addresses []word.Word) {
	for _, address := range addresses {
		name, _, _ := strings.Cut(address.Text, "?")
		c.Downloads(address.With(path.Base(name)))
		c.fetched[path.Base(name)] = true
	}
}

// runsAddress is for a program that takes the address of code in place of a file.
func (c *Call) runsAddress() {
	if strings.HasPrefix(c.name, "deno") {
		for _, arg := range c.args {
			if strings.HasPrefix(arg.Text, "http") && strings.Contains(arg.Text, "://") && isFileName(arg.Text) {
				c.danger(wire.DangerDownload, "Runs code straight from the network.")
			}
		}
	}
}

// runsInput judges an interpreter that takes its program from input which the command does not spell out.
func (c *Call) runsInput() {
	switch {
	case c.Stdin.File != nil:
		file := *c.Stdin.File
		c.Stdin = word.Stream{Piped: true}
		c.RunsFile(file)
	case c.downloads && c.Stdin.Piped:
		c.danger(wire.DangerDownload, "Runs code straight from the network.")
	case c.Stdin.Piped:
		c.danger(wire.DangerHidden, "Runs code that cannot be seen in the command.")
	default:
		c.unknown("Starts %s, which runs whatever is typed into it.", c.name)
	}
}

// RunsComputed judges running source of which a part is known only at run time.
func (c *Call) RunsComputed(source word.Word) {
	unseen := strings.HasPrefix(strings.TrimSpace(source.Text), word.Gap)
	switch {
	case unseen && source.Fetched:
		c.danger(wire.DangerDownload, "Runs code straight from the network.")
	case unseen && source.Decoded:
		c.danger(wire.DangerHidden, "Runs code that cannot be seen in the command.")
	case unseen, c.downloads:
		c.say(finding.Danger, "Runs code that cannot be seen in the command.")
	default:
		c.unknown("Runs code of which a part is known only when it runs.")
	}
}
