package boltfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"runtime"
	"runtime/debug"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// Reasons that a store is refused.
var (
	ErrLocked  = errors.New("another Assent process has it open")
	ErrNewer   = errors.New("a newer Assent wrote it")
	ErrDamaged = errors.New("it is damaged")
)

// Damage returns ErrDamaged with its cause and the remedy.
func Damage(cause any) error {
	return fmt.Errorf("%w (%v): restore it from a backup, or move it aside to start afresh", ErrDamaged, cause)
}

// CatchDamage turns what bbolt does with a damaged page, a panic or a memory fault, into an error.
func CatchDamage(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = Damage(cause)
		}
	}()
	return use()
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

// CheckPages has bbolt check its own structure. That check runs where CatchDamage cannot catch a memory
// fault, so every page and key is read here first.
func CheckPages(tx *bolt.Tx) (err error) {
	var key []byte
	_ = tx.ForEach(func(_ []byte, bucket *bolt.Bucket) error {
		return bucket.ForEach(func(stored, _ []byte) error {
			key = append(key[:0], stored...)
			return nil
		})
	})
	runtime.KeepAlive(key)
	for fault := range tx.Check() {
		err = cmp.Or(err, Damage(fault))
	}
	return err
}

// HeadersWhole reports whether both of the file's header pages match their checksums. With one of
// them damaged, bbolt silently uses the other, which may be from before the last write.
func (f *File) HeadersWhole() bool {
	const pageHeader, summed = 16, 56
	header := make([]byte, summed+8)
	for page := range 2 {
		_, err := f.Raw.ReadAt(header, int64(page*f.Info().PageSize+pageHeader))
		sum := fnv.New64a()
		_, _ = sum.Write(header[:summed])
		if err != nil || sum.Sum64() != binary.NativeEndian.Uint64(header[summed:]) {
			return false
		}
	}
	return true
}
