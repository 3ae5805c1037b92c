// Package boltfile opens a bbolt file that may be in use, newer or damaged, and leaves such a file as it was.
package boltfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Reasons that a store is refused.
var (
	ErrLocked  = errors.New("another Assent process has it open")
	ErrNewer   = errors.New("a newer Assent wrote it")
	ErrDamaged = errors.New("it is damaged")
)

// Open opens the file at path. It calls layOut to fill a new one, and inspect to judge any other
// before the first write to it.
func Open(path string, layOut, inspect func(*bolt.Tx) error) (*bolt.DB, error) {
	return OpenUnchecked(path, layOut, func(tx *bolt.Tx) error {
		if err := inspect(tx); err != nil {
			return err
		}
		return CheckPages(tx)
	})
}

// OpenUnchecked is Open without CheckPages, which reads the whole file. The caller owes that before it writes.
func OpenUnchecked(path string, layOut, inspect func(*bolt.Tx) error) (*bolt.DB, error) {
	_, absent := os.Lstat(path)
	db, err := attach(path)
	if err != nil {
		if errors.Is(absent, fs.ErrNotExist) && !errors.Is(err, ErrLocked) {
			// A full disk leaves half a file, which would count as damaged from then on.
			_ = os.Remove(path)
		}
		return nil, err
	}
	if err := Guard(func() error { return prepare(db, layOut, inspect) }); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// attach locks and maps the file. It writes only to an empty one.
func attach(path string) (db *bolt.DB, err error) {
	var file *os.File
	options := &bolt.Options{
		Timeout:      time.Nanosecond, // Zero waits for the lock for ever.
		FreelistType: bolt.FreelistMapType,
		OpenFile: func(name string, flag int, mode fs.FileMode) (_ *os.File, err error) {
			file, err = os.OpenFile(name, flag, mode)
			return file, err
		},
	}
	err = Guard(func() (err error) {
		db, err = bolt.Open(path, 0o600, options)
		return err
	})
	_, system := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || system:
		return db, err
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrLocked
	case errors.Is(err, ErrDamaged):
		release(file) // bbolt does not after a panic.
		return nil, err
	}
	return nil, Damage(err)
}

func prepare(db *bolt.DB, layOut, inspect func(*bolt.Tx) error) error {
	info, err := os.Stat(db.Path())
	if err != nil {
		return err
	}
	fresh := false
	err = db.View(func(tx *bolt.Tx) error {
		if info.Size() < tx.Size() {
			return Damage(fmt.Sprintf("it has %d bytes of %d", info.Size(), tx.Size()))
		}
		first, _ := tx.Cursor().First()
		if fresh = first == nil; fresh {
			return nil
		}
		return inspect(tx)
	})
	if err == nil && fresh {
		return db.Update(layOut)
	}
	return err
}

// CheckPages has bbolt check its own structure. That runs where Guard cannot catch a memory fault,
// so a cursor meets every page first.
func CheckPages(tx *bolt.Tx) (err error) {
	_ = tx.ForEach(func(_ []byte, bucket *bolt.Bucket) error {
		return bucket.ForEach(func(_, _ []byte) error { return nil })
	})
	for fault := range tx.Check() {
		err = cmp.Or(err, Damage(fault))
	}
	return err
}

// CheckFormat judges the version that a store says it has, in decimal, against the latest that this build reads.
func CheckFormat(text string, latest int) error {
	switch found, _ := strconv.Atoi(text); {
	case found > latest:
		return fmt.Errorf("%w, in format %d, and this one reads up to %d: upgrade Assent", ErrNewer, found, latest)
	case found < 1:
		return Damage("it names no format")
	}
	return nil
}

// Guard turns what bbolt does with a damaged page, a panic or a memory fault, into an error.
func Guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = Damage(cause)
		}
	}()
	return use()
}

// Damage returns ErrDamaged with its cause and the remedy.
func Damage(cause any) error {
	return fmt.Errorf("%w (%v): restore it from a backup, or move it aside to start afresh", ErrDamaged, cause)
}
