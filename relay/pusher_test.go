package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assent/internal/testkit"
	"assent/push"
	"assent/wire"
)

// fakePusher behaves like package push, and works on a fake clock. services_test.go uses the real package.
type fakePusher struct {
	mu       sync.Mutex
	sent     []sentPush
	attempts int
	delay    time.Duration
	// busy makes every attempt fail in a way that is tried again each second.
	busy bool
}

type sentPush struct {
	push.Message
	to string
}

func (*fakePusher) Services() []wire.Service { return []wire.Service{wire.FCM} }
func (*fakePusher) Close()                   {}

func (*fakePusher) Check(sub wire.Subscription) error {
	if sub.Service != wire.FCM {
		return errors.New("no such service")
	}
	return nil
}

func (p *fakePusher) Send(ctx context.Context, sub wire.Subscription, m push.Message) error {
	for ctx.Err() == nil {
		p.mu.Lock()
		p.attempts++
		delay, busy := p.delay, p.busy
		p.mu.Unlock()
		if time.Sleep(delay); !busy {
			p.change(func() { p.sent = append(p.sent, sentPush{m, sub.Token}) })
			return nil
		}
		m.Retrying(push.ErrUnavailable)
		sleep(ctx, time.Second)
	}
	return errors.Join(push.ErrUnavailable, ctx.Err())
}

func (p *fakePusher) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
}

func (p *fakePusher) all() (sent []sentPush) {
	p.change(func() { sent = slices.Clone(p.sent) })
	return sent
}

func (p *fakePusher) tries() (n int) {
	p.change(func() { n = p.attempts })
	return n
}

// story is every push so far, as "event:banner".
func (p *fakePusher) story() string {
	var lines []string
	for _, sent := range p.all() {
		lines = append(lines, fmt.Sprintf("%s:%s", sent.Event, []byte(sent.Banner)))
	}
	return strings.Join(lines, " ")
}

// pushed lets a bubble's time pass, and checks every push so far.
func (n *node) pushed(t *testing.T, after time.Duration, want string) {
	t.Helper()
	pass(after)
	testkit.Equal(t, n.pusher.story(), want)
}
