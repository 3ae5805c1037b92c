package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"assent/agent/jsonrpc"
	"assent/agent/patch"
	"assent/internal/shellword"
	"assent/source"
	"assent/wire"
)

const (
	methodCommand = "item/commandExecution/requestApproval"
	// The names that Codex's hooks, and so the rules, give its two main tools.
	toolShell, toolPatch = "Bash", "apply_patch"
)

// denied is what the model is told of a denial without a note.
var denied = source.Denial(&wire.Handover{Choice: wire.ChoiceDeny})

// machineRequests are the server's requests that the terminal answers without a person.
var machineRequests = []string{"item/tool/call", "account/chatgptAuthTokens/refresh", "attestation/generate", "currentTime/read"}

// prompt is a request that the terminal shows.
type prompt struct {
	source.Prompt
	thread string
	ask    wire.Ask
	// results has the response to the server for each choice of an approval.
	results     map[wire.Choice]jsonrpc.Object
	questionIDs []string
	// preapproved says that a person has just approved this very command, when the hook stopped it.
	preapproved bool
	// verdict is set for a prompt from the hook, which the server does not know of. It receives "" for an approval, and otherwise a refusal.
	verdict chan<- string
}

// request has the parameters of every kind of request.
type request struct {
	ThreadID, ItemID, Kind, Reason, Command, Cwd, EnvironmentID, GrantRoot string

	AvailableDecisions                                         []json.RawMessage
	NetworkApprovalContext, AdditionalPermissions, Permissions *json.RawMessage

	Questions []struct {
		ID, Question      string
		IsOther, IsSecret bool
		Options           []source.Option
	}

	ServerName, Mode, Message string
	RequestedSchema           struct{ Properties jsonrpc.Object }
	Meta                      struct {
		Kind string `json:"codex_approval_kind"`
	} `json:"_meta"`
}

type change struct {
	Path, Diff string
	Kind       struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

// readPrompt returns the prompt in a request, or nil if the request is no prompt or cannot be read. The caller holds the lock.
func (b *bridge) readPrompt(m *jsonrpc.Message) (*prompt, error) {
	if slices.Contains(machineRequests, m.Method) {
		return nil, nil
	}
	var r request
	if err := json.Unmarshal(m.Params, &r); err != nil {
		return nil, err
	}
	t := b.thread(r.ThreadID)
	dir := cmp.Or(r.Cwd, t.Cwd)
	p := &prompt{thread: r.ThreadID, ask: wire.Ask{Kind: wire.KindApproval, Asker: b.adapter.AskerIn(t.Cwd), Dir: dir, Run: cmp.Or(t.ParentThreadID, r.ThreadID), TakesNote: true}}
	if r.Reason != "" {
		p.ask.Why = "Codex gives this reason: " + r.Reason
	}
	if r.EnvironmentID != "" && r.EnvironmentID != "local" {
		p.ask.Backend, p.ask.Machine = "remote", r.EnvironmentID
	}
	p.results = map[wire.Choice]jsonrpc.Object{wire.ChoiceOnce: {"decision": "accept"}, wire.ChoiceDeny: {"decision": "decline"}}
	switch m.Method {
	case methodCommand:
		p.readCommand(&r)
		// The hook's prompt named no other computer and no further permissions, so its approval covers neither.
		asShown := p.ask.Subject.IsCommand() && p.ask.Text != "" && p.ask.Backend == "" && r.AdditionalPermissions == nil
		p.preapproved = asShown && t.approved[r.ItemID] == shellCommand{dir: dir, text: p.ask.Text}
		delete(t.approved, r.ItemID)
	case "item/fileChange/requestApproval":
		p.readEdit(&r, t.items[r.ItemID])
	case "item/permissions/requestApproval":
		p.readPermissions(&r)
	case "item/tool/requestUserInput":
		p.readQuestions(&r)
	case "mcpServer/elicitation/request":
		p.readElicitation(&r, t)
	default:
		return nil, errors.New("the request is of an unknown kind")
	}
	for _, choice := range []wire.Choice{wire.ChoiceOnce, wire.ChoiceSession, wire.ChoiceAlways, wire.ChoiceDeny} {
		if p.ask.Kind == wire.KindApproval && p.results[choice] != nil {
			p.ask.Choices = append(p.ask.Choices, choice)
		}
	}
	return p, nil
}

func (p *prompt) aboutTool(server, name string, input any) {
	p.ask.Subject, p.ask.Tool = wire.SubjectTool, &wire.Tool{Server: server, Name: name, Input: wire.Marshal(input)}
}

func (p *prompt) readCommand(r *request) {
	switch {
	case r.NetworkApprovalContext != nil:
		p.aboutTool("", "network_access", r.NetworkApprovalContext)
	case r.Kind != "" && r.Kind != "command":
		p.aboutTool("", r.Kind, jsonrpc.Object{"command": r.Command})
	default:
		p.ask.Text, p.ask.Tool = unwrapped(r.Command), &wire.Tool{Name: toolShell}
		source.AddReason(&p.ask, "It may run outside Codex's sandbox")
	}
	if r.AdditionalPermissions != nil {
		source.AddReason(&p.ask, "It gets these further permissions: "+string(*r.AdditionalPermissions))
	}
	for _, decision := range r.AvailableDecisions {
		var lasting struct {
			AcceptWithExecpolicyAmendment struct {
				Prefix []string `json:"execpolicy_amendment"`
			}
		}
		_ = json.Unmarshal(decision, &lasting) // Most decisions are one word.
		if prefix := lasting.AcceptWithExecpolicyAmendment.Prefix; len(prefix) > 0 {
			p.results[wire.ChoiceAlways] = jsonrpc.Object{"decision": decision}
			p.ask.Covers = append(p.ask.Covers, "any command that starts with "+shellword.Join(prefix))
		} else if string(decision) == `"acceptForSession"` {
			p.results[wire.ChoiceSession] = jsonrpc.Object{"decision": decision}
			p.ask.Covers = append(p.ask.Covers, "this same request")
		}
	}
}

// systemShell matches a command that gives a script to one of the system's own shells. A card shows only that script.
var systemShell = regexp.MustCompile(`^(/bin|/usr/bin|/usr/local/bin|/opt/homebrew/bin)/(ba|z)?sh -l?c `)

// unwrapped returns the script of a command such as `/bin/bash -lc 'make all'`, and any other command as it is.
func unwrapped(command string) string {
	if !systemShell.MatchString(command) {
		return command
	}
	expands := false
	words, err := shell.Fields(command, func(name string) string {
		expands = expands || name != "IFS" && name != "PWD"
		return ""
	})
	if err != nil || expands || len(words) != 3 {
		return command
	}
	return words[2]
}

func edits(changes []change) (edits []wire.FileEdit) {
	for _, c := range changes {
		edit := wire.FileEdit{Path: c.Path, MoveTo: c.Kind.MovePath, Delete: c.Kind.Type == "delete"}
		if c.Kind.Type == "add" {
			edit.Content = &c.Diff
		} else if !edit.Delete {
			edit.Replacements = patch.Hunks(c.Diff)
		}
		edits = append(edits, edit)
	}
	return edits
}

func (p *prompt) readEdit(r *request, step *item) {
	if step == nil || len(step.Changes) == 0 || r.GrantRoot != "" {
		p.ask = source.OnComputer(p.ask, "Codex wants to change files, and has not said exactly how.")
		return
	}
	p.ask.Subject, p.ask.Tool, p.ask.Edits = wire.SubjectEdit, &wire.Tool{Name: toolPatch}, edits(step.Changes)
	p.results[wire.ChoiceSession], p.ask.Covers = jsonrpc.Object{"decision": "acceptForSession"}, []string{"further edits of these files"}
}

func (p *prompt) readPermissions(r *request) {
	p.aboutTool("", "request_permissions", r.Permissions)
	p.ask.Covers = []string{"these permissions"}
	source.AddReason(&p.ask, "The permissions last for the rest of this turn")
	p.results = map[wire.Choice]jsonrpc.Object{
		wire.ChoiceOnce:    {"permissions": r.Permissions, "scope": "turn"},
		wire.ChoiceSession: {"permissions": r.Permissions, "scope": "session"},
		wire.ChoiceDeny:    {"permissions": jsonrpc.Object{}, "scope": "turn"},
	}
}

func (p *prompt) readQuestions(r *request) {
	p.ask.Kind, p.ask.TakesNote = wire.KindQuestion, false
	for _, q := range r.Questions {
		if q.IsSecret {
			// A secret must not be asked as a question, since the record keeps replies.
			p.ask = source.OnComputer(p.ask, q.Question)
			return
		}
		shown := source.WithOptions(wire.Question{Text: q.Question, ChoicesOnly: !q.IsOther}, q.Options)
		p.questionIDs, p.ask.Questions = append(p.questionIDs, q.ID), append(p.ask.Questions, shown)
	}
}

// readElicitation reads Codex's own question whether an MCP tool may run. The question does not name the call,
// so a device can answer only if exactly one call to that MCP server is under way.
func (p *prompt) readElicitation(r *request, t *thread) {
	var calls []*item
	for _, step := range t.items {
		if step.Type == "mcpToolCall" && step.Server == r.ServerName {
			calls = append(calls, step)
		}
	}
	yesOrNo := r.Mode == "form" && len(r.RequestedSchema.Properties) == 0
	if !yesOrNo || r.Meta.Kind != "mcp_tool_call" || len(calls) != 1 {
		p.ask = source.OnComputer(p.ask, r.ServerName+": "+r.Message)
		return
	}
	p.aboutTool(r.ServerName, calls[0].Tool, calls[0].Arguments)
	p.ask.Why = r.Message
	p.results = map[wire.Choice]jsonrpc.Object{wire.ChoiceOnce: {"action": "accept", "content": jsonrpc.Object{}}, wire.ChoiceDeny: {"action": "decline"}}
}

// result returns the response for a device's answer.
func (p *prompt) result(answer *wire.Handover) jsonrpc.Object {
	if p.ask.Kind == wire.KindApproval {
		return p.results[answer.Choice]
	}
	answers := jsonrpc.Object{}
	for i, reply := range answer.Replies[:min(len(answer.Replies), len(p.questionIDs))] {
		answers[p.questionIDs[i]] = jsonrpc.Object{"answers": append([]string{}, reply...)}
	}
	return jsonrpc.Object{"answers": answers}
}

// terminalChoices says what each of the terminal's one-word decisions means.
var terminalChoices = map[string]wire.Choice{
	`"accept"`: wire.ChoiceOnce, `"acceptForSession"`: wire.ChoiceSession, `"decline"`: wire.ChoiceDeny, `"cancel"`: wire.ChoiceDeny,
}

// answerInTerminal ends the prompt with the terminal's response, and reports whether that should go on to the server.
func (p *prompt) answerInTerminal(result json.RawMessage) bool {
	var response struct{ Decision, Action json.RawMessage }
	_ = json.Unmarshal(result, &response) // It is for the server to refuse what is malformed.
	decision := string(response.Decision) + string(response.Action)
	choice := terminalChoices[decision]
	if strings.HasPrefix(decision, `{"acceptWith`) {
		choice = wire.ChoiceAlways
	}
	first := p.End(wire.Elsewhere, source.AnswerDetail(choice, title))
	switch {
	case p.verdict == nil:
		return !p.Taken()
	case first && choice == wire.ChoiceOnce:
		p.verdict <- ""
	case first:
		p.verdict <- denied
	}
	return false
}
