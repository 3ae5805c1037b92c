package host

import (
	"bufio"
	"encoding/json"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"assent/check"
	"assent/store/hostdb"
	"assent/wire"
)

func recorded(t *testing.T, h *Host) (texts []string) {
	page, err := h.db.Search(wire.Query{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range slices.Backward(page.Entries) {
		texts = append(texts, entry.Text)
	}
	return texts
}

func TestAWriteToTheDiskHoldsUpNoHelloCheckOrReview(t *testing.T) {
	h := opened(t)
	ours, theirs := net.Pipe()
	defer ours.Close()
	h.work.Go(func() { h.socket.serveSource(theirs) })
	ask := wire.ReviewAsk{Ask: wire.Ask{Text: "echo hello"}}
	hello := wire.SourceLine{Hello: &wire.SourceHello{Version: wire.Version, Source: "agent"}}
	replies := bufio.NewScanner(ours)
	// Every write to the disk is made under this lock.
	h.do(func() {
		for _, step := range []struct {
			line  wire.SourceLine
			reply string
		}{
			{hello, `"state"`},
			{wire.SourceLine{Ref: "a", Report: &wire.SourceReport{Event: wire.EventBlocked, Ask: ask.Ask}}, ""},
			{wire.SourceLine{Ref: "b", Check: &wire.Check{ReviewAsk: ask, Flagged: true}}, `"action":"allow"`},
			{wire.SourceLine{Ref: "c", Review: &ask}, `"verdict":"approve"`},
			{hello, `"state"`},
		} {
			if err := json.NewEncoder(ours).Encode(step.line); err != nil || step.reply != "" && (!replies.Scan() || !strings.Contains(replies.Text(), step.reply)) {
				t.Errorf("got %s, want %s (%v)", replies.Text(), step.reply, err)
			}
		}
	})
	if !replies.Scan() || !strings.Contains(replies.Text(), `"noted":true`) {
		t.Errorf("once the disk is free, the source is told %s", replies.Text())
	}
}

func TestWhatComesThroughBothTheSocketAndTheSpoolIsRecordedOnce(t *testing.T) {
	h := opened(t)
	s, _ := sourceOf(t, h)
	ask := func(text string) wire.Ask {
		return wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "hermes"}, Text: text}
	}
	live := func(text string) {
		_ = h.socket.takeLine(t.Context(), s, wire.SourceLine{Ref: text, Ask: new(ask(text))})
		_ = h.socket.takeLine(t.Context(), s, wire.SourceLine{Ref: text, Close: &wire.Close{Outcome: wire.Elsewhere}})
	}
	spooled := func(text string) {
		report := &wire.SourceReport{Event: wire.EventRequest, Outcome: wire.Elsewhere, Ask: ask(text)}
		(&check.Standby{Home: h.Home}).Reply(t.Context(), wire.SourceLine{Ref: text, Report: report})
		h.fallback.look()
	}
	live("socket first")
	spooled("socket first")
	spooled("spool first")
	live("spool first")
	spooled("spool twice")
	spooled("spool twice")
	// A source may reuse a ref, and a different text under that ref is a different request.
	live("socket twice")
	live("socket twice")
	if got, want := recorded(t, h), []string{"socket first", "spool first", "spool twice", "socket twice", "socket twice"}; !slices.Equal(got, want) {
		t.Errorf("the record has %q", got)
	}
}

func TestTheCopyOfTheRulesFollowsThemAndAnyOtherChangeIsAnnounced(t *testing.T) {
	h := opened(t)
	h.fallback.look()
	h.do(func() { _ = h.save(announcement{}, func(stored *hostdb.State) { stored.Rules.HighRiskQuorum = 2 }) })
	for _, tamper := range []func() error{
		func() error { return nil },
		func() error { return os.Remove(h.Home.Path(check.CopyFile)) },
		// This copy has a valid checksum, as a restored earlier copy would.
		func() error { return check.NewCopy(wire.Rules{}, false).Write(h.Home) },
	} {
		if err := tamper(); err != nil {
			t.Fatal(err)
		}
		h.fallback.look()
		if kept, err := check.ReadCopy(h.Home); err != nil || kept.Rules.HighRiskQuorum != 2 {
			t.Errorf("the copy is %+v (%v)", kept, err)
		}
	}
	if got := recorded(t, h); len(got) != 2 || !strings.Contains(got[0], "was missing") || !strings.Contains(got[1], "was altered") || len(h.link.unannounced) != 2 {
		t.Errorf("the record has %q", got)
	}
}
