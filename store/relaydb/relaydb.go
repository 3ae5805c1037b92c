// Package relaydb keeps a relay's state: who may connect, where to push, and which requests
// are held for a push or an expiry notice. None of it opens an envelope.
//
// OpenBolt gives the Store of a single node, and OpenRedis one that any number of nodes share.
// Each is a small backend of rows that are swapped atomically, so every rule above it is written once.
// What one release stores opens in every later one: testdata holds a sample of each format.
package relaydb

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"assent/store/internal/boltfile"
	"assent/wire"
)

// format is the version of what is stored.
const format = 1

// Reasons to refuse a store. It is left as it was found.
var (
	ErrLocked  = boltfile.ErrLocked
	ErrNewer   = boltfile.ErrNewer
	ErrDamaged = boltfile.ErrDamaged
)

// table is a kind of record. Its text is part of the format.
type table string

const (
	hosts     table = "host"
	addresses table = "push"
	holds     table = "held"
	presences table = "seat"
	identity  table = "id"
	tokens    table = "token"
	// enrolments has a token's hash in place of the host, and a row for each of that token's hosts.
	enrolments table = "enrolled"
)

// row is where one record lives. Every row of a tenant is under its host, so no read crosses tenants.
type row struct {
	table table
	host  wire.Party
	name  string
}

// change replaces a row's value if it is still old. Nil is no value.
type change struct {
	old, value []byte
	// due, unless zero, is when backend.due starts to return the row.
	due time.Time
	// life, unless zero, is how long the row must last. A backend may then drop it unasked.
	life time.Duration
}

// backend is what bbolt and Redis each provide.
type backend interface {
	get(ctx context.Context, at row) ([]byte, error)
	swap(ctx context.Context, at row, c change) (swapped bool, err error)
	names(ctx context.Context, t table, host wire.Party) ([]string, error)
	owners(ctx context.Context, t table) ([]wire.Party, error)
	alive(ctx context.Context, node wire.ID) (bool, error)
	due(ctx context.Context, now time.Time) ([]row, error)
	sync(ctx context.Context) error
	ping(ctx context.Context) error
	close() error
}

// Store is a relay's state. It is safe for concurrent use.
type Store struct {
	backend backend
	id      wire.ID
}

// newStore reads the relay's id, or gives it one. It closes b if it fails.
func newStore(ctx context.Context, b backend) (*Store, error) {
	s := &Store{backend: b}
	id, err := s.establishID(ctx, wire.NewID())
	s.id = id
	if err != nil {
		return nil, errors.Join(err, b.close())
	}
	return s, nil
}

// establishID stores id unless there is one already, and returns the id that is stored.
func (s *Store) establishID(ctx context.Context, id wire.ID) (current wire.ID, err error) {
	err = update(ctx, s, row{table: identity}, func(stored *wire.ID) *wire.ID {
		current = *cmp.Or(stored, &id)
		return &current
	})
	return current, err
}

// ID names the relay. It is the same on every node, and after a restart.
func (s *Store) ID() wire.ID { return s.id }

// Sync returns once every earlier change would outlive this process. No other method waits for a disk.
func (s *Store) Sync(ctx context.Context) error { return s.backend.sync(ctx) }

// Ping reports why the store cannot be used just now, if it cannot.
func (s *Store) Ping(ctx context.Context) error { return s.backend.ping(ctx) }

// Close writes what is not yet written, and lets go of the file or the connections.
func (s *Store) Close() error { return s.backend.close() }

// timed is a record that falls due or runs out.
type timed interface {
	times() (due time.Time, life time.Duration)
}

// read returns the record at a row, or nil.
func read[T any](ctx context.Context, s *Store, at row) (*T, error) {
	value, err := s.backend.get(ctx, at)
	if err != nil {
		return nil, err
	}
	return decode[T](value)
}

// readAll returns a host's records of one kind.
func readAll[T any](ctx context.Context, s *Store, t table, host wire.Party) ([]T, error) {
	names, err := s.backend.names(ctx, t, host)
	if err != nil {
		return nil, err
	}
	all := make([]T, 0, len(names))
	for _, name := range names {
		record, err := read[T](ctx, s, row{t, host, name})
		if err != nil {
			return nil, err
		}
		if record != nil {
			all = append(all, *record)
		}
	}
	return all, nil
}

// update replaces the record at a row with what edit makes of it. Nil is no record.
// If another writer comes between, edit runs again on that writer's record.
func update[T any](ctx context.Context, s *Store, at row, edit func(*T) *T) error {
	for {
		old, err := s.backend.get(ctx, at)
		if err != nil {
			return err
		}
		record, err := decode[T](old)
		if err != nil {
			return err
		}
		c := change{old: old}
		record = edit(record)
		if record != nil {
			c.value = encode(record)
			if t, ok := any(record).(timed); ok {
				c.due, c.life = t.times()
			}
		}
		// A held request that Redis has expired is still on the due list, and only a swap removes it from there.
		if bytes.Equal(c.old, c.value) && (c.old != nil || at.table != holds) {
			return nil
		}
		if swapped, err := s.backend.swap(ctx, at, c); swapped || err != nil {
			return err
		}
	}
}

// encode returns a record's JSON behind its checksum, since bbolt has none for data.
func encode(record any) []byte {
	text := wire.Marshal(record)
	return append(checksum(text), text...)
}

func checksum(text []byte) []byte { return fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE(text)) }

func decode[T any](value []byte) (record *T, err error) {
	if value == nil {
		return nil, nil
	}
	const sumSize = 8
	if len(value) < sumSize || !bytes.Equal(value[:sumSize], checksum(value[sumSize:])) ||
		json.Unmarshal(value[sumSize:], &record) != nil || record == nil {
		return nil, errRecord()
	}
	return record, nil
}

func errRecord() error { return boltfile.Damage("a record cannot be read") }
