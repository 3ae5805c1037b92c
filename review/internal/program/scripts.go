package program

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/mask"
	"assent/review/internal/word"
	"assent/review/script"
	"assent/wire"
)

const (
	// maxScript bounds a script, a Makefile or a package.json that is read, and maxScripts how many one command has read.
	maxScript  = 256 << 10
	maxScripts = 8
)

// readFile returns a file of the project that holds code, and whether it could be read.
func (c *Call) readFile(file word.Word) (content files.Content, ok bool) {
	if c.filesRead >= maxScripts || c.Files.IsVendored(file) {
		return content, false
	}
	content = c.Files.Content(file, maxScript)
	if content.Missing || content.Withheld != "" {
		return content, false
	}
	if content.Outdated {
		c.say(finding.Changes, "Changes %s first, so what runs is not the text that was read.", content.Name)
	}
	c.filesRead++
	c.Files.Report.RecordRead(content.Path, content.Text)
	return content, true
}

// followedCode identifies a script or a recipe. Its title alone does not: "make deploy" often runs "make -C sub deploy".
type followedCode struct{ title, text, dir string }

// follows shows code on the card under a title, and counts what analyse finds as being inside it.
// Code that leads back to itself is followed once.
func (c *Call) follows(title, shown string, analyse func()) {
	report := c.Files.Report
	if report.KeepsFacts() {
		report.Show(wire.Fact{Title: title, Text: mask.Text(shown)})
	}
	code := followedCode{title, shown, c.Files.Dir}
	if slices.Contains(c.following, code) {
		return
	}
	c.following = append(c.following, code)
	report.WithinScript(title, func() { c.Shell.WithOwnBudget(len(shown), analyse) })
	c.following = c.following[:len(c.following)-1]
}

// runsLocal reads and follows a script on this computer, and reports whether it could. The script can change
// before it runs, so reading it can show a danger, and never makes it harmless.
// A script that the command has just copied there is followed too.
func (c *Call) runsLocal(file word.Word) (read bool) {
	for _, from := range append(c.Files.Originals(file), file) {
		if content, ok := c.readFile(from); ok {
			c.say(finding.Changes, "Runs the script %s.", content.Name)
			c.follows(content.Name, content.Text, func() { c.analyseFile(file, word.Word{Text: content.Text, At: c.At}) })
			read = true
		}
	}
	return read
}

// analyseFile follows the text of a file with the analysis for its language, and skims any other language.
func (c *Call) analyseFile(file, text word.Word) {
	args := c.args[slices.Index(c.args, file)+1:]
	switch language := c.languageOf(file, text.Text); language {
	case "python":
		c.python(text, args, false)
	case "node":
		c.judgeScript(inline{"JavaScript", text, args}, script.JavaScript(text.Text))
	case "":
		c.skim(text)
	default:
		c.Shell.Nested(c, language, text.As(word.Literal), append([]word.Word{file}, args...))
	}
}

// languages are the interpreters and the file extensions whose code is analysed. A shell stands for its dialect.
var languages = map[string]string{
	"python": "python", "python3": "python", ".py": "python", "node": "node", ".js": "node", ".mjs": "node", ".cjs": "node",
	"sh": "bash", "dash": "bash", "bash": "bash", "source": "bash", ".": "bash", "zsh": "zsh", "ksh": "ksh", ".sh": "bash", ".bash": "bash",
}

// languageOf goes by the interpreter that the command names, then by the one on the file's first line, then by its extension.
func (c *Call) languageOf(file word.Word, text string) string {
	if language, named := languages[c.name]; named {
		return language
	}
	first, _, _ := strings.Cut(text, "\n")
	if interpreter, named := strings.CutPrefix(first, "#!"); named {
		for name := range strings.FieldsSeq(interpreter) {
			if language, known := languages[family(path.Base(name))]; known {
				return language
			}
		}
		return ""
	}
	if path.Ext(file.Text) == "" && !slices.Contains(c.args, file) {
		return "bash" // A shell runs such a file itself.
	}
	return languages[path.Ext(file.Text)]
}
