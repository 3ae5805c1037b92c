package wire

// Danger is one reason for which the safety net stops a call. The choice Always allows one pair of Program and Kind.
type Danger struct {
	// Program is the program with its subcommands, such as "git reset". It is "shell" for what the shell does itself.
	Program string     `json:"program"`
	Kind    DangerKind `json:"kind"`
	// Words say what Kind means, and complete "Always allow PROGRAM to …". They may change between releases.
	Words string `json:"words"`
}

// DangerKind is a kind of danger. Agents store it with an Always, so a value never changes its meaning.
type DangerKind string

// The kinds of danger. [DangerKind.Words] says what each means.
const (
	DangerFiles      DangerKind = "files"
	DangerData       DangerKind = "data"
	DangerHistory    DangerKind = "history"
	DangerOutage     DangerKind = "outage"
	DangerRelease    DangerKind = "release"
	DangerCredential DangerKind = "credential"
	DangerLeak       DangerKind = "leak"
	DangerDownload   DangerKind = "download"
	DangerHidden     DangerKind = "hidden"
	DangerLogin      DangerKind = "login"
	DangerAccess     DangerKind = "access"
	DangerStartup    DangerKind = "startup"
	DangerSystem     DangerKind = "system"
	DangerApprovals  DangerKind = "approvals"
)

var dangerWords = map[DangerKind]string{
	DangerFiles:      "destroy files or work that may have no other copy",
	DangerData:       "destroy the data or the resources of a service",
	DangerHistory:    "rewrite or delete history that others share",
	DangerOutage:     "take a service down",
	DangerRelease:    "release something that cannot be taken back",
	DangerCredential: "show credentials to the model",
	DangerLeak:       "send credentials out",
	DangerDownload:   "run code straight from the network",
	DangerHidden:     "run code that cannot be read first",
	DangerLogin:      "change the logins and credentials of a computer",
	DangerAccess:     "change who can reach a service or a computer",
	DangerStartup:    "change what runs at start-up or on a schedule",
	DangerSystem:     "change or stop the operating system",
	DangerApprovals:  "change what needs your approval",
}

// Words say what the kind means to a person. They are empty for a kind that does not exist.
func (k DangerKind) Words() string { return dangerWords[k] }
