package wire

// Guard says that a call acts on Assent itself, or on the settings that decide what its agent asks about. It applies in every
// mode.
type Guard struct {
	Kind GuardKind `json:"kind"`
	// Reason is a sentence about the part of the call that does so.
	Reason string `json:"reason"`
}

// GuardKind is what a call does to Assent or to its agent's approvals.
type GuardKind string

// The kinds of Guard. A call of the first two kinds is refused, and for a call of the third kind a person is asked.
const (
	// GuardAdministers is running one of Assent's commands that are for its owner, or ending its process.
	GuardAdministers GuardKind = "administers"
	// GuardTouches is any use of a path in Assent's state folder, or in its plugin.
	GuardTouches GuardKind = "touches"
	// GuardLoosens may change the agent's approval settings, or start it without them.
	GuardLoosens GuardKind = "loosens"
)
