package host

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"assent/check"
	"assent/internal/home"
	"assent/wire"
)

// policyCopy maintains the copy of the rules on disk, which sources use for checks while the host is stopped. It has its own
// lock, so that comparing it with the file does not hold the host's lock.
type policyCopy struct {
	dir home.Dir

	mu   sync.Mutex
	want check.Copy
	// stale says that the file is known to be behind, because the last write failed.
	stale bool
}

func sameRules(a, b check.Copy) bool {
	return bytes.Equal(wire.Marshal(a.Rules), wire.Marshal(b.Rules))
}

// load notes what the file should hold. It keeps the file's Model flag, because only a host that starts knows whether it has a
// model.
func (p *policyCopy) load(rules wire.Rules) {
	found, _ := check.ReadCopy(p.dir) // A host that starts finds the fault again, and announces it.
	p.want = check.NewCopy(rules, found.Model)
}

// setModel says whether the host has a model of its own.
func (p *policyCopy) setModel(model bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.want.Model = model
}

// follow writes the copy if the rules that it holds have changed.
func (p *policyCopy) follow(rules wire.Rules) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if next := check.NewCopy(rules, p.want.Model); !sameRules(next, p.want) {
		p.want = next
		p.stale = p.want.Write(p.dir) != nil
	}
}

// repair rewrites the file if it differs from what it should hold. tampered says how someone else changed the file, and fault
// says why it cannot be written.
func (p *policyCopy) repair() (tampered, fault error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	found, tampered := check.ReadCopy(p.dir)
	if tampered == nil && !sameRules(found, p.want) {
		tampered = check.ErrCopyAltered
	}
	if tampered == nil && found.Model == p.want.Model {
		return nil, nil
	}
	if p.stale {
		tampered = nil
	}
	err := p.want.Write(p.dir)
	p.stale = err != nil
	if err != nil {
		fault = fmt.Errorf("the copy of the rules cannot be written, so changes to them will not hold while the host is stopped: %w", err)
	}
	return tampered, fault
}

// copyAnnouncement tells devices that someone altered or deleted the copy.
func copyAnnouncement(tampered error) announcement {
	what := "altered"
	if errors.Is(tampered, check.ErrCopyMissing) {
		what = "missing"
	}
	return announcement{text: "The copy of your rules that applies while the host is stopped was " + what + ". The host has put it back"}
}
