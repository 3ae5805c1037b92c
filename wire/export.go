package wire

import "encoding/json"

// ExportPage is the next part of the record as it is stored, oldest first. The Query for the part
// after it has Last as its After. Before and Limit do not apply.
type ExportPage struct {
	// Lines are entries, as the bytes that their hashes cover.
	Lines []json.RawMessage `json:"lines,omitempty"`
	// Unreadable counts the entries in this part that are damaged or missing.
	Unreadable int `json:"unreadable,omitempty"`
	// Last is the Seq at which this part ends, and More says that newer entries follow.
	Last uint64 `json:"last"`
	More bool   `json:"more,omitempty"`
}
