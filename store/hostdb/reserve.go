package hostdb

import (
	"crypto/rand"
	"os"
)

// reserveSize is room for about 500 entries, and for the pages that bbolt rewrites with them.
const reserveSize = 1 << 20

func (db *DB) reservePath() string { return db.path + ".reserve" }

// Reserve sets some disk space aside, for FreeReserve to give back. On a full disk it does nothing.
func (db *DB) Reserve() {
	if info, err := os.Stat(db.reservePath()); err == nil && info.Size() == reserveSize {
		return
	}
	filler := make([]byte, reserveSize)
	rand.Read(filler) // A file system may store zeros in no room at all.
	if os.WriteFile(db.reservePath(), filler, 0o600) != nil {
		db.FreeReserve()
	}
}

// FreeReserve gives that room back, so that a host which stops on a full disk can write what it still holds.
func (db *DB) FreeReserve() { _ = os.Remove(db.reservePath()) }
