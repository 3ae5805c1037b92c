package hostdb

import (
	"bytes"
	"slices"

	"assent/wire"
)

// A damaged page of bbolt's index hides every entry below it, though those entries are whole. Each
// lies in one piece and ends with its own hash, so a repair finds them in the file's bytes.
const (
	// maxLine is far above any entry: its texts are cut at 4 KiB, and 100 decisions take 50 KB.
	maxLine   = 1 << 20
	scanChunk = 8 << 20
)

var (
	lineStart = []byte(`{"seq":`)
	hashStart = []byte(`,"hash":"`)
	lineEnd   = []byte(`"}`)
)

// place is where a line that matches its hash lies in the file.
type place struct {
	offset     int64
	size       int
	prev, hash wire.Hash
}

// scan notes every whole entry in the file, in a page that is in use or not.
func (s *salvage) scan() {
	s.found = map[uint64][]place{}
	info, err := s.from.Raw.Stat()
	if err != nil {
		return
	}
	chunk := make([]byte, scanChunk+maxLine)
	for offset := int64(0); offset < info.Size(); offset += scanChunk {
		size, _ := s.from.Raw.ReadAt(chunk, offset) // A bad sector costs the rest of this chunk.
		for at := 0; ; at++ {
			skip := bytes.Index(chunk[at:size], lineStart)
			at += skip
			if skip < 0 || at >= scanChunk {
				break
			}
			s.note(chunk[at:min(at+maxLine, size)], offset+int64(at))
		}
	}
	// If the newer header is the damaged one, the entries of the last write lie past the head.
	for s.lostWrite {
		next := s.found[s.chain.Head.Seq+1]
		at := slices.IndexFunc(next, func(p place) bool { return p.prev == s.chain.Head.Hash })
		if at < 0 {
			break
		}
		s.chain.Head = Link{s.chain.Head.Seq + 1, next[at].hash}
	}
}

// note takes the entry that text starts with, if there is a whole one.
func (s *salvage) note(text []byte, offset int64) {
	body, _, _ := bytes.Cut(text, hashStart)
	line := text[:min(len(body)+len(ending(wire.Hash{})), len(text))]
	if entry, ok := parse(line); ok && sealed(line, entry.Hash) {
		s.found[entry.Seq] = append(s.found[entry.Seq], place{offset, len(line), entry.Prev, entry.Hash})
	}
}

// find returns the scanned entry that the chain leads to, or nil. Free pages can also hold an
// entry with the same Seq that was never committed.
func (s *salvage) find(seq uint64) []byte {
	for _, p := range s.found[seq] {
		followed := slices.ContainsFunc(s.found[seq+1], func(next place) bool { return next.prev == p.hash })
		if followed || s.chain.Head == (Link{seq, p.hash}) || len(s.found[seq+1]) == 0 && seq < s.chain.Head.Seq {
			line := make([]byte, p.size)
			if _, err := s.from.Raw.ReadAt(line, p.offset); err == nil {
				return line
			}
		}
	}
	return nil
}
