package program

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/word"
)

// readingVerbs start the name of a tool that only reads. Any other tool is taken to write to its paths.
var readingVerbs = strings.Fields(`read get list ls glob grep search find view directory_tree`)

// isTool reports whether a call has the form in which an agent's tool is shown: Edit or mcp__server__tool,
// then only name=text and name:=JSON.
func isTool(name string, args []word.Word) bool {
	return (strings.HasPrefix(name, "mcp__") || strings.IndexFunc(name, unicode.IsUpper) == 0) &&
		!slices.ContainsFunc(args, func(arg word.Word) bool { return arg.Kind != word.Literal || !strings.Contains(arg.Text, "=") })
}

// tool judges a tool's paths and its command, and returns the arguments that are still to be judged as a
// program's. Anyone can write this form, so it only adds findings, and takes an argument away only at high risk.
func (c *Call) tool(name string, args []word.Word) (rest []word.Word) {
	for _, arg := range args {
		key, values := parameter(arg)
		isCommand := key == "command" || key == "cmd"
		switch {
		case isCommand && len(values) == 1:
			c.Shell.Descend(func() { c.Shell.Nested(c, "bash", values[0], nil) })
		case isCommand:
			c.Run(values)
		case namesPath(key):
			for _, value := range values {
				c.toolPath(name, value.With(c.Files.Tilde(filepath.ToSlash(value.Text))))
			}
			if c.Files.Report.Level() >= finding.Danger {
				continue // As a program's argument, a credential that is written would be said to be read.
			}
		}
		rest = append(rest, arg)
	}
	return rest
}

// parameter returns a parameter's name in lower case, and its text or the texts in its list.
func parameter(arg word.Word) (key string, values []word.Word) {
	key, text, _ := strings.Cut(arg.Text, "=")
	texts := []string{text}
	key, isJSON := strings.CutSuffix(key, ":")
	if isJSON && json.Unmarshal([]byte(text), &texts) != nil {
		texts = nil
	}
	for _, text := range texts {
		values = append(values, arg.With(text))
	}
	return strings.ToLower(key), values
}

func namesPath(key string) bool {
	key = strings.TrimSuffix(key, "s")
	return strings.HasSuffix(key, "path") || slices.Contains([]string{"file", "filename", "source", "destination"}, key)
}

func (c *Call) toolPath(tool string, path word.Word) {
	parts := strings.Split(strings.ToLower(tool), "__")
	action := parts[len(parts)-1]
	switch {
	case action == "grep":
		c.Files.ReadTree(path, files.Search{})
	case slices.ContainsFunc(readingVerbs, func(verb string) bool { return strings.HasPrefix(action, verb) }):
		c.Files.Read(path)
	case strings.HasPrefix(action, "write"):
		c.Files.Write(path, files.Replace)
	default:
		c.Files.Write(path, files.Edit)
	}
}
