package wire

// Admin is what a command on the host's computer may do through the Unix socket. Exactly one
// field is set. Nothing here answers a request, admits a device or loosens a rule.
type Admin struct {
	Invite *Access `json:"invite,omitempty"`
	Status bool    `json:"status,omitempty"`
	// Rules gets the owners' rules, for `assent review`.
	Rules bool `json:"rules,omitempty"`
	// Remove names a device by its name or the start of its id.
	Remove    *string `json:"remove,omitempty"`
	Reset     bool    `json:"reset,omitempty"`
	Log       *Query  `json:"log,omitempty"`
	VerifyLog bool    `json:"verify_log,omitempty"`
	Export    *Query  `json:"export,omitempty"`
	// Snapshot makes the host copy its database to a file inside the state folder, for a backup.
	Snapshot bool `json:"snapshot,omitempty"`
}

// AdminReply is the result of an Admin.
type AdminReply struct {
	Rules    *Rules      `json:"rules,omitempty"`
	Invited  *Invited    `json:"invited,omitempty"`
	Status   *Status     `json:"status,omitempty"`
	Removed  *Device     `json:"removed,omitempty"`
	Page     *Page       `json:"page,omitempty"`
	Verified *Verified   `json:"verified,omitempty"`
	Exported *ExportPage `json:"exported,omitempty"`
}

// Verified is the result of checking the record's hash chain and signatures. The record is intact if there are no Faults.
type Verified struct {
	// Entries is how many were read, and Retired how many older ones retention has dropped.
	Entries int    `json:"entries"`
	Retired uint64 `json:"retired"`
	// Last and Head are the newest entry's Seq and Hash. With a copy of them, any later change to the entries up to that one
	// can be detected.
	Last uint64 `json:"last"`
	Head Hash   `json:"head"`
	// Repaired describes any damage to the file that this process has found, and what it did about it.
	Repaired string `json:"repaired,omitempty"`
	// Faults are sentences that each name an entry.
	Faults []string `json:"faults,omitempty"`
}

// Status is what a host is connected to.
type Status struct {
	// Running is false when this was read from the state folder, with no host there.
	Running bool   `json:"running"`
	Version string `json:"version,omitempty"`
	PID     int    `json:"pid,omitempty"`
	Name    string `json:"name"`
	ID      Party  `json:"id"`
	// URL is the app's address, and Relay the relay's as devices reach it.
	URL   string `json:"url,omitempty"`
	Relay string `json:"relay,omitempty"`
	// Address is set if the host keeps its public address itself.
	Address *AddressState `json:"address,omitempty"`
	// Linked says that the relay has admitted the host. If not, Faults says why.
	Linked   bool           `json:"linked"`
	Services []Service      `json:"push_services,omitempty"`
	Waiting  int            `json:"waiting"`
	Devices  []DeviceStatus `json:"devices"`
	Sources  []SourceHello  `json:"sources"`
	Profiles []Profile      `json:"profiles,omitempty"`
	// Faults are sentences about what is wrong with the host itself.
	Faults []string `json:"faults,omitempty"`
}

// AddressState is the state of a public address. Both fields are sentences, and are empty if all is well.
type AddressState struct {
	// Fault says why devices cannot reach the address, and Warning why they soon will not.
	Fault   string `json:"fault,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// DeviceStatus is a device and how it can be reached.
type DeviceStatus struct {
	Device
	Connected bool      `json:"connected"`
	Push      PushState `json:"push"`
}
