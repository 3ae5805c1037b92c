package banners

import (
	"testing"
	"time"

	"assent/client"
	"assent/e2e/rig"
	"assent/push/pushtest"
	"assent/source"
	"assent/wire"
)

// The commands are only ever text on a card.
const ordinary = "git commit --amend --no-edit"

// world is a host whose relay may push to a stand-in.
type world struct {
	*rig.Host
	service *pushtest.WebPush
}

func start(t *testing.T) world {
	t.Parallel()
	service := pushtest.NewWebPush(t)
	return world{rig.Start(t, "--push-origin", service.URL), service}
}

// pocket is a phone and its push address.
type pocket struct {
	*pushtest.Device
	phone *rig.Phone
}

// pair pairs owners, and only then registers them, so that their first push is the test's own.
func (w world) pair(names ...string) (pockets []*pocket) {
	for _, name := range names {
		pockets = append(pockets, &pocket{w.service.Subscribe(), w.Pair(name, wire.Owner)})
	}
	for _, p := range pockets {
		p.register()
	}
	return pockets
}

func (p *pocket) register() {
	p.phone.T.Helper()
	if err := p.phone.Subscribe(rig.Context(p.phone.T), p.Subscription); err != nil {
		p.phone.T.Fatal(err)
	}
}

// asleep is pair for phones whose app is then closed.
func (w world) asleep(names ...string) []*pocket {
	pockets := w.pair(names...)
	for _, p := range pockets {
		p.phone.Close()
	}
	return pockets
}

func (p *pocket) wake() *rig.Phone {
	p.phone = rig.Connect(p.phone.T, p.phone.Pairing(), client.Options{})
	return p.phone
}

// banner waits for the next push of an event, and opens its banner.
func (p *pocket) banner(event wire.PushEvent) (pushtest.Delivery, wire.Banner) {
	t := p.phone.T
	t.Helper()
	for {
		if delivery := p.Next(t); delivery.Event == event {
			banner, err := p.phone.OpenBanner(delivery.Push)
			if err != nil {
				t.Fatalf("the banner of a %s does not open: %v", event, err)
			}
			return delivery, banner
		}
	}
}

func (p *pocket) alerts() (n int) {
	for _, delivery := range p.Received() {
		if delivery.Event == wire.PushRequest {
			n++
		}
	}
	return n
}

// raise asks as an agent, and returns what waits for the outcome.
func (w world) raise(text string, timeout time.Duration) func() wire.Outcome {
	ask := wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "agent", Bot: "Rev", Room: "Release"}, Text: text, Choices: []wire.Choice{wire.ChoiceOnce}}
	outcome := make(chan wire.Outcome, 1)
	go func() {
		response, _ := source.Ask(w.T.Context(), w.State(), source.Question{Ask: ask, Timeout: timeout})
		outcome <- response.Outcome
	}()
	return func() wire.Outcome { return <-outcome }
}

// pushState waits until status shows what the test expects of a device.
func (w world) pushState(p *pocket, what string, holds func(wire.PushState) bool) {
	w.T.Helper()
	rig.Eventually(w.T, what, func() bool {
		for _, device := range w.Status().Devices {
			if device.ID == p.phone.ID() {
				return holds(device.Push)
			}
		}
		return false
	})
}
