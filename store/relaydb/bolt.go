package relaydb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.etcd.io/bbolt"

	"assent/store/internal/boltfile"
	"assent/wire"
)

// rewriteAfter is the pause after a write that failed, as on a full disk.
const rewriteAfter = time.Second

// boltFile is the backend of a single node. Reads see a change at once, and it is written in the background, many
// changes to a commit. A crash loses the last few milliseconds, unless their writer has waited with sync.
type boltFile struct {
	db      *bbolt.DB
	wake    chan struct{}
	closing chan struct{}
	closed  chan struct{}
	once    sync.Once

	mu sync.Mutex
	// unwritten is what the file does not have yet. A nil value is a deletion.
	unwritten map[row][]byte
	dues      map[row]time.Time
	fault     error
	// syncs wait for the next commit.
	syncs []chan<- error
}

// OpenBolt opens the store in the file at path, or makes one. It refuses a file that is in use,
// newer or damaged, and leaves it untouched.
func OpenBolt(path string) (*Store, error) {
	b := &boltFile{
		wake: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
		unwritten: map[row][]byte{}, dues: map[row]time.Time{},
	}
	var err error
	if b.db, err = boltfile.Open(path, layOut, b.inspect); err != nil {
		return nil, fmt.Errorf("cannot open the relay's store %s: %w", path, err)
	}
	go b.writeBehind()
	return newStore(context.Background(), b)
}

func (b *boltFile) get(_ context.Context, at row) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current(at)
}

func (b *boltFile) current(at row) ([]byte, error) {
	value, found := b.unwritten[at]
	if found {
		return value, nil
	}
	err := b.db.View(func(tx *bbolt.Tx) error {
		value = bytes.Clone(tx.Bucket([]byte(rowsBucket)).Get([]byte(at.String())))
		return nil
	})
	return value, err
}

func (b *boltFile) swap(_ context.Context, at row, c change) (bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if value, err := b.current(at); err != nil || !bytes.Equal(value, c.old) {
		return false, err
	}
	if c.old == nil && c.value == nil {
		return true, nil
	}
	b.unwritten[at] = c.value
	if c.due.IsZero() {
		delete(b.dues, at)
	} else {
		b.dues[at] = c.due
	}
	b.nudge()
	return true, nil
}

func (b *boltFile) nudge() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *boltFile) sync(ctx context.Context) error {
	committed := make(chan error, 1)
	b.mu.Lock()
	b.syncs = append(b.syncs, committed)
	b.mu.Unlock()
	b.nudge()
	select {
	case err := <-committed:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *boltFile) names(_ context.Context, t table, host wire.Party) ([]string, error) {
	return b.below(row{table: t, host: host}.String(), func(at row) bool { return at.host == host && at.table == t })
}

func (b *boltFile) owners(_ context.Context, t table) ([]wire.Party, error) {
	rows, err := b.below(string(t)+"/", func(at row) bool { return at.table == t })
	return parseOwners(rows), err
}

func (*boltFile) alive(context.Context, wire.ID) (bool, error) { return false, nil }

// below returns the rest of the name of each row that starts with prefix. The function has makes the same
// test for a row that is not yet written, without building its name.
func (b *boltFile) below(prefix string, has func(row) bool) ([]string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := map[string]bool{}
	err := b.db.View(func(tx *bbolt.Tx) error {
		cursor := tx.Bucket([]byte(rowsBucket)).Cursor()
		for key, _ := cursor.Seek([]byte(prefix)); bytes.HasPrefix(key, []byte(prefix)); key, _ = cursor.Next() {
			found[string(key[len(prefix):])] = true
		}
		return nil
	})
	for at, value := range b.unwritten {
		if has(at) {
			found[strings.TrimPrefix(at.String(), prefix)] = value != nil
		}
	}
	maps.DeleteFunc(found, func(_ string, there bool) bool { return !there })
	return slices.Collect(maps.Keys(found)), err
}

func (b *boltFile) due(_ context.Context, now time.Time) (rows []row, _ error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for at, due := range b.dues {
		if !due.After(now) {
			rows = append(rows, at)
		}
	}
	return rows, nil
}

func (b *boltFile) ping(context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.fault
}

func (b *boltFile) close() (err error) {
	b.once.Do(func() {
		close(b.closing)
		<-b.closed
		err = errors.Join(b.write(), b.db.Close())
	})
	return err
}

func (b *boltFile) writeBehind() {
	defer close(b.closed)
	for {
		wake, again := b.wake, (<-chan time.Time)(nil)
		if b.write() != nil {
			wake, again = nil, time.After(rewriteAfter)
		}
		select {
		case <-b.closing:
			return
		case <-wake:
		case <-again:
		}
	}
}

// write commits what is unwritten. After a failure it all stays in memory for the next try.
func (b *boltFile) write() (err error) {
	b.mu.Lock()
	batch, syncs := maps.Clone(b.unwritten), b.syncs
	b.syncs = nil
	b.mu.Unlock()
	if len(batch) > 0 {
		err = b.commit(batch)
	}
	for _, committed := range syncs {
		committed <- err
	}
	return err
}

func (b *boltFile) commit(batch map[row][]byte) error {
	err := b.db.Update(func(tx *bbolt.Tx) error { return putRows(tx.Bucket([]byte(rowsBucket)), batch) })
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.fault = fmt.Errorf("the relay's store cannot be written: %w", err)
		b.dropNeedlessDeletions()
		return b.fault
	}
	// A new map, since a map that was once large stays slow to walk.
	later := map[row][]byte{}
	for at, value := range b.unwritten {
		if written, found := batch[at]; !found || !bytes.Equal(written, value) {
			later[at] = value
		}
	}
	b.unwritten, b.fault = later, nil
	return nil
}

// dropNeedlessDeletions forgets the deletions of rows that never reached the file. Otherwise each request would cost
// memory for as long as the disk is full. It needs the lock, and no commit under way.
func (b *boltFile) dropNeedlessDeletions() {
	_ = b.db.View(func(tx *bbolt.Tx) error {
		rows := tx.Bucket([]byte(rowsBucket))
		maps.DeleteFunc(b.unwritten, func(at row, value []byte) bool { return value == nil && rows.Get([]byte(at.String())) == nil })
		return nil
	})
}

func putRows(bucket *bbolt.Bucket, batch map[row][]byte) (err error) {
	for at, value := range batch {
		if value == nil {
			err = bucket.Delete([]byte(at.String()))
		} else {
			err = bucket.Put([]byte(at.String()), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
