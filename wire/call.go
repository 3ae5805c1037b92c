package wire

// Call is a device's request to its host. Exactly one field is set.
type Call struct {
	// List gets Reply.List. A device calls it whenever it connects, wakes or gets Presence.
	List *ListCall `json:"list,omitempty"`
	// FirstCards gets Reply.FirstCards: the oldest few cards, to show until the list comes. It changes nothing on
	// the host, so it suits an early call (see SocketProtocol).
	FirstCards bool `json:"first_cards,omitempty"`
	// Cards gets Reply.List with as many of these cards as fit. The ids of the others come back in List.Rest.
	Cards []ID `json:"cards,omitempty"`
	// History gets Reply.Page.
	History *Query `json:"history,omitempty"`
	// Settings and Change get Reply.Settings.
	Settings bool    `json:"settings,omitempty"`
	Change   *Change `json:"change,omitempty"`
	// Extend says that a person opened an Extendable card. An update follows if the deadline moves.
	Extend *ID `json:"extend,omitempty"`
	// Again tells the source of a Repeatable request that expired to ask again.
	Again *ID `json:"again,omitempty"`
	// Runs gets Reply.Runs. Stop gets an empty Reply.
	Runs *RunsCall `json:"runs,omitempty"`
	Stop *Stop     `json:"stop,omitempty"`
	// Invitation gets Reply.Invited, if the last invitation that this device made still works.
	Invitation bool `json:"invitation,omitempty"`
	// Preview gets Reply.Preview for a rule that an owner has typed, or an error if the rule is invalid. Nothing is saved.
	Preview *Rule `json:"preview,omitempty"`
	// Suggest gets Reply.Patterns, from which an owner can start a rule about this command.
	Suggest *SuggestCall `json:"suggest,omitempty"`
	// Test gets Reply.Banner, sealed under this call's id, for Control.Test.
	Test bool `json:"test,omitempty"`
}

// ListCall names the requests that a device believes to be open, so that the host can send the outcome of any that has ended.
type ListCall struct {
	Known []ID `json:"known,omitempty"`
}

// SuggestCall is a command, and where it would run.
type SuggestCall struct {
	Text string `json:"text"`
	Dir  string `json:"cwd,omitempty"`
}

// Reply is the host's response to a call, a join or an answer.
type Reply struct {
	Error *Error `json:"error,omitempty"`
	// Pending says that an owner is being asked about this join.
	Pending bool `json:"pending,omitempty"`
	// Offered is set if a paired device has used an invitation that grants a different access. It is the invitation's access,
	// but the device keeps its own.
	Offered *Access `json:"offered,omitempty"`
	// Counted says that this answer counts towards a quorum that is not yet met.
	Counted  bool      `json:"counted,omitempty"`
	List     *List     `json:"list,omitempty"`
	Runs     *RunList  `json:"runs,omitempty"`
	Page     *Page     `json:"page,omitempty"`
	Settings *Settings `json:"settings,omitempty"`
	Invited  *Invited  `json:"invited,omitempty"`
	Banner   Bytes     `json:"banner,omitempty"`
	Preview  *Preview  `json:"preview,omitempty"`
	Patterns []string  `json:"patterns,omitempty"`

	FirstCards []Card `json:"first_cards,omitempty"`
}

// List is everything that waits for a device.
type List struct {
	// Host is the host's name, and You the device as the host knows it.
	Host string `json:"host"`
	You  Device `json:"you"`
	// Embedded says that the relay runs inside the host, so an unreachable relay means an unreachable host.
	Embedded bool `json:"embedded,omitempty"`
	// Rev is as in Card. A card with a lower Rev that a whole list leaves out is gone.
	Rev int64 `json:"rev"`
	// Cards are oldest first. Rest names those that did not fit in one envelope, for Call.Cards.
	Cards []Card `json:"cards"`
	Rest  []ID   `json:"rest,omitempty"`
	// Results are the outcomes of the Known requests that have ended. A request that the host lost in a restart has no
	// outcome.
	Results []Result `json:"results,omitempty"`
	// Missed are the latest requests that ended with no confirmed answer, newest first.
	Missed []Missed `json:"missed,omitempty"`
}

// Notice is news from a host. A device that gets one lists again, and reloads settings that it shows.
type Notice struct {
	// Rev is as in Card. A device ignores a notice older than the last that it acted on.
	Rev int64 `json:"rev"`
	// Text announces a pairing, a removal, a reset or a change of settings. It may be empty.
	Text string `json:"text,omitempty"`
	// Run is set if the news is that a turn of this run has ended.
	Run ID `json:"run,omitzero"`
	// Removed says that this device is no longer paired.
	Removed bool `json:"removed,omitempty"`
	// Moved is the address of the relay that the host now uses.
	Moved string `json:"moved,omitempty"`
}
