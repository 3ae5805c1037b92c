package host

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"assent/internal/home"
	"assent/internal/must"
	"assent/link"
	"assent/pairing"
	"assent/session"
	"assent/wire"
)

func opened(t testing.TB) *Host {
	h, err := Open(Options{Home: home.Dir(t.TempDir())})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	h.link.routes.App = "https://example.org/"
	return h
}

func TestAnInvitationWorksForTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := opened(t)
		joinAfter := func(wait time.Duration) error {
			invited, _ := h.invitations.invite(wire.Access{Role: wire.Owner})
			v, _ := pairing.ParseInvitation(invited.URL)
			time.Sleep(wait)
			return h.invitations.join(&pairing.NewIdentity().Peer, wire.NewID(), wire.Join{Secret: v.Secret})
		}
		if err := joinAfter(wire.InvitationLife + time.Second); err == nil || !strings.Contains(err.Error(), "ten minutes") {
			t.Errorf("too late: got %v", err)
		}
		if err := joinAfter(wire.InvitationLife - time.Second); err != nil || len(h.policy.Devices) != 1 {
			t.Errorf("in time: got %v", err)
		}
	})
}

// Whatever a source writes, nothing is approved and the host goes on.
func FuzzSourceLines(f *testing.F) {
	f.Add([]byte(`{"hello":{"version":1,"source":"x"}}` + "\r\n\n" + `{"ref":"a","ask":{"kind":"approval","text":"ls"},"left":5}` + "\n" + `{"ref":"a","close":{"taken":true}}`))
	h := opened(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		s, lines := newSource(), bufio.NewReader(bytes.NewReader(text))
		for line, _, err := readLine(lines, func() {}); !errors.Is(err, io.EOF); line, _, err = readLine(lines, func() {}) {
			if err == nil && line.Review == nil {
				_ = h.socket.takeLine(context.Background(), s, line)
			}
		}
		h.do(func() { h.socket.forget(s) })
		s.queue.add(message{})
		_ = s.queue.drain(context.Background(), func(lines []*message) error {
			if line := lines[0].text; bytes.Contains(line, []byte(`"answer":{`)) {
				t.Errorf("the host answered: %s", line)
			}
			return nil
		})
	})
}

// Whatever a paired viewer seals, the host goes on, and the viewer stays one.
func FuzzDeviceMessages(f *testing.F) {
	f.Add(byte(wire.TypeCall), []byte(`{"list":{"known":[]},"history":{"search":"a"}}`))
	f.Add(byte(wire.TypeCall), []byte(`{"change":{"token":"00000000000000000000000000000000","edit":"{\"rules\":{\"askpass\":true}}"}}`))
	f.Add(byte(wire.TypeCall), []byte(`{"first_cards":true}`))
	f.Add(byte(wire.TypeRequests), []byte(`[{"request":"{}"}]`))
	f.Add(byte(wire.TypeOutcomes), []byte(`[{"outcome":"approved"}]`))
	f.Add(byte(wire.TypeAnswer), []byte(`{"choice":"once","passkey":{}}`))
	h, owner, viewer := opened(f), pairing.NewIdentity(), pairing.NewIdentity()
	policy := h.policy
	policy.Devices = []wire.Device{{ID: owner.ID, Keys: owner.Keys, Access: wire.Access{Role: wire.Owner}}, {ID: viewer.ID, Keys: viewer.Keys, Access: wire.Access{Role: wire.Viewer}}}
	u := &uplink{target: h.link.target("", "")}
	f.Fuzz(func(t *testing.T, kind byte, body []byte) {
		if !json.Valid(body) || h.settings.applyPolicy(policy, announcement{}) != nil {
			return
		}
		h.peers[viewer.ID].token = wire.ID{}
		e := viewer.Seal(wire.Type(kind), &u.target.Identity.Peer, wire.NewID(), json.RawMessage(body))
		e.Extra = viewer.Keys
		h.link.receive(u, e)
		if now := h.policy.Device(viewer.ID); h.policy.Rules.Askpass || now != nil && now.Role != wire.Viewer {
			t.Errorf("a viewer made the policy %+v", h.policy)
		}
	})
}

// sourceOf returns a source that has said hello, and a function that returns the lines that the host has sent it since the
// last call.
func sourceOf(t *testing.T, h *Host) (*source, func() string) {
	s := newSource()
	if err := h.socket.greet(s, &wire.SourceHello{Version: wire.Version, Source: "hermes"}); err != nil {
		t.Fatal(err)
	}
	return s, func() string {
		var told strings.Builder
		s.queue.add(message{})
		_ = s.queue.drain(t.Context(), func(lines []*message) error { told.Write(lines[0].text); return nil })
		return told.String()
	}
}

func TestARequestExpiresSoonAfterTheComputerWakesPastItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := opened(t)
		var slept atomic.Int64
		h.desk = session.New(h.Name, h.policy, h.db, audience{h.link, h.settings}, func() time.Time { return time.Now().Add(time.Duration(slept.Load())) })
		s, told := sourceOf(t, h)
		_ = h.socket.takeLine(t.Context(), s, wire.SourceLine{Ref: "a", Ask: &wire.Ask{Kind: wire.KindSudo}, Left: wire.ToMillis(time.Hour)})
		slept.Store(int64(8 * time.Hour))
		time.Sleep(2 * time.Second)
		if lines := told(); !strings.Contains(lines, `"outcome":"expired"`) {
			t.Errorf("the source was told %s", lines)
		}
	})
}

func TestAnOutcomeIsRepeatedUntilAConnectionHasOutlastedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, keys := opened(t), pairing.NewIdentity()
		policy, _ := h.policy.WithDevice(wire.Device{ID: keys.ID, Keys: keys.Keys, Access: wire.Access{Role: wire.Owner}})
		must.Do(h.settings.applyPolicy(policy, announcement{}))
		audience{h.link, h.settings}.End(keys.ID, wire.Result{Outcome: wire.Expired}, wire.Banner{Title: "This request expired"})
		// Outcomes without a banner are not repeated, and a flood of them does not push out the one that has a banner.
		for range wire.MaxOpen {
			audience{h.link, h.settings}.End(keys.ID, wire.Result{ID: wire.NewID(), Outcome: wire.Withdrawn}, wire.Banner{})
		}
		var repeats []int
		for _, lasted := range []time.Duration{time.Second, link.Silence, link.Silence, time.Hour} {
			time.Sleep(lasted)
			h.link.uplink = &uplink{queue: newQueue(1), lostAt: time.Now()}
			time.Sleep(time.Hour)
			h.link.repeatOutcomes(h.link.uplink)
			repeats = append(repeats, h.link.uplink.queue.small.Len())
		}
		if !slices.Equal(repeats, []int{1, 1, 1, 0}) {
			t.Errorf("the connections carried %v", repeats)
		}
	})
}

func TestSlowReviewsHoldUpNoOtherLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := opened(t)
		h.Judge = func(ctx context.Context, _ *wire.ReviewAsk) wire.Review { <-ctx.Done(); return wire.Review{} }
		s, told := sourceOf(t, h)
		began := time.Now()
		for range maxReviews + 1 {
			_ = h.socket.takeLine(t.Context(), s, wire.SourceLine{Ref: "r", Review: &wire.ReviewAsk{Ask: wire.Ask{Text: "ls"}}})
		}
		if lines := told(); time.Since(began) != 0 || strings.Count(lines, `"verdict":"escalate"`) != 1 {
			t.Errorf("after %v the source was told %s", time.Since(began), lines)
		}
	})
}
