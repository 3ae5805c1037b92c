package hostdb

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"

	"assent/wire"
)

// Link names an entry of the chain. The zero Link stands before the first.
type Link struct {
	Seq  uint64    `json:"seq"`
	Hash wire.Hash `json:"hash"`
}

// chain is the two ends of the record. Without them, entries cut off an end would leave no trace.
type chain struct {
	// Anchor is the last entry that retention dropped, and Head the newest.
	Anchor Link `json:"anchor"`
	Head   Link `json:"head"`
	// Bytes is the size of what is kept.
	Bytes int `json:"bytes"`
}

func (c *chain) kept() uint64 { return c.Head.Seq - c.Anchor.Seq }

func seqKey(seq uint64) []byte { return binary.BigEndian.AppendUint64(nil, seq) }

// seal sets the entry's Hash and returns its line: its JSON, with "hash" last. The hash is of
// the line without that member, so it holds whatever fields later releases add. Hidden
// characters are escaped, so that the line can be exported as it is.
func seal(entry *wire.Entry) []byte {
	entry.Hash = wire.Hash{}
	body := wire.Marshal(entry)
	if bytes.Contains(body, []byte(`\ufffd`)) {
		// A byte that is not UTF-8 is spelled another way once read back, and an export must match its hash.
		*entry, _ = parse(body)
		body = wire.Marshal(entry)
	}
	body = wire.EscapeHidden(body)
	entry.Hash = wire.Sum(body)
	return append(body[:len(body)-1], ending(entry.Hash)...)
}

// sealed reports whether line ends with hash, and the rest of it has that hash.
func sealed(line []byte, hash wire.Hash) bool {
	start, ok := bytes.CutSuffix(line, ending(hash))
	return ok && wire.Sum(start, []byte("}")) == hash
}

func ending(hash wire.Hash) []byte {
	return slices.Concat(hashStart, []byte(hash.String()), lineEnd)
}

func parse(line []byte) (entry wire.Entry, ok bool) {
	ok = json.Unmarshal(line, &entry) == nil
	return entry, ok
}
