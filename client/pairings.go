package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"assent/internal/atomicfile"
	"assent/pairing"
	"assent/wire"
)

// format is the version of the file that Save writes.
const format = 1

// Pairing is what a device keeps for one host.
type Pairing struct {
	// Secret is the device's private keys, which are fresh for each host.
	Secret wire.Bytes `json:"secret"`
	Host   wire.Party `json:"host"`
	Relay  string     `json:"relay"`
	// Paired is false until the host admits the device. The keys are saved before that, so that the device can try again.
	Paired   bool   `json:"paired"`
	HostName string `json:"host_name,omitempty"`
	Name     string `json:"name,omitempty"`
	// NoticeRev is the revision of the last notice, so that an older notice cannot be replayed.
	NoticeRev int64 `json:"notice_rev,omitempty"`
}

// NewPairing makes keys for the host of an invitation.
func NewPairing(v pairing.Invitation) Pairing {
	return Pairing{Secret: pairing.NewIdentity().Secret(), Host: v.Host, Relay: v.Relay}
}

// Pairings is the file of a device in a terminal.
type Pairings struct {
	Format int       `json:"format"`
	Hosts  []Pairing `json:"hosts"`
	// Push is the private half of its Web Push subscription, if it has made one.
	Push *PushKeys `json:"push,omitempty"`
}

// Load reads a device's file. A missing one is empty.
func Load(path string) (*Pairings, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Pairings{Format: format}, nil
	} else if err != nil {
		return nil, err
	}
	var file Pairings
	err = json.Unmarshal(text, &file)
	switch {
	case file.Format > format:
		return nil, fmt.Errorf("%s was written by a newer Assent (format %d): upgrade this one", path, file.Format)
	case err != nil || file.Format < 1:
		return nil, fmt.Errorf("%s is damaged: move it away and pair again", path)
	}
	return &file, nil
}

// Save replaces the file in one step.
func (f *Pairings) Save(path string) error {
	return atomicfile.Write(path, append(wire.Marshal(f), '\n'), 0o600)
}

// For returns a pairing for an invitation's host, at the invitation's relay. It reuses the keys of an existing pairing with
// that host.
func (f *Pairings) For(v pairing.Invitation) Pairing {
	p := NewPairing(v)
	for _, old := range f.Hosts {
		if old.Host == v.Host {
			p.Secret = old.Secret
		}
	}
	return p
}

// Keep adds p, or replaces the earlier pairing with the same host. A pairing that is not yet admitted never replaces an
// admitted one.
func (f *Pairings) Keep(p Pairing) {
	for i, old := range f.Hosts {
		if old.Host == p.Host {
			if p.Paired || !old.Paired {
				f.Hosts[i] = p
			}
			return
		}
	}
	f.Hosts = append(f.Hosts, p)
}

// Forget drops the pairing with a host.
func (f *Pairings) Forget(host wire.Party) {
	f.Hosts = slices.DeleteFunc(f.Hosts, func(p Pairing) bool { return p.Host == host })
}

func edit(path string, change func(*Pairings)) error {
	file, err := Load(path)
	if err != nil {
		return err
	}
	change(file)
	return file.Save(path)
}
