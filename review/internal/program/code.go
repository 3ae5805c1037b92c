package program

import (
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// Spells records that the command puts text into a file.
func (c *Call) Spells(file, text word.Word) {
	if c.spelled == nil {
		c.spelled = map[string]word.Word{}
	}
	c.spelled[c.Files.Name(file)] = text.With(text.Text)
}

// runsSpelled follows a file that the command wrote. It may have changed since, so this can only show a danger.
func (c *Call) runsSpelled(file, text word.Word) {
	c.say(finding.Changes, "Runs %s, which it writes first.", list([]word.Word{file}))
	delete(c.spelled, c.Files.Name(file))
	c.analyseFile(file, text)
}

// RunsFile judges running a file as a program.
func (c *Call) RunsFile(file word.Word) {
	c.Files.Report.Opaque()
	text, isSpelled := c.spelled[c.Files.Name(file)]
	switch {
	case isSpelled:
		c.runsSpelled(file, text)
	case file.Is("/dev/stdin"), file.Kind == word.Computed && c.downloads:
		c.runsInput()
	case c.downloads:
		c.say(finding.Held, "Runs %s after a download.", list([]word.Word{file}))
		c.runsLocal(file)
	case !c.runsLocal(file):
		c.say(finding.Changes, "Runs the file %s, whose content was not read.", list([]word.Word{file}))
	}
	c.Files.Mention(file)
}

// runsInput judges an interpreter that takes its program from input which the command does not spell out.
func (c *Call) runsInput() {
	switch {
	case c.downloads:
		c.danger(wire.DangerDownload, "Runs code straight from the network.")
	case c.Stdin.Piped:
		c.danger(wire.DangerHidden, "Runs code that cannot be seen in the command.")
	default:
		c.unknown("Starts %s, which runs whatever is typed into it.", c.name)
	}
}

// RunsComputed judges running source of which a part is known only at run time.
func (c *Call) RunsComputed(source word.Word) {
	if strings.HasPrefix(strings.TrimSpace(source.Text), word.Gap) || c.downloads {
		c.Stdin.Piped = true
		c.runsInput()
	} else {
		c.unknown("Runs code of which a part is known only when it runs.")
	}
}

// signs are what source that is not understood is searched for.
var signs = map[finding.Level][]string{
	finding.Danger: strings.Split(`rm -r,rm -f,'-rf',"-rf",rm_rf,remove-item,/dev/tcp,/bin/sh,/bin/bash,mkfs,of=/dev/,`+
		`drop table,drop database,delete from,truncate table,reset --hard,git clean -f,push --force,push -f`, ","),
	finding.Held: strings.Fields(`keyring dotenv_values hermes_cli process.report`),
}

// deletionSigns count only where no deletion could be followed to its path.
var deletionSigns = map[finding.Level][]string{
	finding.Danger: {"rmtree", "rmsync"},
	finding.Held:   {"os.remove", "unlink"},
}

// skim looks for plain signs of danger in source that is not understood.
func (c *Call) skim(source word.Word) {
	c.findSigns(source, deletionSigns)
	c.skimBesidesDeletions(source)
}

func (c *Call) skimBesidesDeletions(source word.Word) {
	c.findSigns(source, signs)
	c.guardCode(source)
	for quoted := range strings.FieldsFuncSeq(source.Text, func(r rune) bool { return strings.ContainsRune("\"'` \n", r) }) {
		if strings.Contains(quoted, "/") || quoted == ".env" {
			c.Files.Mention(source.With(quoted))
		}
	}
}

func (c *Call) findSigns(source word.Word, signs map[finding.Level][]string) {
	// Only ASCII changes case, so that places stay as they are.
	lower := []byte(source.Text)
	for i, b := range lower {
		if b >= 'A' && b <= 'Z' {
			lower[i] = b | 0x20
		}
	}
	text := string(lower)
	for level, fragments := range signs {
		for _, fragment := range fragments {
			if i := wordIndex(text, fragment); i >= 0 {
				end := i + len(fragment)
				c.Files.Report.Add(level, source.Part(i, end), "Has “"+source.Text[i:end]+"” in code that is not understood.")
			}
		}
	}
}

// wordIndex returns where fragment starts a word of text, or -1. A "#!" line only names an interpreter.
func wordIndex(text, fragment string) int {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], fragment)
		if i < 0 {
			return -1
		}
		from += i
		before := text[:from]
		inWord := from > 0 && text[from-1] >= 'a' && text[from-1] <= 'z' && fragment[0] >= 'a' && !strings.HasSuffix(before, `\n`)
		if !inWord && !strings.HasSuffix(before, "#!") {
			return from
		}
	}
}
