package session

import (
	"reflect"
	"slices"

	"assent/wire"
)

// listBytes bounds the cards in one reply, so that a slow link shows the first cards soon. The list names the other cards by
// id, and the device fetches them next.
const listBytes = 512 << 10

// firstCardsBytes bounds the reply to an early call, so that it fits in what TCP sends before its first acknowledgement.
const firstCardsBytes = 8 << 10

// Rev returns a revision that is higher than every earlier one, also across restarts.
func (d *Desk) Rev() int64 {
	d.rev = max(d.rev+1, d.now().UnixMicro())
	return d.rev
}

// IDs returns the open requests, oldest first.
func (d *Desk) IDs() []wire.ID {
	ids := make([]wire.ID, len(d.open))
	for i, r := range d.open {
		ids[i] = r.ID
	}
	return ids
}

// SetPolicy changes who may see and answer requests, including those that are already open. It sends only the cards that
// change, because there can be a hundred thousand cards in all.
func (d *Desk) SetPolicy(policy Policy) {
	before, newRules := d.policy, !reflect.DeepEqual(d.policy.Rules, policy.Rules)
	d.policy = policy
	for _, r := range d.open {
		counted, old := len(r.approvals), r.ruling
		if r.handed == nil {
			if newRules {
				r.ruling = Decide(r.call(), &policy, d.now())
			}
			r.approvals = slices.DeleteFunc(r.approvals, func(a wire.Decision) bool { return !d.stillCounts(r, a) })
			d.answerIfDecided(r)
		}
		d.showTo(r, func(device *wire.Device) bool {
			was := before.Device(device.ID)
			return was == nil || !r.isFor(was) || was.ClearTitles != device.ClearTitles || was.Runs != device.Runs || was.Role != device.Role ||
				len(r.approvals) != counted ||
				!reflect.DeepEqual(old.card(was, &r.Ask), r.ruling.card(device, &r.Ask))
		})
	}
}

// answerIfDecided gives the source its answer if a new rule denies the request, or if the approvals so far meet a lowered
// quorum. A new rule that allows does not end a request that people are already being asked about.
func (d *Desk) answerIfDecided(r *request) {
	last := len(r.approvals) - 1
	switch {
	case !d.now().Before(r.deadline):
	case r.ruling.Verdict == wire.VerdictDeny && r.ruling.Rule != nil:
		d.answerUnasked(r)
	case r.showsFiles():
		// The files may have changed since they were shown, and they are read again only when a device answers.
	case len(r.approvals) >= r.ruling.Quorum:
		// If the disk is full, the request waits, and any device that approved can do so again.
		_ = d.hand(r, r.approvals[:last], r.approvals[last], &wire.Handover{Choice: wire.ChoiceOnce})
	}
}

func (d *Desk) stillCounts(r *request, approval wire.Decision) bool {
	device := d.policy.Device(approval.ID)
	vote := Vote{Answer: wire.Answer{Digest: r.digest, Choice: approval.Choice}, PasskeyHolds: approval.Passkey}
	return device != nil && r.check(device, vote) == nil
}

// ShowAll sends every card again.
func (d *Desk) ShowAll() {
	for _, r := range d.open {
		d.show(r)
	}
}

func (d *Desk) show(r *request) { d.showTo(r, func(*wire.Device) bool { return true }) }

// showTo sends r to each device that may see it and for which needsUpdate is true. It withdraws r from any device that may no
// longer see it.
func (d *Desk) showTo(r *request, needsUpdate func(*wire.Device) bool) {
	before := r.shown
	r.shown, r.wasShown = nil, r.wasShown || !r.unasked
	for i := range d.policy.Devices {
		device := &d.policy.Devices[i]
		if r.isFor(device) {
			r.shown = append(r.shown, device.ID)
			if needsUpdate(device) {
				card := d.card(r, device)
				d.audience.Show(device.ID, r.ID, r.share.sender, card, d.banner(r, device, card))
			}
		} else if slices.Contains(before, device.ID) {
			result := wire.Result{ID: r.ID, Outcome: wire.Withdrawn, Detail: "no longer for this device"}
			d.audience.End(device.ID, result, d.lastBanner(r, result))
		}
	}
}

func (r *request) isFor(device *wire.Device) bool {
	return (!r.unasked || r.wasShown) && Sees(device.Access, r.Kind, r.Asker)
}

func (d *Desk) card(r *request, device *wire.Device) wire.Card {
	card := r.ruling.card(device, &r.Ask)
	card.Request, card.Rev, card.Handed, card.Progress = r.text, d.Rev(), r.handed != nil, r.progress
	card.Left, card.Total = wire.ToMillis(r.deadline.Sub(d.now())), wire.ToMillis(r.deadline.Sub(r.began))
	card.Stoppable = r.stoppable && slices.Contains(card.Choices, wire.ChoiceDeny)
	if c := r.context; SeesRuns(device.Access, r.Asker) && (c.Said != "" || c.Words != "" || len(c.Steps) > 0) {
		card.Context = &c
	}
	for _, approval := range r.approvals {
		card.Approvals = append(card.Approvals, approval.Voter)
	}
	return card
}

// FirstCards returns the oldest cards that device may see, as many as fit in a small reply. The requests of a burst
// come last, so that they cannot keep another sender's request off the first screen.
func (d *Desk) FirstCards(device *wire.Device) (cards []wire.Card) {
	perSender := map[share]int{}
	for _, r := range d.open {
		perSender[r.share]++
	}
	var others, inBursts []*request
	for _, r := range d.open {
		if perSender[r.share] > wire.BurstFrom {
			inBursts = append(inBursts, r)
		} else {
			others = append(others, r)
		}
	}
	size := 0
	for _, r := range slices.Concat(others, inBursts) {
		if !r.isFor(device) {
			continue
		}
		card := d.card(r, device)
		if size+card.Size() > firstCardsBytes {
			card.Context = nil // The list brings the context a moment later.
		}
		size += card.Size()
		if size > firstCardsBytes {
			break
		}
		cards = append(cards, card)
	}
	return cards
}

// List returns those cards in ids that device may see, and the outcome of each request in known that has ended.
func (d *Desk) List(device *wire.Device, ids, known []wire.ID) *wire.List {
	list := &wire.List{Host: d.host, You: Public(*device), Cards: []wire.Card{}, Missed: d.missed.shownTo(device, d.now())}
	size := 0
	for _, id := range ids[:min(len(ids), wire.MaxOpen)] {
		r := d.byID[id]
		if r == nil || !r.isFor(device) {
			continue
		}
		card := d.card(r, device)
		if size+card.Size() > listBytes {
			list.Rest = append(list.Rest, id)
			continue
		}
		list.Cards, size = append(list.Cards, card), size+card.Size()
	}
	// A card that is larger than listBytes is sent alone, after all the smaller cards.
	if len(list.Cards) == 0 && len(list.Rest) > 0 {
		list.Cards, list.Rest = append(list.Cards, d.card(d.byID[list.Rest[0]], device)), list.Rest[1:]
	}
	for _, id := range known[:min(len(known), wire.MaxOpen)] {
		if d.byID[id] != nil {
			continue
		}
		if result, found := d.resultFor(device, id); found {
			list.Results = append(list.Results, result)
		}
	}
	list.Rev = d.Rev()
	return list
}
