package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"assent/agent/jsonrpc"
	"assent/internal/shellword"
	"assent/source"
	"assent/wire"
)

// gemini is the name of Gemini CLI, which sends no rawInput. The title of its shell tool is the exact command.
const gemini = "gemini-cli"

// content is a block of a message.
type content struct{ Text string }

func text(words string) jsonrpc.Object { return jsonrpc.Object{"type": "text", "text": words} }

func textOf(blocks []content) string {
	var texts []string
	for _, block := range blocks {
		texts = append(texts, block.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// toolCall is all that the agent has said of one call.
type toolCall struct {
	ToolCallID, Title, Kind, Status string
	RawInput                        json.RawMessage
	Locations                       []struct{ Path string }
	Content                         []struct {
		Type                   string
		Content                content
		Path, OldText, NewText string
	}
	Meta struct {
		Gemini struct {
			MCP struct {
				Server string `json:"server_name"`
				Tool   string `json:"tool_name"`
			}
		} `json:"gemini-cli"`
	} `json:"_meta"`
}

// describe sets what an approval is about. A call of no known form is shown as a tool, with all that the agent gave.
func (c *toolCall) describe(ask *wire.Ask) {
	var input map[string]json.RawMessage
	_ = json.Unmarshal(c.RawInput, &input)
	ask.Tool = &wire.Tool{Name: cmp.Or(c.Kind, "other")}
	plan := cmp.Or(field(input, "plan"), c.details())
	switch edits := c.edits(); {
	case c.Kind == "execute" && c.describeCommand(ask, input):
	case c.Kind != "execute" && len(edits) > 0:
		ask.Subject, ask.Edits = wire.SubjectEdit, edits
	case c.Kind == "switch_mode" && plan != "":
		ask.Subject, ask.Name, ask.Text, ask.Why = wire.SubjectText, "Plan", plan, c.Title
	default:
		c.describeTool(ask, input)
	}
}

func field(input map[string]json.RawMessage, name string) (value string) {
	_ = json.Unmarshal(input[name], &value)
	return value
}

// details returns the text that the agent shows under the title.
func (c *toolCall) details() string {
	var blocks []content
	for _, part := range c.Content {
		blocks = append(blocks, part.Content)
	}
	return textOf(blocks)
}

// describeCommand reports false, and changes nothing, if the exact command is not known.
func (c *toolCall) describeCommand(ask *wire.Ask, input map[string]json.RawMessage) bool {
	command, dir, why := field(input, "command"), cmp.Or(field(input, "cwd"), field(input, "workdir")), field(input, "description")
	var words []string
	if json.Unmarshal(input["command"], &words) == nil {
		command = shellword.Join(words)
	}
	if input == nil && ask.Profile == gemini {
		command, why = c.Title, c.details()
		// The details start with "[in FOLDER]" if the call names one. The folder's name may hold a bracket too.
		if rest, named := strings.CutPrefix(why, "[in "); named {
			dir, rest, _ = strings.Cut(rest, "]")
			why, ask.Uncertain = rest, strings.Contains(strings.TrimSuffix(rest, " [background]"), "]")
		} else if strings.HasPrefix(why, "[current working directory ") {
			_, why, _ = strings.Cut(why, "]")
		}
	}
	if strings.TrimSpace(command) == "" {
		return false
	}
	why = strings.TrimSpace(why)
	if strings.HasPrefix(why, "(") && strings.HasSuffix(why, ")") {
		why = why[1 : len(why)-1]
	}
	source.SetCommand(ask, command, dir, why)
	for _, name := range slices.Sorted(maps.Keys(input)) {
		if !slices.Contains([]string{"command", "cwd", "workdir", "description", "timeout"}, name) {
			// An argument such as env could change what the command does.
			ask.Why, ask.Uncertain = name+" := "+string(input[name])+"\n"+ask.Why, true
		}
	}
	return true
}

// edits returns the call's diffs. Some agents give a file's whole text and others a part of it, and a replacement fits both.
func (c *toolCall) edits() (edits []wire.FileEdit) {
	for _, part := range c.Content {
		if part.Type != "diff" {
			continue
		}
		if len(edits) == 0 || edits[len(edits)-1].Path != part.Path || part.OldText == "" {
			edits = append(edits, wire.FileEdit{Path: part.Path})
		}
		switch edit := &edits[len(edits)-1]; {
		case c.Kind == "delete":
			edit.Delete = true
		case part.OldText == "":
			edit.Content = &part.NewText
		default:
			edit.Replacements = append(edit.Replacements, wire.Replacement{Old: part.OldText, New: part.NewText})
		}
	}
	return edits
}

func (c *toolCall) describeTool(ask *wire.Ask, input map[string]json.RawMessage) {
	ask.Subject = wire.SubjectTool
	if mcp := c.Meta.Gemini.MCP; mcp.Tool != "" {
		ask.Tool = &wire.Tool{Server: mcp.Server, Name: mcp.Tool}
	}
	if len(input) > 0 {
		ask.Tool.Input, ask.Why = c.RawInput, strings.TrimSpace(c.Title+"\n"+c.details())
		return
	}
	ask.Tool.Arguments = []wire.Argument{{Name: "title", Value: c.Title}}
	if details := c.details(); details != "" {
		ask.Tool.Arguments = append(ask.Tool.Arguments, wire.Argument{Name: "details", Value: details})
	}
	for _, location := range c.Locations {
		ask.Tool.Arguments = append(ask.Tool.Arguments, wire.Argument{Name: "path", Value: location.Path})
	}
	if input == nil && len(c.RawInput) > 0 {
		ask.Tool.Arguments = append(ask.Tool.Arguments, wire.Argument{Name: "input", Value: string(c.RawInput), JSON: true})
	}
	ask.Why = ask.Bot + " does not say which arguments the tool gets."
}
