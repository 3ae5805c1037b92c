package push_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "assent/internal/testkit/seeded"
	"assent/push"
	"assent/push/pushtest"
	"assent/wire"
)

func webPushDevice(t *testing.T) (*push.Pusher, *pushtest.Device) {
	return browserAt(t, "https://fcm.googleapis.com")
}

func browserAt(t *testing.T, origin string) (*push.Pusher, *pushtest.Device) {
	s := pushtest.NewSecureWebPush(t)
	d := s.SubscribeAt(origin)
	d.Subscription.App = "https://assent.example.org/tools/approve/"
	return newPusher(t, push.Config{Transport: s.Transport()}), d
}

func TestWebPushStatuses(t *testing.T) {
	t.Parallel()
	const googleMismatch = "the VAPID credentials in the authorization header do not correspond to the credentials used to create the subscriptions."
	checkReactions(t, webPushDevice, []reaction{
		{refusal{Status: 404}, push.ErrDropped, "404"},
		{refusal{Status: 410, Body: `{"code":410,"errno":106,"message":"No such subscription"}`}, push.ErrDropped, "No such subscription"},
		{refusal{Status: 400, Reason: "VapidPkHashMismatch"}, push.ErrOperator, "another key"},
		{refusal{Status: 403, Body: googleMismatch}, push.ErrOperator, "another key"},
		{refusal{Status: 401}, push.ErrOperator, "clock"},
		{refusal{Status: 403, Reason: "BadJwtToken"}, push.ErrOperator, "clock"},
		{refusal{Status: 400, Reason: "BadTtl"}, push.ErrBug, "400"},
		{refusal{Status: 400, Reason: "BadUrgency"}, push.ErrBug, "400"},
		{refusal{Status: 405}, push.ErrBug, "405"},
		{refusal{Status: 429}, push.ErrUnavailable, "429"},
		{refusal{Status: 500}, push.ErrUnavailable, "500"},
		{refusal{Status: 502, Body: "<html>"}, push.ErrUnavailable, "502"},
		{refusal{Status: 503}, push.ErrUnavailable, "503"},
		{refusal{}, push.ErrUnavailable, "cannot be reached"},
	})
}

func TestWebPushIsUrgentLivesAsLongAsItsRequestAndHidesItsLength(t *testing.T) {
	p, d := webPushDevice(t)
	long, short := message(wire.PushRequest), message(wire.PushRequest)
	short.Banner, short.Left = []byte("sealed"), 1
	first, second := deliver(t, p, d, long), deliver(t, p, d, short)
	if ttl, _ := strconv.Atoi(first.Header.Get("TTL")); ttl > 300 || ttl < 200 || second.Header.Get("TTL") != "1" {
		t.Errorf("TTLs are %d and %s", ttl, second.Header.Get("TTL"))
	}
	if first.Header.Get("Urgency") != "high" || first.Header.Get("Topic") != "" {
		t.Errorf("headers are %v", first.Header)
	}
	// Firefox for Android takes about 3,000 bytes.
	if len(first.Seen) != len(second.Seen) || len(first.Seen) > 2820 || bytes.Contains(first.Seen, []byte(long.ID.String())) {
		t.Errorf("the service saw %d and %d bytes", len(first.Seen), len(second.Seen))
	}
	if first.Header.Get("Authorization") != second.Header.Get("Authorization") {
		t.Error("the VAPID token was not reused")
	}
}

func TestEachDeviceIsPushedWithItsOwnKeyWhateverItsApp(t *testing.T) {
	s := pushtest.NewWebPush(t)
	p := newPusher(t, push.Config{Origins: []string{s.URL}})
	for _, app := range []string{"", "http://localhost:8080/", "https://localhost/", "https://mac.tail.example:8443/a/"} {
		d, m := s.Subscribe(), message(wire.PushRequest)
		d.Subscription.App = app
		if got := deliver(t, p, d, m); got.ID != m.ID {
			t.Errorf("%q got %+v", app, got.Push)
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	p, d := webPushDevice(t)
	d.Refuse(refusal{Status: 429, Header: http.Header{"Retry-After": {"1"}}})
	earliest := time.Now().Add(time.Second)
	if got := deliver(t, p, d, message(wire.PushRequest)); got.At.Before(earliest) {
		t.Errorf("the retry came %v early", earliest.Sub(got.At))
	}
}

func TestAppleGetsNoPushThatShowsNothing(t *testing.T) {
	p, d := browserAt(t, "https://web.push.apple.com")
	if err := p.Send(t.Context(), d.Subscription, message(wire.PushSettled)); err != nil || d.Attempts() != 0 {
		t.Fatalf("a retraction gave %v and %d attempts", err, d.Attempts())
	}
	expiry := message(wire.PushSettled)
	expiry.Late = true
	for _, m := range []push.Message{message(wire.PushRequest), message(wire.PushLapsed), message(wire.PushNotice), expiry} {
		m.Hint = strings.Repeat(`"`, 255)
		got := deliver(t, p, d, m)
		var body struct {
			WebPush      int `json:"web_push"`
			Mutable      bool
			Notification struct {
				Title, Navigate, Tag string
				Mutable              bool
			}
		}
		if err := json.Unmarshal(got.Body, &body); err != nil {
			t.Fatal(err)
		}
		shown, tag := body.Notification, m.Host.String()+"."+m.ID.String()
		opens := d.Subscription.App + "#card=" + tag
		if m.Event == wire.PushNotice {
			tag, opens = "", d.Subscription.App
		}
		if body.WebPush != 8030 || !body.Mutable || !shown.Mutable || shown.Title == "" || shown.Navigate != opens || shown.Tag != tag || !bytes.Equal(got.Banner, m.Banner) {
			t.Errorf("%s arrived as %s", m.Event, got.Body)
		}
	}
}

// Check sends nothing, so these names are only text.
func TestOnlyKnownOrAcceptedServicesPassTheCheck(t *testing.T) {
	p := newPusher(t, push.Config{Origins: []string{" Push.Example.org:443/ ", "http://127.0.0.1:8099"}})
	sub := pushtest.NewWebPush(t).Subscribe().Subscription
	for endpoint, want := range map[string]bool{
		"https://fcm.googleapis.com/fcm/send/a":                true,
		"HTTPS://FCM.googleapis.com:443/wp/a":                  true,
		"https://jmt17.google.com/fcm/send/a":                  true,
		"https://updates.push.services.mozilla.com/wpush/v2/a": true,
		"https://web.push.apple.com/a":                         true,
		"https://wns2-am3p.notify.windows.com/w/?token=a":      true,
		"https://push.example.org/a":                           true,
		"http://127.0.0.1:8099/a":                              true,
		"http://127.0.0.1:8098/a":                              false,
		"http://push.example.org/a":                            false,
		"http://web.push.apple.com/a":                          false,
		"wss://fcm.googleapis.com/a":                           false,
		"https://fcm.googleapis.com:8443/a":                    false,
		"https://fcm.googleapis.com.example.org/a":             false,
		"https://fcm.googleapis.com@example.org/a":             false,
		"https://example.org/.push.apple.com":                  false,
		"https://example.org#.push.apple.com":                  false,
		"https://push.example.org/" + strings.Repeat("a", 3e3): false,
		"fcm.googleapis.com/a":                                 false,
		"":                                                     false,
	} {
		sub.Endpoint = endpoint
		if err := p.Check(sub); (err == nil) != want {
			t.Errorf("%.60q: %v", endpoint, err)
		}
	}
}

func TestAnUnacceptedServiceIsNeverContacted(t *testing.T) {
	s := pushtest.NewWebPush(t)
	d := s.Subscribe()
	err := newPusher(t, push.Config{}).Send(t.Context(), d.Subscription, message(wire.PushRequest))
	if !errors.Is(err, push.ErrOperator) || !strings.HasSuffix(err.Error(), "--push-origin "+s.URL) || d.Attempts() != 0 {
		t.Errorf("got %v after %d attempts", err, d.Attempts())
	}
}

func TestBadKeysAreRefusedByName(t *testing.T) {
	p, d := webPushDevice(t)
	for name, spoil := range map[string]func(*wire.Subscription){
		"auth":   func(s *wire.Subscription) { s.Auth = s.Auth[1:] },
		"p256dh": func(s *wire.Subscription) { s.P256DH = make([]byte, wire.PointSize) },
		"VAPID":  func(s *wire.Subscription) { s.VAPID = make([]byte, 32) },
		"app":    func(s *wire.Subscription) { s.App = "javascript:0" },
	} {
		sub := d.Subscription
		spoil(&sub)
		if err := p.Check(sub); !errors.Is(err, push.ErrOperator) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnyBannerSurvivesTheTrip(t *testing.T) {
	p, d := webPushDevice(t)
	rapid.Check(t, func(r *rapid.T) {
		m := message(wire.PushRequest)
		m.Banner = rapid.SliceOfN(rapid.Byte(), 1, wire.MaxBanner).Draw(r, "banner")
		if got := deliver(t, p, d, m); !bytes.Equal(got.Banner, m.Banner) {
			r.Fatalf("arrived as %x", got.Banner)
		}
	})
}

func FuzzCheckedEndpointsLeadToKnownServices(f *testing.F) {
	f.Add("https://web.push.apple.com/a")
	f.Add("https://a@b.notify.windows.com:443/%2f?x#y")
	p, sub := newPusher(f, push.Config{}), pushtest.NewWebPush(f).Subscribe().Subscription
	f.Fuzz(func(t *testing.T, endpoint string) {
		sub.Endpoint = endpoint
		if p.Check(sub) != nil {
			return
		}
		u, err := url.Parse(endpoint)
		if err != nil || u.Scheme != "https" || u.Port() != "" && u.Port() != "443" {
			t.Fatalf("accepted %q", endpoint)
		}
		for _, domain := range []string{".googleapis.com", ".google.com", ".mozilla.com", ".push.apple.com", ".notify.windows.com"} {
			if strings.HasSuffix(strings.ToLower(u.Hostname()), domain) {
				return
			}
		}
		t.Fatalf("accepted %q", endpoint)
	})
}
