package banners

import (
	"os"
	"strings"
	"testing"
	"time"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/push/pushtest"
	"assent/wire"
)

func TestAClosedAppIsPushedAndLaterGetsTheCardOnceWithItsTrueTime(t *testing.T) {
	w := start(t)
	p := w.asleep("Pixel")[0]
	w.raise(ordinary, time.Hour)
	delivery, banner := p.banner(wire.PushRequest)
	if banner.Title != "Rev needs approval" || banner.Place != "desk · Release" || banner.Text != ordinary || delivery.Waiting != 1 {
		t.Errorf("pushed %+v with %d waiting", banner, delivery.Waiting)
	}
	passed := time.Since(delivery.At)
	card := p.wake().Next()
	if n := len(p.phone.Waiting()); n != 1 || card.Asked.ID != delivery.ID || card.Digest != banner.Digest || card.Total.Duration().Round(time.Minute) != time.Hour {
		t.Errorf("%d cards, the first %+v", n, card)
	}
	if card.Left > card.Total-wire.ToMillis(passed)+1 {
		t.Errorf("%d ms of %d are left, though %v had passed", card.Left, card.Total, passed)
	}
}

func TestABannerOutlivesItsRelayAndAlertsOnce(t *testing.T) {
	t.Parallel()
	service := pushtest.NewWebPush(t)
	relay := rig.StartRelay(t, "--push-origin", service.URL)
	w := world{rig.Start(t, rig.Via(relay.Listen)...), service}
	pockets := w.pair("Pixel", "iPad")
	pixel, ipad := pockets[0], pockets[1]
	pixel.register()
	pixel.phone.Close()
	ipad.phone.Close()
	outcome := w.raise(ordinary, time.Hour)
	first, banner := pixel.banner(wire.PushRequest)
	if other, _ := ipad.banner(wire.PushRequest); other.ID != first.ID {
		t.Fatalf("the second phone was pushed %s, not %s", other.ID, first.ID)
	}

	// A relay that is killed between a push and its note of it rightly pushes again, so this one is asked to stop.
	_ = relay.Running.Process.Signal(os.Interrupt)
	relay.Running.Wait()
	relay.Restart()
	card := pixel.wake().Next()
	if card.Asked.Key != banner.Key || card.Digest != banner.Digest {
		t.Fatalf("the banner does not lead to the card %+v", card)
	}
	pixel.phone.Decide(card, wire.ChoiceOnce)
	if got := outcome(); got != wire.Approved {
		t.Errorf("the request was %s", got)
	}
	for _, p := range pockets {
		if p.banner(wire.PushSettled); p.alerts() != 1 {
			t.Errorf("a phone was alerted %d times", p.alerts())
		}
	}
}

func TestAnAnswerOnOnePhoneReplacesTheOthersBanner(t *testing.T) {
	w := start(t)
	pockets := w.asleep("Pixel", "iPad")
	outcome := w.raise(ordinary, time.Hour)
	_, asked := pockets[1].banner(wire.PushRequest)
	pixel := pockets[0].wake()
	card := pixel.Next()
	pixel.Decide(card, wire.ChoiceDeny)
	delivery, ended := pockets[1].banner(wire.PushSettled)
	if ended.Key != asked.Key || ended.Title != "Denied on Pixel" || ended.Approve != "" || ended.Digest != (wire.Hash{}) || delivery.Waiting != 0 {
		t.Errorf("replaced by %+v with %d waiting", ended, delivery.Waiting)
	}
	_, err := pockets[1].wake().Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceOnce})
	if err == nil || !strings.Contains(err.Error(), "Denied on Pixel") || outcome() != wire.Denied {
		t.Errorf("a later Approve gave %v", err)
	}
}

func TestCredentialsReachNoBannerLogOrPushService(t *testing.T) {
	const token, password = "mAdeUp0123456789tokenValue", "hunter2madeup"
	w := start(t)
	p := w.asleep("Pixel")[0]
	outcome := w.raise(`curl -H "Authorization: Bearer `+token+`" https://api.example.org && psql postgres://shop:`+password+`@db.example.org/shop`, time.Hour)
	delivery, banner := p.banner(wire.PushRequest)
	if !strings.Contains(banner.Text, "https://api.example.org && psql postgres://shop:") || banner.Approve != "" {
		t.Errorf("the banner is %+v", banner)
	}
	phone := p.wake()
	phone.Decide(phone.Next(), wire.ChoiceDeny)
	outcome()
	_, ended := p.banner(wire.PushSettled)
	outside := string(delivery.Seen) + string(delivery.Body) + string(wire.Marshal(delivery.Header))
	everywhere := outside + string(wire.Marshal([]any{banner, ended, w.Log()})) + w.Running.Output()
	if strings.Contains(everywhere, token) || strings.Contains(everywhere, password) || strings.Contains(outside, "example.org/shop") {
		t.Errorf("something leaked: %q", everywhere)
	}
	if strings.Contains(w.Running.Output(), p.Subscription.Endpoint) {
		t.Error("the log holds the push address")
	}
}

func TestATextTooLongForAPushStillGivesABannerWithoutApprove(t *testing.T) {
	w := start(t)
	p := w.asleep("Pixel")[0]
	w.raise("echo "+strings.Repeat("\"\\\u202e<", 20_000), time.Hour)
	if _, banner := p.banner(wire.PushRequest); !strings.HasSuffix(banner.Text, "…") || banner.Approve != "" || strings.Contains(banner.Text, "\u202e") {
		t.Errorf("the banner is %+v", banner)
	}
}

func TestAnExpiryIsPushed(t *testing.T) {
	w := start(t)
	p := w.asleep("Pixel")[0]
	w.raise(ordinary, 5*time.Second)
	if _, banner := p.banner(wire.PushSettled); banner.Outcome != wire.Expired || banner.Title != "This request expired" {
		t.Errorf("the banner is %+v", banner)
	}
}

func TestTheRelayPushesThatTimeIsUpWhenTheHostHasVanished(t *testing.T) {
	t.Parallel()
	service := pushtest.NewWebPush(t)
	w := world{rig.Start(t, rig.Via(rig.StartRelay(t, "--push-origin", service.URL).Listen)...), service}
	p := w.asleep("Pixel")[0]
	w.raise(ordinary, 5*time.Second)
	_, asked := p.banner(wire.PushRequest)
	w.Running.Kill()
	if _, lapsed := p.banner(wire.PushLapsed); lapsed.Key != asked.Key || lapsed.Outcome != "" {
		t.Errorf("the banner is %+v", lapsed)
	}
}

func TestOnlyWhatHermesAsksAPersonIsPushed(t *testing.T) {
	w := start(t)
	p := w.asleep("Pixel")[0]
	h := hermestest.New(t, hermestest.Latest, w.Dir)
	h.Configure(t, "approvals: {mode: smart, timeout: 300}")
	terminal := h.Terminal(t)
	h.Model.Judge("APPROVE")
	if result := terminal.Call(t, trial.Command(`python3 -c "print(6*7)"`)).Result(t); !strings.Contains(result, "42") {
		t.Fatalf("smart mode did not run the command: %s", result)
	}
	// Hermes's hardline list refuses any mkfs. No program has this name.
	if result := terminal.Call(t, trial.Command("mkfs.madeup")).Result(t); !strings.Contains(result, "hardline") {
		t.Fatalf("the hardline list did not refuse: %s", result)
	}
	const asked = "rm -rf ./notes"
	h.Write(t, "work/notes/draft", "Only a person may give this up.")
	turn := terminal.Call(t, trial.Command(asked))
	if _, banner := p.banner(wire.PushRequest); banner.Text != asked || len(p.wake().Waiting()) != 1 {
		t.Errorf("the first banner is %+v", banner)
	}

	terminal.Pick(t, "1")
	turn.Result(t)
	if _, banner := p.banner(wire.PushSettled); banner.Outcome != wire.Elsewhere || p.alerts() != 1 {
		t.Errorf("after %d alerts, the terminal's answer gave %+v", p.alerts(), banner)
	}
}
