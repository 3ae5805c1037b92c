package push

import (
	"cmp"
	"time"

	"assent/wire"
)

const (
	// newsLife is how long a service keeps an outcome or a notice for a phone that is offline.
	newsLife = 24 * time.Hour
	// testLife is short, since a test banner that comes an hour later only confuses.
	testLife = time.Minute
)

// Message is one push.
type Message struct {
	wire.Push
	// Hint is the banner's title in the clear, if the device asked for that.
	Hint string
	// Late says that a request was settled at its deadline, so it probably expired. That is
	// worth a new banner even where the old one cannot be replaced.
	Late bool
	// Registered is when the device last gave its address, if that is known.
	Registered time.Time
	// Retrying, if set, hears of each fault after which Send will try again. It runs on Send's goroutine.
	Retrying func(error)
}

// asks reports whether the push is for a request that waits.
func (m Message) asks() bool { return m.Event == wire.PushRequest || m.Event == wire.PushReminder }

// quiet reports whether the push only replaces an earlier banner, and needs nobody's attention.
func (m Message) quiet() bool { return m.Event == wire.PushSettled || m.Event == wire.PushLapsed }

// life is how long the service may keep the push, in whole seconds. Apple refuses zero.
func (m Message) life() time.Duration {
	switch {
	case m.asks():
		return max(m.Left.Duration().Truncate(time.Second), time.Second)
	case m.Event == wire.PushTest:
		return testLife
	default:
		return newsLife
	}
}

// words are what a phone shows when nothing opens the sealed banner.
func (m Message) words() (title, body string) {
	switch m.Event {
	case wire.PushRequest:
		return cmp.Or(m.Hint, "Approval needed"), "Open Assent to see the request."
	case wire.PushReminder:
		return cmp.Or(m.Hint, "Approval needed"), "Time is nearly up."
	case wire.PushSettled:
		return cmp.Or(m.Hint, "No longer waiting"), "Open Assent to see how it ended."
	case wire.PushLapsed:
		// The hint is the request's own title, which would ask again.
		return "Time is up", "The host is out of reach."
	case wire.PushTest:
		return cmp.Or(m.Hint, "Test banner"), "Banners reach this device."
	default:
		return cmp.Or(m.Hint, "Something changed"), "Open Assent to see what."
	}
}
