package hostdb

import (
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"assent/wire"
)

// maxNews bounds the announcements that wait for the host. The record has them all.
const maxNews = 20

// announce records a repair or a restore. It also stores text, after the earlier news, until the devices have been told.
func (db *DB) announce(tx *bolt.Tx, earlier []string, text string) error {
	earlier = earlier[max(len(earlier)-maxNews+1, 0):]
	if err := putSummed(tx, newsKey, append(earlier, text)); err != nil {
		return err
	}
	return db.extend(tx, &wire.Entry{At: time.Now(), Event: wire.EventChange, Text: text})
}

func readNews(tx *bolt.Tx) (news []string) {
	_ = getSummed(tx, newsKey, &news) // Most files have none.
	return news
}

// News returns the repairs and restores that devices have not been told of, oldest first.
func (db *DB) News() (news []string) {
	_ = db.view(func(tx *bolt.Tx) error {
		news = readNews(tx)
		return nil
	})
	return news
}

// Told removes these sentences from News, once the devices have been told.
func (db *DB) Told(told []string) error {
	return db.update(func(tx *bolt.Tx) error {
		return putSummed(tx, newsKey, slices.DeleteFunc(readNews(tx), func(text string) bool { return slices.Contains(told, text) }))
	})
}

// SaveRestored replaces the state of a file that comes from a backup, records that with text, and adds text to News.
func (db *DB) SaveRestored(state State, text string) error {
	return db.update(func(tx *bolt.Tx) error {
		if err := putState(tx, state); err != nil {
			return err
		}
		return db.announce(tx, nil, text)
	})
}
