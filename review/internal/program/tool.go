package program

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	// readingVerbs start the name of a tool that only reads. Any other tool is taken to write to its paths.
	readingVerbs = strings.Fields(`read get list ls glob grep search find view directory_tree`)
	// treeReaders are the tools that show what the files below a directory hold.
	treeReaders = word.NewSet(`grep search_files`)
	// pathArguments name a path, besides those that end in "path".
	pathArguments = word.NewSet(`file filename source destination`)
)

// Tool judges a call of an agent's tool by its name, its paths and its command. What else the tool
// does is not known, so no call of one is harmless.
func (c Call) Tool(tool *wire.Tool) {
	c.rename(files.Shown(tool.Title()))
	c.unknown("Calls the tool %s, whose effects are not known.", c.name)
	hasPath := false
	for _, argument := range tool.Arguments {
		name, values := strings.ToLower(argument.Name), argumentWords(argument)
		switch singular := strings.TrimSuffix(name, "s"); {
		case (name == "query" || name == "sql" || name == "statement") && len(values) == 1 && startsStatement().MatchString(values[0].Text):
			c.warnStatements(values[0])
		case (name == "command" || name == "cmd") && !argument.JSON:
			c.Shell.Descend(func() { c.Shell.Nested(&c, "bash", values[0], nil) })
		case name == "command" || name == "cmd":
			c.Run(values)
		case strings.HasSuffix(singular, "path") || pathArguments[singular]:
			hasPath = true
			for _, value := range values {
				c.Files.Report.NextPath()
				c.toolPath(strings.ToLower(tool.Name), c.Files.ToolPath(value.Text))
			}
		}
	}
	// What a tool does to a path is judged by the path.
	if !hasPath {
		c.judgeTool(tool.Name)
	}
}

// judgeTool looks for a verb of destruction in a tool's name, as in delete_repo.
func (c Call) judgeTool(name string) {
	var p phrase
	p.add(name)
	if at := p.verb(otherTool); at >= 0 && !p.concernsScrap(at, otherTool) && (destroying[p.words[at]] || removing[p.words[at]] && p.has(lastingNouns)) {
		c.danger(wire.DangerData, "Calls the tool %s, whose name suggests a loss.", c.name)
	}
}

// argumentWords returns an argument's text, or the texts in its list.
func argumentWords(argument wire.Argument) (words []word.Word) {
	texts := []string{argument.Value}
	if argument.JSON && json.Unmarshal([]byte(argument.Value), &texts) != nil {
		return nil
	}
	for _, text := range texts {
		words = append(words, word.Word{Text: text})
	}
	return words
}

func (c *Call) toolPath(tool string, path word.Word) {
	switch {
	case treeReaders[tool]:
		c.Files.ReadTree(path, files.Search{})
	case hasAnyPrefix(tool, readingVerbs):
		c.Files.Read(path)
	case strings.HasPrefix(tool, "delete"), strings.HasPrefix(tool, "remove"):
		c.Files.Delete(path, false)
	case strings.HasPrefix(tool, "write"):
		c.Files.Write(path, files.Replace)
	default:
		c.Files.Write(path, files.Edit)
	}
}

var instructionFiles = word.NewSet(agents.InstructionFiles)

// Edit judges an agent's edit of one file by its path. The content is for a person to read.
func (c Call) Edit(edit wire.FileEdit) {
	c.rename("edit")
	c.Files.Report.NextPath()
	path := c.Files.ToolPath(edit.Path)
	if name := filepath.Base(path.Text); instructionFiles[strings.ToLower(name)] {
		c.say(finding.NeedsPerson, "Changes %s, which agents read as instructions.", files.Shown(name))
	}
	switch {
	case edit.Delete:
		c.Files.Delete(path, false)
	case edit.MoveTo != "":
		c.Files.Move(path)
		c.Files.Report.NextPath()
		c.Files.Write(c.Files.ToolPath(edit.MoveTo), files.Replace)
	case edit.Overwrite:
		c.Files.Write(path, files.Replace)
	default:
		c.Files.Write(path, files.Edit)
	}
}
