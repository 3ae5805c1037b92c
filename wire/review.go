package wire

// Verdict is what a review concludes about a command.
type Verdict string

// The verdicts. Only VerdictApprove lets a command run without a person.
const (
	VerdictApprove  Verdict = "approve"
	VerdictEscalate Verdict = "escalate"
	VerdictDeny     Verdict = "deny"
	// VerdictDefer tells a source that the agent's own reviewer may judge this command. Devices never get it.
	VerdictDefer Verdict = "defer"
)

// Risk is how much a mistaken approval could cost.
type Risk string

// The risk levels.
const (
	// RiskLow is fully understood and harmless: a banner may approve it without an unlock.
	RiskLow Risk = "low"
	// RiskMedium changes something, or is not understood.
	RiskMedium Risk = "medium"
	// RiskHigh shows a danger, or could not be read at all.
	RiskHigh Risk = "high"
)

// Command is a command under review, and where it would run.
type Command struct {
	// Subject, Tool and Edits are as in Ask.
	Subject Subject    `json:"-"`
	Tool    *Tool      `json:"-"`
	Edits   []FileEdit `json:"-"`

	Text string `json:"command"`
	Dir  string `json:"cwd,omitempty"`
	// Backend is where it runs, such as "docker" or "ssh". Empty and "local" are this computer.
	Backend string `json:"backend,omitempty"`
	// Uncertain says that Dir or the disk may change first, as when earlier commands are pending.
	Uncertain bool `json:"uncertain,omitempty"`
	// AgentHome is the folder of the agent's own settings, if the agent names one.
	AgentHome string `json:"agent_home,omitempty"`
	// UserHome is what ~ stands for. It defaults to the home of the user who reviews the command.
	UserHome string `json:"user_home,omitempty"`
}

// Review is what a command does and how risky that is.
type Review struct {
	Verdict Verdict `json:"verdict"`
	Risk    Risk    `json:"risk"`
	// Reasons are short sentences of fact, the gravest first, with credentials masked.
	Reasons []string `json:"reasons"`
	// Marks are the dangerous parts of the command, in order and not overlapping.
	Marks []Span `json:"marks,omitempty"`
	// MustAsk says that the safety net stops the command, for the reasons in Dangers. What is merely unknown passes.
	MustAsk bool     `json:"must_ask"`
	Dangers []Danger `json:"dangers,omitempty"`
	// Rule is a sentence that names the rule or the grant which set the verdict, if one did.
	Rule string `json:"rule,omitempty"`
	// Parts are what rules are matched against.
	Parts []Part `json:"-"`
	// Guard is set if the command acts on Assent itself, or on the settings that decide what the agent asks about.
	Guard *Guard `json:"guard,omitempty"`
	// Facts are what the command touches. Only a card has them.
	Facts []Fact `json:"facts,omitempty"`
	// Read names the scripts that a card shows. If one has changed by the time of the answer, the person is asked again.
	Read []FileRead `json:"read,omitempty"`
}

// Span is a range of a text, in bytes of UTF-8. End is exclusive.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Fact is one thing that a command touches: the Text of a script or a recipe, or Lines that name files or commits.
type Fact struct {
	Title string   `json:"title"`
	Text  string   `json:"text,omitempty"`
	Lines []string `json:"lines,omitempty"`
	// More is how many further lines there are.
	More int `json:"more,omitempty"`
}

// FileRead is a file as it was when it was read.
type FileRead struct {
	Path string `json:"path"`
	Sum  Hash   `json:"sum"`
}
