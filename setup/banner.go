package setup

import (
	"context"
	"errors"
	"time"

	"assent/setup/console"
	"assent/source"
	"assent/wire"
)

const (
	// phoneWithin is how long setup waits for each thing that is done on the phone.
	phoneWithin = 5 * time.Minute
	// lockWithin is how long the test waits for the app to close, since a device gets no banner while its app is open.
	lockWithin = 15 * time.Second

	sawBanner = "Yes, I saw a banner"
	noBanner  = "No, I opened the app myself"
)

// testBanner leads the person through turning on banners, and sends one. It returns what is still
// missing, as a sentence, or "" if the banner came.
func (w *wizard) testBanner(ctx context.Context, paired *wire.DeviceStatus) (missing string, err error) {
	name, device := `"`+paired.Name+`"`, paired
	refresh := func() *wire.DeviceStatus {
		if now := find(Running(ctx, w.state), withID(paired.ID)); now != nil {
			device = now
		}
		return device
	}
	if refresh().Push.Service == "" {
		w.Sayf("Now tap Turn on banners in the app, and allow notifications. An iPhone offers that only in the app on its Home Screen.")
		if err := w.waitOrSkip(ctx, "Waiting for banners to be turned on", func() bool { return refresh().Push.Service != "" }); err != nil {
			return "", err
		}
	}
	if device.Push.Service == "" {
		return "Banners are off on the device " + name + ", so it shows requests only while the app is open. Tap Turn on banners there.", nil
	}
	w.Donef("Banners are on.")
	w.Sayf("Lock your phone. A test banner follows within %d seconds: tap it, and answer.", int(lockWithin.Seconds()))
	const text = "This is a test from assent setup. Did a banner bring you here?"
	ask := wire.Ask{
		Kind: wire.KindQuestion, Asker: wire.Asker{Source: wire.SourceScript, Program: "assent setup"},
		Text: text, Questions: []wire.Question{{Text: text, Choices: []string{sawBanner, noBanner}}},
	}
	var response source.Response
	err = w.While("Waiting for your answer", func() (err error) {
		poll(ctx, lockWithin, func() bool { return !refresh().Connected })
		response, err = source.Ask(ctx, w.state, source.Question{Ask: ask, Timeout: phoneWithin})
		return err
	})
	switch {
	case err != nil:
		return "", err
	case refresh().Push.Fault != "":
		return "Banners do not reach the device " + name + ": " + device.Push.Fault, nil
	case response.Answer == nil || len(response.Answer.Replies) == 0:
		return "The test was not answered on the device " + name + ". `assent doctor` looks for the cause.", nil
	case len(response.Answer.Replies[0]) == 0 || response.Answer.Replies[0][0] != sawBanner:
		return "Your answer arrived, but no banner did. On the device " + name + ", check that notifications are allowed for Assent, and that Focus or Do Not Disturb is off.", nil
	}
	w.Donef("The banner came, and your answer arrived.")
	return "", nil
}

// waitOrSkip waits until done holds, the time is up, or the person presses Enter. It must be the
// last thing that setup reads, since a read cannot be cancelled.
func (w *wizard) waitOrSkip(ctx context.Context, doing string, done func() bool) error {
	if !w.Asks {
		return w.While(doing, func() error {
			poll(ctx, phoneWithin, done)
			return ctx.Err()
		})
	}
	waiting, stop := context.WithCancel(ctx)
	polled := make(chan struct{})
	go func() {
		defer close(polled)
		defer stop()
		poll(waiting, phoneWithin, done)
	}()
	_, err := w.Line(waiting, doing+". Press Enter to skip.", "")
	stop()
	<-polled
	if errors.Is(err, console.ErrStopped) {
		return ctx.Err()
	}
	return err
}
