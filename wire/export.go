package wire

import "encoding/json"

// ExportQuery asks for the next part of the record as it is stored, oldest first.
type ExportQuery struct {
	// Search is as in Query.
	Search string `json:"search,omitempty"`
	// After is the Last of the page before, and zero at the start.
	After uint64 `json:"after,omitempty"`
}

// ExportPage answers an ExportQuery.
type ExportPage struct {
	// Lines are entries, as the bytes that their hashes cover.
	Lines []json.RawMessage `json:"lines,omitempty"`
	// Unreadable counts the entries in this part that are damaged or missing.
	Unreadable int `json:"unreadable,omitempty"`
	// Last is the Seq at which this part ends, and More says that newer entries follow.
	Last uint64 `json:"last"`
	More bool   `json:"more,omitempty"`
}
