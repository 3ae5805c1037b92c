package host

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/pairing"
	"assent/wire"
)

// phone is a paired device that exchanges sealed envelopes with a host, without a relay in between.
type phone struct {
	*pairing.Identity
	host *Host
}

func pair(h *Host, access wire.Access) phone {
	p := phone{pairing.NewIdentity(), h}
	h.do(func() {
		h.link.uplink = &uplink{target: h.link.target("", ""), queue: newQueue(uplinkQueue)}
		policy := must.Get(h.policy.WithDevice(wire.Device{ID: p.ID, Keys: p.Keys, Access: access}))
		must.Do(h.settings.applyPolicy(policy, announcement{}))
	})
	return p
}

func (p phone) send(kind wire.Type, id wire.ID, body any) {
	e := p.Seal(kind, &p.host.identity.Load().Peer, id, body)
	e.Extra = p.Keys
	p.host.link.receive(p.host.link.uplink, e)
}

// received empties the host's queue, and returns the bodies of one type that were for this device.
func received[Body any](p phone, kind wire.Type) (bodies []Body) {
	host := p.host.identity.Load()
	for {
		messages, _, _ := p.host.link.uplink.queue.next()
		if messages == nil {
			return bodies
		}
		for _, m := range messages {
			if out := m.envelope; out != nil && out.kind == kind && out.to.ID == p.ID {
				var body Body
				must.Do(p.Open(out.seal(host), &host.Peer, &body))
				bodies = append(bodies, body)
			}
		}
	}
}

func (p phone) exchange(kind wire.Type, id wire.ID, body any) wire.Reply {
	p.send(kind, id, body)
	return received[wire.Reply](p, wire.TypeReply)[0]
}

// approval returns the id of a card's request, and this device's Allow once for it.
func (p phone) approval(card wire.Card) (wire.ID, wire.Answer) {
	var request wire.Request
	must.Do(json.Unmarshal([]byte(card.Request), &request))
	digest := wire.Sum([]byte(card.Request))
	return request.ID, wire.Answer{Digest: digest, Choice: wire.ChoiceOnce, Proof: p.Sign(wire.ProofText(request.ID, digest, wire.ChoiceOnce))}
}

// askAbout has a new source ask for an approval. The function that it returns gives the lines that the source was sent since.
func askAbout(t *testing.T, h *Host, command, dir string) func() string {
	s, told := sourceOf(t, h)
	told()
	line := wire.SourceLine{Ref: "a", Ask: &wire.Ask{Kind: wire.KindApproval, Text: command, Dir: dir}, Left: wire.ToMillis(time.Minute)}
	testkit.Check(t, h.socket.takeLine(t.Context(), s, line))
	return told
}

func TestAnAnswerCountsOnlyWithItsDevicesProofAndWithoutAFalsePasskey(t *testing.T) {
	h := opened(t)
	owner := pair(h, wire.Access{Role: wire.Owner})
	told := askAbout(t, h, "make deploy", "")
	id, good := owner.approval(received[wire.Card](owner, wire.TypeRequest)[0])
	otherProof, falsePasskey := good, good
	otherProof.Proof = owner.Sign(wire.ProofText(id, good.Digest, wire.ChoiceDeny))
	falsePasskey.Passkey = json.RawMessage(`{}`)
	for _, answer := range []wire.Answer{otherProof, falsePasskey} {
		owner.send(wire.TypeAnswer, id, answer)
		testkit.Equal(t, told(), "")
	}
	owner.send(wire.TypeAnswer, id, good)
	testkit.Contains(t, told(), `"answer":{"choice":"once"}`)
}

func TestAnApprovalOfAScriptThatHasChangedSinceIsNotHandedOver(t *testing.T) {
	h, script := opened(t), filepath.Join(t.TempDir(), "deploy.sh")
	owner := pair(h, wire.Access{Role: wire.Owner})
	testkit.Check(t, os.WriteFile(script, []byte("echo before\n"), 0o600))
	told := askAbout(t, h, "sh deploy.sh", filepath.Dir(script))
	id, answer := owner.approval(received[wire.Card](owner, wire.TypeRequest)[0])
	testkit.Check(t, os.WriteFile(script, []byte("echo after\n"), 0o600))
	owner.send(wire.TypeAnswer, id, answer)
	testkit.Equal(t, told(), "")
	testkit.Contains(t, received[wire.Card](owner, wire.TypeRequest)[0].Request, "echo after")
}

func TestACardThatWaitedInTheQueueSaysHowMuchTimeIsReallyLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := opened(t)
		owner := pair(h, wire.Access{Role: wire.Owner})
		askAbout(t, h, "make deploy", "")
		time.Sleep(20 * time.Second)
		testkit.Equal(t, received[wire.Card](owner, wire.TypeRequest)[0].Left.Duration(), 40*time.Second)
	})
}

func TestABannersTitleIsInTheClearOnlyForADeviceThatAskedForThat(t *testing.T) {
	host := pairing.NewIdentity()
	for clearTitle, want := range map[bool]string{false: "", true: "Rev needs approval"} {
		out := outgoing{kind: wire.TypeNotice, to: &host.Peer, banner: &wire.Banner{Title: "Rev needs approval"}, clearTitle: clearTitle}
		testkit.Equal(t, string(out.seal(host).Hint), want)
	}
}

func TestACopyOfAnEarlierChangeOfSettingsDoesNothing(t *testing.T) {
	h := opened(t)
	owner := pair(h, wire.Access{Role: wire.Owner})
	allowSudo := func(allowed bool) wire.Call {
		edit := wire.Edit{Rules: &wire.RulesEdit{AskSudo: &allowed}}
		return wire.Call{Change: &wire.Change{Token: h.peers[owner.ID].token, Edit: string(wire.Marshal(edit))}}
	}
	id, loosen := wire.NewID(), allowSudo(true)
	testkit.Equal(t, owner.exchange(wire.TypeCall, id, loosen).Settings.Rules.AskSudo, true)
	owner.send(wire.TypeCall, wire.NewID(), allowSudo(false))
	owner.send(wire.TypeCall, id, loosen)
	testkit.Equal(t, h.policy.Rules.AskSudo, false)
}

func TestALaterDeviceWaitsForAnOwnerAndNoOtherCanUseItsInvitation(t *testing.T) {
	h := opened(t)
	pair(h, wire.Access{Role: wire.Owner})
	invited := must.Get(h.invitations.invite(wire.Access{Role: wire.Owner}))
	join := wire.Join{Secret: must.Get(pairing.ParseInvitation(invited.URL)).Secret}
	first, second := phone{pairing.NewIdentity(), h}, phone{pairing.NewIdentity(), h}
	testkit.Equal(t, first.exchange(wire.TypeJoin, wire.NewID(), join), wire.Reply{Pending: true})
	testkit.Equal(t, second.exchange(wire.TypeJoin, wire.NewID(), join), wire.Reply{Error: errUsed})
	testkit.Equal(t, len(h.policy.Devices), 1)
}

func TestTheHistoryOfADeviceHasOnlyTheBotsThatItMaySee(t *testing.T) {
	h := opened(t)
	pair(h, wire.Access{Role: wire.Owner})
	limited := pair(h, wire.Access{Role: wire.Approver, Bots: []string{"Ops"}})
	for _, bot := range []string{"Ops", "Rev"} {
		testkit.Check(t, h.db.Append(wire.Entry{At: time.Now(), Event: wire.EventRequest, Kind: wire.KindApproval, Asker: wire.Asker{Source: "agent", Bot: bot}}))
	}
	entries := limited.exchange(wire.TypeCall, wire.NewID(), wire.Call{History: &wire.Query{}}).Page.Entries
	testkit.Equal(t, len(entries), 1)
	testkit.Equal(t, entries[0].Bot, "Ops")
}

func TestCallsForHelpWithARuleCannotPileUp(t *testing.T) {
	h := opened(t)
	owner, call := pair(h, wire.Access{Role: wire.Owner}), wire.Call{Suggest: &wire.SuggestCall{Text: "make deploy"}}
	func() {
		h.settings.previewing.Lock() // This stands for a slow preview.
		defer h.settings.previewing.Unlock()
		for i := range byte(maxRuleCalls) {
			owner.send(wire.TypeCall, wire.ID{i}, call)
			owner.send(wire.TypeCall, wire.ID{i}, call)
		}
		testkit.Equal(t, len(received[wire.Reply](owner, wire.TypeReply)), 0)
		testkit.Equal(t, owner.exchange(wire.TypeCall, wire.NewID(), call).Error.Code, wire.CodeTooMany)
	}()
	h.work.Wait()
	testkit.Equal(t, len(received[wire.Reply](owner, wire.TypeReply)), maxRuleCalls)
	testkit.Equal(t, len(h.settings.ruleCalls), 0)
}
