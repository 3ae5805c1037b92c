package hostdb

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"assent/store/internal/boltfile"
	"assent/wire"
)

// State is all that a host keeps besides its record.
type State struct {
	// Identity is the host's private keys.
	Identity wire.Bytes    `json:"identity,omitempty"`
	Devices  []wire.Device `json:"devices,omitempty"`
	Rules    wire.Rules    `json:"rules"`
	Grants   []wire.Grant  `json:"grants,omitempty"`
	// Relay is the address that devices know, and Token what enrols the host there.
	Relay  string        `json:"relay,omitempty"`
	Token  string        `json:"token,omitempty"`
	Former []FormerRelay `json:"former,omitempty"`
	// PushAddresses are copies of those at the relay, in case the relay loses them.
	PushAddresses []wire.PushAddress `json:"push_addresses,omitempty"`
	// Bots are the bots that have asked, other than those in Profiles.
	Bots []wire.Bot `json:"bots,omitempty"`
	// Profiles are the agents' settings as devices last heard of them, with their allowlists masked.
	Profiles []wire.Profile `json:"profiles,omitempty"`
	// Modes is what 0.1.1 stored in place of Profiles: the mode of each profile by its name.
	Modes map[string]wire.Mode `json:"modes,omitempty"`
	// PolicyCopied says that the copy of the rules has been written to this state folder. If the copy is then missing, devices are told.
	PolicyCopied bool `json:"policy_copied,omitempty"`
}

// FormerRelay is a relay that the host has left, and the devices that have yet to learn of it.
type FormerRelay struct {
	Address string       `json:"address"`
	Token   string       `json:"token,omitempty"`
	Unmoved []wire.Party `json:"unmoved,omitempty"`
	// Left is when the host moved away. It is zero in a file of 0.1.1.
	Left time.Time `json:"left,omitzero"`
}

// Load returns the state, which is zero in a new file.
func (db *DB) Load() (state State, err error) {
	err = db.read(func(tx *bolt.Tx) error { return getSummed(tx, stateKey, &state) })
	return state, err
}

// Save replaces the state, and in the same step appends entry as Append does, unless it is nil.
func (db *DB) Save(state State, entry *wire.Entry) error {
	return db.update(func(tx *bolt.Tx) error {
		if err := putState(tx, state); err != nil || entry == nil {
			return err
		}
		return db.extend(tx, entry)
	})
}

// putState stores the state, and marks the file with the oldest format that can hold it. Release 0.1.1 would
// drop the owners' rules at its next write, so a file that has any is marked as format 2, which 0.1.1 refuses.
func putState(tx *bolt.Tx, state State) error {
	version := "1"
	if len(state.Rules.List) > 0 {
		version = "2"
	}
	return errors.Join(tx.Bucket(metaBucket).Put(formatKey, []byte(version)), putSummed(tx, stateKey, state))
}

// putSummed stores value in JSON behind its hash. bbolt has no checksum for data, and one
// flipped bit must not turn a rule off.
func putSummed(tx *bolt.Tx, key []byte, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	sum := wire.Sum(text)
	return tx.Bucket(metaBucket).Put(key, append(sum[:], text...))
}

func getSummed(tx *bolt.Tx, key []byte, value any) error {
	const size = len(wire.Hash{})
	stored := tx.Bucket(metaBucket).Get(key)
	if len(stored) < size || wire.Hash(stored) != wire.Sum(stored[size:]) || json.Unmarshal(stored[size:], value) != nil {
		return boltfile.Damage(fmt.Sprintf("its %s does not match its checksum", key))
	}
	return nil
}
