package hostdb

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	bolt "go.etcd.io/bbolt"

	"assent/wire"
)

const (
	defaultPage = 50
	// maxWords bounds the work of one search, which reads the record once for each word.
	maxWords = 32
	// maxPageBytes keeps a page of long entries within one envelope.
	maxPageBytes = wire.MaxFrame / 4
)

// Find returns the outcome of the request with this id, if the record has it.
func (db *DB) Find(id wire.ID) (entry wire.Entry, found bool) {
	_ = db.view(func(tx *bolt.Tx) error {
		if key := tx.Bucket(requestBucket).Get(id[:]); key != nil {
			entry, found = parse(tx.Bucket(entryBucket).Get(key))
		}
		return nil
	})
	return entry, found && entry.ID == id
}

// Search returns a page of the entries that match q and that keep, unless it is nil, lets through.
// Keep must judge by Event, Kind and Asker alone: once it refuses an entry, all that are alike in
// those are passed over unread.
func (db *DB) Search(q wire.Query, keep func(*wire.Entry) bool) (wire.Page, error) {
	page := wire.Page{Entries: []wire.Entry{}}
	words := bytes.Fields(fold(q.Search))
	if len(words) > maxWords {
		return page, wire.Errorf(wire.CodeTooMany, "a search of %d words is over the limit of %d", len(words), maxWords)
	}
	limit, size := min(cmp.Or(max(q.Limit, 0), defaultPage), wire.MaxPage), 0
	err := db.read(func(tx *bolt.Tx) error {
		page, size = wire.Page{Entries: []wire.Entry{}}, 0 // After a repair this runs a second time.
		entries, cursor := tx.Bucket(entryBucket), tx.Bucket(wordBucket).Cursor()
		refused := map[likeness]bool{}
		for key, text := below(cursor, q.Before); key != nil && !page.More; key, text = cursor.Prev() {
			if len(text) < likenessSize || refused[likeness(text)] || !holds(text[likenessSize:], words) {
				continue
			}
			line := entries.Get(key)
			switch entry, ok := parse(line); {
			case !ok: // Verify names it. It must not hide the others.
			case keep != nil && !keep(&entry):
				refused[likeness(text)] = true
			case len(page.Entries) == limit || size > maxPageBytes:
				page.More = true
			default:
				page.Entries, size = append(page.Entries, entry), size+len(line)
			}
		}
		return nil
	})
	return page, err
}

func holds(text []byte, words [][]byte) bool {
	return !slices.ContainsFunc(words, func(word []byte) bool { return !bytes.Contains(text, word) })
}

// below moves to the newest entry with a Seq under before, or to the newest of all for zero.
func below(cursor *bolt.Cursor, before uint64) (key, value []byte) {
	if before == 0 {
		return cursor.Last()
	}
	if key, _ := cursor.Seek(seqKey(before)); key == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}

const likenessSize = 8

// likeness is the same for entries with the same Event, Kind and Asker.
type likeness [likenessSize]byte

// wordsOf returns an entry's likeness and then its folded text, so that a search decodes only what matches.
// Verify compares it with what is stored, so a change here needs a new format.
func wordsOf(e *wire.Entry) []byte {
	who := []string{string(e.Event), string(e.Kind), string(e.Source), e.Program, e.Profile, e.Bot, e.Room, e.Chat}
	sum := wire.Sum(wire.Marshal(who))
	text := fmt.Appendln(nil, strings.Join(who, " "), e.Outcome, e.Risk, e.Text, e.Dir, e.Detail)
	for _, d := range e.Decisions {
		text = fmt.Appendln(text, d.Name, d.Choice)
	}
	return append(sum[:likenessSize], fold(string(text))...)
}

// fold goes through upper case, so that a letter with two lower forms, as Greek sigma has, gets one.
func fold(text string) []byte {
	return []byte(strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text))
}
