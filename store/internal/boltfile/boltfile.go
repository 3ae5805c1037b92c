// Package boltfile opens a bbolt file that may be in use, newer, read-only or damaged, and leaves such a file as it was.
package boltfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// File is an open bbolt file. No other process writes to it.
type File struct {
	*bolt.DB
	// Raw reads the file's bytes. Close closes it.
	Raw *os.File
	// Unwritable is why the file was opened only for reading: a permission, or a read-only disk.
	Unwritable error
	// Flaw is damage that showed while the file was opened. Parts of it may still be readable.
	Flaw error

	// removeOnClose marks a temporary file that could not be removed while it was open.
	removeOnClose bool
}

// Close unlocks and closes the file.
func (f *File) Close() error {
	err := f.DB.Close()
	if f.removeOnClose {
		_ = os.Remove(f.Raw.Name())
	}
	return err
}

// Open opens a file that must be writable and sound. It calls layOut to fill a new one, and inspect to judge it.
func Open(path string, layOut, inspect func(*bolt.Tx) error) (*bolt.DB, error) {
	f, err := Attach(path, layOut)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(f.Flaw, f.Unwritable)
	for _, check := range []func(*bolt.Tx) error{inspect, CheckPages} {
		if err == nil {
			err = CatchDamage(func() error { return f.View(check) })
		}
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f.DB, nil
}

// Attach opens as much of the file at path as it can, or makes a new one with layOut. The caller
// runs CheckPages before it writes.
func Attach(path string, layOut func(*bolt.Tx) error) (*File, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		if err := create(path, layOut); err != nil {
			return nil, err
		}
	case err == nil && info.Size() == 0:
		return nil, Damage("it is empty") // bbolt would take it for a new file.
	}
	return attachExisting(path)
}

func attachExisting(path string) (*File, error) {
	f, first := lock(path, false)
	err := first
	switch {
	case errors.Is(first, fs.ErrPermission) || errors.Is(first, syscall.EROFS):
		f, err = lock(path, true)
		if err == nil {
			f.Unwritable = first
		}
	case errors.Is(first, ErrDamaged):
		// Only a writer reads the list of free pages, so the damage may be in that list alone.
		f, err = lock(path, true)
		if err == nil {
			f.Flaw = first
		}
	}
	if err != nil {
		return nil, err
	}
	if err := f.checkIdentity(path); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// checkIdentity makes sure that path still leads to this file, which another process may have replaced
// before it gave up the lock. It also notes a file that is cut short.
func (f *File) checkIdentity(path string) error {
	if f.Flaw != nil && lockAlone(f.Raw) != nil {
		return ErrLocked
	}
	opened, err := f.Raw.Stat()
	if err != nil {
		return err
	}
	if current, err := os.Stat(path); err != nil || !os.SameFile(opened, current) {
		return ErrLocked
	}
	return f.View(func(tx *bolt.Tx) error {
		if opened.Size() < tx.Size() {
			f.Flaw = Damage(fmt.Sprintf("it has %d bytes of %d", opened.Size(), tx.Size()))
		}
		return nil
	})
}

// create gives a new file its name only once it is whole, so that a crash or a full disk leaves
// nothing that would count as damaged.
func create(path string, layOut func(*bolt.Tx) error) error {
	f, err := Temp(filepath.Dir(path), filepath.Base(path), layOut)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := os.Link(f.Raw.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil // Another process has just made it.
}

// Temp makes a file in dir, under a new name that starts with name, and fills it with layOut.
func Temp(dir, name string, layOut func(*bolt.Tx) error) (*File, error) {
	empty, err := os.CreateTemp(dir, name+".new-*")
	if err != nil {
		return nil, err
	}
	_ = empty.Close()
	f, err := lock(empty.Name(), false)
	if err != nil {
		return nil, errors.Join(err, os.Remove(empty.Name()))
	}
	if err := f.Update(layOut); err != nil {
		f.Discard()
		return nil, err
	}
	return f, nil
}

// Discard closes and removes a file that Temp made.
func (f *File) Discard() {
	_ = f.Close()
	_ = os.Remove(f.Raw.Name())
}

// lock locks and maps the file.
func lock(path string, readOnly bool) (*File, error) {
	f := &File{}
	options := &bolt.Options{
		Timeout:      time.Nanosecond, // Zero waits for the lock for ever.
		FreelistType: bolt.FreelistMapType,
		ReadOnly:     readOnly,
		OpenFile: func(name string, flag int, mode fs.FileMode) (_ *os.File, err error) {
			f.Raw, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
			return f.Raw, err
		},
	}
	err := CatchDamage(func() (err error) {
		f.DB, err = bolt.Open(path, 0o600, options)
		return err
	})
	_, system := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || system:
		return f, err
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrLocked
	case errors.Is(err, ErrDamaged):
		release(f.Raw) // bbolt does not after a panic.
		return nil, err
	}
	return nil, Damage(err)
}
