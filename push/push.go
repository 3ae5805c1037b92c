// Package push rings a sleeping device through Web Push, APNs or FCM.
//
// Make one Pusher with New, Check each subscription before storing it, and call Send in a
// goroutine of its own for each push. No error of this package holds a push address.
package push

import (
	"context"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"assent/wire"
)

const (
	// attemptLimit gives up on a silent service while there is still time to try again.
	attemptLimit = 10 * time.Second
	// firstPause doubles after each failed attempt, up to longestPause.
	firstPause   = 400 * time.Millisecond
	longestPause = 30 * time.Second
	// maxConnections bounds the sockets to one service. Over HTTP/2 each carries many pushes at once.
	maxConnections = 256
)

// Config says where a Pusher may send. The zero value sends Web Push to the browsers' services.
type Config struct {
	// Origins are Web Push services to accept beside the known ones, such as "https://push.example.org".
	Origins []string
	APNs    APNsConfig
	FCM     FCMConfig
	// Transport, if set, carries the requests to every service. Tests use it to reach their stand-ins.
	Transport *http.Transport
}

// sender is one push service.
type sender interface {
	check(sub wire.Subscription) *fault
	// send makes one attempt. It returns nil once the service has the push, or if the platform must not get it.
	send(ctx context.Context, sub wire.Subscription, m Message) *fault
}

// Pusher sends pushes. It is safe for concurrent use, and holds no connection until the first push.
type Pusher struct {
	client  *http.Client
	senders map[wire.Service]sender
	// open is the context of every attempt, and ends with Close.
	open  context.Context
	close context.CancelFunc
}

// New returns a Pusher, or says which setting is wrong.
func New(config Config) (*Pusher, error) {
	p := &Pusher{client: newClient(config.Transport), senders: map[wire.Service]sender{}}
	var err error
	if p.senders[wire.WebPush], err = newWebPush(config.Origins, p.client); err != nil {
		return nil, err
	}
	if config.APNs != (APNsConfig{}) {
		if p.senders[wire.APNs], err = newAPNs(config.APNs, p.client); err != nil {
			return nil, err
		}
	}
	if config.FCM != (FCMConfig{}) {
		if p.senders[wire.FCM], err = newFCM(config.FCM, p.client); err != nil {
			return nil, err
		}
	}
	p.open, p.close = context.WithCancel(context.Background())
	return p, nil
}

func newClient(transport *http.Transport) *http.Client {
	if transport == nil {
		transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			TLSHandshakeTimeout: attemptLimit,
			MaxConnsPerHost:     maxConnections,
			MaxIdleConnsPerHost: maxConnections,
			// Apple asks providers to keep their connections, and pings find one that died in silence.
			IdleConnTimeout: time.Hour,
			HTTP2:           &http.HTTP2Config{SendPingTimeout: time.Minute, PingTimeout: attemptLimit},
		}
	}
	return &http.Client{
		Transport: transport,
		Timeout:   attemptLimit,
		// A redirect would lead past the list of accepted services.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Services lists the services that p can send through.
func (p *Pusher) Services() []wire.Service { return slices.Sorted(maps.Keys(p.senders)) }

// Check says why p cannot push to sub, or returns nil.
func (p *Pusher) Check(sub wire.Subscription) error {
	service, ok := p.senders[sub.Service]
	switch {
	case !ok && sub.Service == wire.APNs:
		return faultf(ErrOperator, "the relay has no APNs key: start it with --apns-key")
	case !ok && sub.Service == wire.FCM:
		return faultf(ErrOperator, "the relay has no Firebase account: start it with --fcm-credentials")
	case !ok:
		return faultf(ErrOperator, "the push service must be webpush, apns or fcm")
	}
	if f := service.check(sub); f != nil {
		return f
	}
	return nil
}

// Send hands m to the device's push service, and tries again until ctx ends. An attempt that is
// under way by then may finish, so that the caller learns whether there is a banner to withdraw.
func (p *Pusher) Send(ctx context.Context, sub wire.Subscription, m Message) error {
	if err := p.Check(sub); err != nil {
		return err
	}
	deadline, mended := time.Now().Add(m.Left.Duration()), false
	last := faultf(ErrUnavailable, "the push service did not answer in time")
	for pause := firstPause; ctx.Err() == nil; {
		m.Left = wire.ToMillis(time.Until(deadline))
		f := p.senders[sub.Service].send(p.open, sub, m)
		switch {
		case f == nil:
			return nil
		case f.tooLarge && m.Banner != nil:
			m.Banner = nil
		case f.mended && !mended:
			mended = true
		case !f.temporary():
			return f.redacted(sub)
		case p.open.Err() != nil:
			return last.endedBy(p.open.Err())
		case ctx.Err() != nil:
			last = f.redacted(sub)
		default:
			last = f.redacted(sub)
			if m.Retrying != nil {
				m.Retrying(last)
			}
			sleep(ctx, f.wait+pause/2+rand.N(pause/2)) //nolint:gosec // Jitter is no secret.
			pause = min(2*pause, longestPause)
		}
	}
	return last.endedBy(ctx.Err())
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Close abandons the attempts that are under way, and ends p's connections.
func (p *Pusher) Close() {
	p.close()
	p.client.CloseIdleConnections()
}
