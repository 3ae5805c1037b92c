package session

import (
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// missedText is how many bytes of a missed request's text a list repeats. The record has the rest.
const missedText = 200

// missedRequests holds the latest requests that expired or were never confirmed, oldest first.
type missedRequests []missedRequest

type missedRequest struct {
	wire.Missed
	// source is set for as long as the source can be told to ask again.
	source Source
}

// add keeps a request if its entry says that it was missed.
func (all *missedRequests) add(entry *wire.Entry, source Source) {
	if entry.Outcome != wire.Expired && entry.Outcome != wire.Unconfirmed {
		return
	}
	missed := wire.Missed{
		ID: entry.ID, At: entry.At, Kind: entry.Kind, Asker: entry.Asker, Outcome: entry.Outcome,
		Text: strings.Clone(wire.Shorten(entry.Text, missedText)),
	}
	*all = append(*all, missedRequest{missed, source})
	if len(*all) <= wire.MaxMissed {
		return
	}
	// The sender with the most missed requests loses its oldest, so that a flood hides no other sender's requests.
	counts, most := map[share]int{}, 0
	for _, m := range *all {
		counts[shareOf(m.Asker)]++
		most = max(most, counts[shareOf(m.Asker)])
	}
	oldest := slices.IndexFunc(*all, func(m missedRequest) bool { return counts[shareOf(m.Asker)] == most })
	*all = slices.Delete(*all, oldest, oldest+1)
}

// shownTo returns the recent requests that a device could have seen, newest first.
func (all *missedRequests) shownTo(device *wire.Device, now time.Time) (shown []wire.Missed) {
	for _, m := range slices.Backward(*all) {
		if now.Sub(m.At) < wire.MissedLife && !m.At.Before(device.Paired) && Sees(device.Access, m.Kind, m.Asker) {
			m.Again = m.repeatableBy(device)
			shown = append(shown, m.Missed)
		}
	}
	return shown
}

func (m missedRequest) repeatableBy(device *wire.Device) bool {
	return m.source != nil && decides(device, &wire.Ask{Kind: m.Kind, Asker: m.Asker})
}

// RecallMissed takes the record's latest entries for requests, newest first, so that a restart hides nothing that was missed.
func (d *Desk) RecallMissed(entries []wire.Entry) {
	for _, entry := range slices.Backward(entries) {
		d.missed.add(&entry, nil)
	}
}

// Again tells the source of an expired request to ask anew. That works once, and the request then no longer counts as missed.
func (d *Desk) Again(device *wire.Device, id wire.ID) error {
	at := slices.IndexFunc(d.missed, func(m missedRequest) bool { return m.ID == id && m.repeatableBy(device) })
	if at < 0 {
		return wire.Errorf(wire.CodeGone, "this can no longer be asked again from here: tell the bot to retry")
	}
	d.missed[at].source.Tell(wire.HostLine{Again: true})
	d.missed = slices.Delete(d.missed, at, at+1)
	return nil
}

// ForgetSources notes that some sources have gone, and can no longer be told to ask again.
func (d *Desk) ForgetSources(gone func(Source) bool) {
	for i, m := range d.missed {
		if m.source != nil && gone(m.source) {
			d.missed[i].source = nil
		}
	}
}
