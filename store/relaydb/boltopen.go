package relaydb

import (
	"encoding/json"
	"errors"
	"strconv"

	"go.etcd.io/bbolt"

	"assent/store/internal/boltfile"
)

// A file has two buckets: one that says its format, and one of rows.
const (
	aboutBucket = "relay"
	formatKey   = "format"
	rowsBucket  = "rows"
)

func layOut(tx *bbolt.Tx) error {
	about, err := tx.CreateBucket([]byte(aboutBucket))
	if err != nil {
		return err
	}
	_, err = tx.CreateBucket([]byte(rowsBucket))
	return errors.Join(err, about.Put([]byte(formatKey), []byte(strconv.Itoa(format))))
}

// inspect reads every row, and notes when each is due.
func (b *boltFile) inspect(tx *bbolt.Tx) error {
	about, rows := tx.Bucket([]byte(aboutBucket)), tx.Bucket([]byte(rowsBucket))
	if about == nil {
		return boltfile.Damage("it is not a relay's store")
	}
	if err := boltfile.CheckFormat(string(about.Get([]byte(formatKey))), format); err != nil {
		return err
	}
	if rows == nil {
		return boltfile.Damage("its rows are missing")
	}
	return rows.ForEach(b.inspectRow)
}

func (b *boltFile) inspectRow(key, value []byte) error {
	at, err := parseRow(string(key))
	if err != nil {
		return err
	}
	if at.table != holds {
		_, err = decode[json.RawMessage](value)
		return err
	}
	held, _ := decode[Held](value)
	if held == nil {
		return errRecord()
	}
	b.dues[at] = held.Due
	_, err = heldKeys([]row{at}, nil)
	return err
}
