package wire

import "strings"

// Kind is what a request asks for. A device shows a kind that it does not know, and offers no answer.
type Kind string

// The kinds of request.
const (
	KindApproval Kind = "approval"
	KindSudo     Kind = "sudo"
	KindSecret   Kind = "secret"
	KindQuestion Kind = "question"
	KindMCP      Kind = "mcp"
	// KindDevice asks an owner whether a device may join. Only the host raises it.
	KindDevice Kind = "device"
)

// Sealed reports whether answers of this kind carry values that are sealed a second time.
func (k Kind) Sealed() bool { return k == KindSudo || k == KindSecret || k == KindMCP }

// Choice is what an answer decides.
type Choice string

// The choices.
const (
	ChoiceOnce    Choice = "once"
	ChoiceSession Choice = "session"
	ChoiceAlways  Choice = "always"
	ChoiceDeny    Choice = "deny"
	// ChoiceHour and ChoiceDay approve once and make a Grant. A card with Grantable takes them.
	ChoiceHour Choice = "hour"
	ChoiceDay  Choice = "day"
	// ChoiceAnswer and ChoiceSkip are the choices of every kind but approval and device.
	ChoiceAnswer Choice = "answer"
	ChoiceSkip   Choice = "skip"
)

// ListChoices returns choices as a person reads them: "once, deny".
func ListChoices(choices []Choice) string {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return strings.Join(words, ", ")
}

// Source is the sort of program that asks.
type Source string

// The sources. Any other name is an agent that speaks the source protocol, such as "claude-code".
const (
	// SourceScript is `assent ask`. Its card names Program and never looks like a bot's.
	SourceScript Source = "script"
	// SourceAskpass is ssh or sudo asking through `assent askpass`. Its card looks like a script's.
	SourceAskpass Source = "askpass"
	// SourceHost is the host itself, asking about a device.
	SourceHost Source = "host"
)

// Scripted reports whether the source is a plain program and no agent.
func (s Source) Scripted() bool { return s == SourceScript || s == SourceAskpass }

// Asker is who asks.
type Asker struct {
	Source Source `json:"source"`
	// Program is the process that called a scripted source, as the system names it.
	Program string `json:"program,omitempty"`
	// Profile is the agent's profile, and Bot its title. For a script, Bot is what --from claims.
	Profile string `json:"profile,omitempty"`
	Bot     string `json:"bot,omitempty"`
	// Room is the name of a group room.
	Room string `json:"room,omitempty"`
	// Chat is where the run began, for grouping: "Terminal", "Desktop", "Telegram".
	Chat string `json:"chat,omitempty"`
	// Machine is the computer that the command runs on, if that is not the host: an agent's SSH target.
	Machine string `json:"machine,omitempty"`
}

// Name is what a title calls the asker. A script's claim to a name is not used.
func (a Asker) Name() string {
	switch {
	case a.Source.Scripted() && a.Program != "":
		return "A script (" + a.Program + ")"
	case a.Source.Scripted():
		return "A script"
	case a.Bot != "":
		return a.Bot
	}
	return string(a.Source)
}

// Ask is a request as its source states it.
type Ask struct {
	Kind Kind `json:"kind"`
	Asker

	// Subject is what an approval is about. Tool is the agent's tool that asks, with its arguments
	// only for SubjectTool, and Edits are the files of a SubjectEdit.
	Subject Subject    `json:"subject,omitempty"`
	Tool    *Tool      `json:"tool,omitempty"`
	Edits   []FileEdit `json:"edits,omitempty"`

	// Text is, for an approval, its subject's plain rendering; for sudo, the exact command, if known; for a
	// secret, its prompt; for a question, the first question; for MCP, the server's description.
	Text string `json:"text"`
	// Keep, if it is above zero, is how many bytes of Text may appear in the record and in banners. The rest, such as the
	// contents of a file, appears only on the card.
	Keep int `json:"keep,omitempty"`
	// Credentials are parts of this request that its source knows to be credentials. They are masked in the
	// record, in banners and for a model. No device is sent this list.
	Credentials []string `json:"credentials,omitempty"`
	// Name is the secret's or the MCP server's name, or what a SubjectText is, such as "Plan".
	Name string `json:"name,omitempty"`
	// Fate is a sentence that tells the person what the source will do with a password or secret.
	Fate string `json:"fate,omitempty"`
	// Problem says, as a sentence, what was wrong with the last answer, when the source has to ask again.
	Problem string `json:"problem,omitempty"`

	// Dir, Backend, Uncertain, AgentHome and UserHome are as in Command.
	Dir       string `json:"cwd,omitempty"`
	Backend   string `json:"backend,omitempty"`
	Uncertain bool   `json:"uncertain,omitempty"`
	AgentHome string `json:"agent_home,omitempty"`
	UserHome  string `json:"user_home,omitempty"`
	// Why is why the source flagged the command.
	Why string `json:"why,omitempty"`
	// Run is the RunReport.ID of the conversation that asks.
	Run string `json:"run,omitempty"`
	// Said is the person's last message to the bot. Devices get it in Card.Context.
	Said string `json:"said,omitempty"`

	// Choices lists which of once, session, always and deny an approval offers.
	Choices []Choice `json:"choices,omitempty"`
	// Covers names what session and always would allow, such as "recursive delete".
	Covers []string `json:"covers,omitempty"`
	// Quorum is how many devices must approve, according to the source. Zero means one.
	Quorum int `json:"quorum,omitempty"`

	Questions []Question `json:"questions,omitempty"`

	// Action is "install", "enable" or "authorize", for MCP.
	Action string `json:"action,omitempty"`
	// Fields are the values wanted, for MCP or a secret of several parts. Without any, a
	// password or secret has the one field ValueField.
	Fields []Field `json:"fields,omitempty"`
	// ValueLimits describe the values that the source could not deliver exactly.
	ValueLimits []ValueLimit `json:"value_limits,omitempty"`

	// OnComputer is a sentence about a step that must be finished on the computer.
	OnComputer string `json:"on_computer,omitempty"`
	// WatchOnly marks a request that the source cannot take an answer to: "answer on the computer".
	WatchOnly bool `json:"watch_only,omitempty"`
	// Extendable says that the source can move its deadline (Call.Extend).
	Extendable bool `json:"extendable,omitempty"`
	// Repeatable says that the source can be told to ask again after expiry (Call.Again).
	Repeatable bool `json:"repeatable,omitempty"`
	// TakesNote says that a note sent with deny reaches the bot.
	TakesNote bool `json:"takes_note,omitempty"`
}

// Command returns what there is to review in a.
func (a *Ask) Command() Command {
	return Command{
		Subject: a.Subject, Tool: a.Tool, Edits: a.Edits, Text: a.Text,
		Dir: a.Dir, Backend: a.Backend, Uncertain: a.Uncertain, AgentHome: a.AgentHome, UserHome: a.UserHome,
	}
}

// Question is one of the questions in a request.
type Question struct {
	Text    string   `json:"text"`
	Choices []string `json:"choices,omitempty"`
	Multi   bool     `json:"multi,omitempty"`
	// ChoicesOnly refuses a typed reply that is none of the Choices.
	ChoicesOnly bool `json:"choices_only,omitempty"`
}

// ValueField names the value of a password or secret that has no Fields.
const ValueField = "value"

// Field is one value that a request wants.
type Field struct {
	Name     string `json:"name"`
	Prompt   string `json:"prompt,omitempty"`
	Default  string `json:"default,omitempty"`
	Required bool   `json:"required,omitempty"`
	Secret   bool   `json:"secret,omitempty"`
}

// Request is the part of a card that never changes, and that its digest covers.
type Request struct {
	ID ID `json:"id"`
	// Key stays the same when the source sends the request again after the host restarts, so
	// that an earlier banner leads to the new card. It never stands in for ID in an answer.
	Key ID `json:"key"`
	Ask
	// Review is set for an approval, and for sudo with a known command.
	Review *Review `json:"review,omitempty"`
	// Reviewing says that the host is still reading what the request touches, so Review is that of the text alone and
	// the request cannot be approved yet. Within two seconds a card with the same ID and a new digest replaces this one.
	Reviewing bool `json:"reviewing,omitempty"`
	// StatedEdits is an edit as its source stated it. The host keeps it to compare the files again before an approval counts.
	StatedEdits []FileEdit `json:"-"`
	// SealTo is the key that values are sealed to. It lives only in the host's memory.
	SealTo Bytes `json:"seal_to,omitempty"`
	// Device is the one that wants to join, for KindDevice.
	Device *Device `json:"device,omitempty"`
}

// Card is an open request as one device gets it.
type Card struct {
	// Request is a Request in JSON, carried as a string so that its bytes stay exact.
	// The digest is the SHA-256 of its UTF-8.
	Request string `json:"request"`
	// Rev is the host's clock in microseconds, and only grows. A card replaces one with a lower Rev.
	Rev int64 `json:"rev"`
	// Left is the time left to answer, and Total is the whole time that the request was given.
	Left  Millis `json:"left"`
	Total Millis `json:"total"`
	// Choices are what this device may pick. With none it can only watch.
	Choices []Choice `json:"choices"`
	// Passkey lists the choices that need a passkey.
	Passkey []Choice `json:"passkey,omitempty"`
	// Grantable says that this device may also pick ChoiceHour and ChoiceDay.
	Grantable bool `json:"grantable,omitempty"`
	// Quorum is how many devices must approve, if more than one, and Approvals who has so far.
	Quorum    int     `json:"quorum,omitempty"`
	Approvals []Voter `json:"approvals,omitempty"`
	// Rule is a sentence that names the rule which asks about this request, if one does.
	Rule string `json:"rule,omitempty"`
	// Context is set for a device that is sent runs. Stoppable says that Answer.Stop works.
	Context   *Context `json:"context,omitempty"`
	Stoppable bool     `json:"stoppable,omitempty"`
	// Handed says that the source has an answer and has not yet confirmed it.
	Handed bool `json:"handed,omitempty"`
	// Progress is the source's description of a long step, such as "Installing".
	Progress string `json:"progress,omitempty"`
}

// Size returns roughly how many bytes the card takes in JSON, without the cost of encoding it.
// The parts beside Request count too, because they can be many times larger than a short request.
func (c *Card) Size() int {
	const smallFields, voterID = 128, 80
	size := smallFields + len(c.Request) + len(c.Rule) + len(c.Progress)
	for _, voter := range c.Approvals {
		size += voterID + len(voter.Name)
	}
	if c.Context != nil {
		size += len(c.Context.Said) + len(c.Context.Words)
		for _, step := range c.Context.Steps {
			size += len(step)
		}
	}
	return size
}

// Voter is a device that decided.
type Voter struct {
	ID   Party  `json:"id"`
	Name string `json:"name"`
}
