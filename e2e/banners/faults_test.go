package banners

import (
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/push/pushtest"
	"assent/wire"
)

func TestAPushThatMeetsAnOutageIsRetried(t *testing.T) {
	w := start(t)
	p := w.asleep("Pixel")[0]
	p.Refuse(pushtest.Refusal{Status: 503})
	w.raise(ordinary, time.Hour)
	if delivery, _ := p.banner(wire.PushRequest); delivery.Left == 0 || p.Attempts() < 2 {
		t.Errorf("%d attempts, with %d ms left", p.Attempts(), delivery.Left)
	}
	w.pushState(p, "the fault to clear", func(s wire.PushState) bool { return s == wire.PushState{Service: wire.WebPush} })
}

func TestARefusalShowsInStatusAndInTheTestAndKeepsTheAddress(t *testing.T) {
	w := start(t)
	p := w.asleep("Pixel")[0]
	p.RefuseAlways(pushtest.Refusal{Status: 403, Reason: "BadJwtToken"})
	w.raise(ordinary, time.Hour)
	w.pushState(p, "the fault to show", func(s wire.PushState) bool { return s.Fault != "" && !s.Dropped })
	if status := w.Must("status"); !strings.Contains(status, "403 (BadJwtToken)") || strings.Contains(status, p.Subscription.Endpoint) {
		t.Errorf("status says: %s", status)
	}
	if err := p.wake().TestPush(rig.Context(t)); err == nil || !strings.Contains(err.Error(), "403 (BadJwtToken)") {
		t.Errorf("the test says: %v", err)
	}
}

func TestADeadAddressIsDroppedAndDelaysNoOtherPhone(t *testing.T) {
	w := start(t)
	pockets := w.asleep("Dead", "Stalled", "Pixel")
	dead, stalled, pixel := pockets[0], pockets[1], pockets[2]
	dead.RefuseAlways(pushtest.Refusal{Status: 410})
	stalled.Delay(time.Hour)
	w.raise(ordinary, time.Hour)
	pixel.banner(wire.PushRequest)
	w.pushState(dead, "the address to be dropped", func(s wire.PushState) bool { return s.Dropped })

	before := dead.Attempts()
	w.raise("git push", time.Hour)
	pixel.banner(wire.PushRequest)
	if dead.wake().Next(); !dead.phone.Push().Dropped || dead.Attempts() != before {
		t.Errorf("the app hears %+v, after %d more attempts", dead.phone.Push(), dead.Attempts()-before)
	}
	dead.Device = w.service.Subscribe()
	dead.register()
	if err := dead.phone.TestPush(rig.Context(t)); err != nil {
		t.Errorf("the new address: %v", err)
	}
}

func TestPhoneSubscribeNeedsTheOriginToBeAccepted(t *testing.T) {
	t.Parallel()
	service, host, phone := pushtest.NewWebPush(t), rig.Start(t), rig.NewHome(t)
	phone.Must("phone", "pair", host.Invite(wire.Access{Role: wire.Owner}))
	endpoint := service.Subscribe().Subscription.Endpoint
	if refused := phone.Run("phone", "subscribe", endpoint); refused.Status == 0 || !strings.Contains(refused.Err, "--push-origin "+service.URL) {
		t.Errorf("without the flag: %+v", refused)
	}
	host.Args = []string{"--push-origin", service.URL}
	host.Restart()
	phone.Must("phone", "subscribe", endpoint)
	if got := host.Status().Devices[0].Push; got != (wire.PushState{Service: wire.WebPush}) {
		t.Errorf("with the flag: %+v", got)
	}
}

func TestNativeAppsGetGenericWordsUnlessTheyAskForTitles(t *testing.T) {
	t.Parallel()
	apple, google, home := pushtest.NewAPNs(t), pushtest.NewFCM(t), rig.NewHome(t)
	roots := filepath.Join(home.Dir, "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: apple.Certificate()}), 0o600); err != nil {
		t.Fatal(err)
	}
	home.Env = []string{"SSL_CERT_FILE=" + roots}
	w := world{Host: home.Start("--apns-url", apple.URL, "--apns-key", apple.KeyFile, "--apns-key-id", pushtest.APNsKeyID,
		"--apns-team-id", pushtest.APNsTeamID, "--apns-topic", pushtest.APNsTopic, "--fcm-url", google.URL, "--fcm-credentials", google.CredentialsFile)}
	iphone, android := &pocket{apple.Subscribe(false), w.Pair("iPhone", wire.Owner)}, &pocket{google.Subscribe(), w.Pair("Pixel", wire.Owner)}
	android.phone.Edit(wire.Edit{Self: &wire.SelfEdit{ClearTitles: new(true)}})
	titles := map[*pocket]string{iphone: "Approval needed", android: "Rev needs approval"}
	for p := range titles {
		p.register()
		p.phone.Close()
	}
	w.raise(ordinary, time.Hour)
	for p, title := range titles {
		delivery, banner := p.banner(wire.PushRequest)
		if seen := string(delivery.Seen); !strings.Contains(seen, `"title":"`+title+`"`) || strings.Contains(seen, ordinary) || banner.Text != ordinary {
			t.Errorf("%s saw %s, and the app %+v", p.Subscription.Service, seen, banner)
		}
	}
}

func TestABannerIsReplacedAlsoIfItsRequestEndsWhileTheHostIsCutOff(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(*rig.Proxy){
		"closed": func(line *rig.Proxy) { line.SetDown(true) },
		"dead":   (*rig.Proxy).Freeze,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			service := pushtest.NewWebPush(t)
			line := rig.NewProxy(t, rig.StartRelay(t, "--push-origin", service.URL).Listen, 0)
			w := world{rig.Start(t, rig.Via(line.Address)...), service}
			p := w.asleep("Pixel")[0]
			ask := w.Go("ask", "approval", ordinary)
			p.banner(wire.PushRequest)

			cut(line)
			ask.Kill()
			rig.Eventually(t, "the request to end", func() bool { return w.Log()[0].Outcome == wire.Withdrawn })
			line.SetDown(true)
			line.SetDown(false)
			if _, banner := p.banner(wire.PushSettled); !strings.Contains(string(wire.Marshal(banner)), "withdrawn") {
				t.Errorf("the last banner is %+v", banner)
			}
		})
	}
}
