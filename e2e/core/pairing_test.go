package core

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/push/pushtest"
	"assent/wire"
)

var linkPattern = regexp.MustCompile(`http\S+#pair=\S+\n`)

func TestALaterDeviceSeesNothingUntilAnOwnerAgrees(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	refused(t, host.Run("pair", "--role", "viewer"), "first device must be an owner")
	pixel := pairTerminal(host, "Pixel")
	for _, choice := range []string{"deny", "once"} {
		later := terminal{rig.NewHome(t)}
		link := decode[wire.Invited](t, host.Must("pair", "--json", "--role", " Approver")).URL
		joining := later.Go("phone", "pair", link, "--name", "pixel")
		card := pixel.next()
		rig.Eventually(t, "the code", func() bool { return strings.Contains(joining.Output(), "Its code is") })
		code := regexp.MustCompile(`\w{4} \w{4}`).FindString(strings.TrimPrefix(joining.Output(), "Waiting for an owner to confirm this device. Its code is"))
		testkit.EqualNamed(t, "the card", card.Text, "pixel 2 (code "+code+") wants to join as an approver")
		refused(t, later.Run("phone", "list"), "not paired")
		refused(t, rig.NewHome(t).Run("phone", "pair", link), "has been used")
		pixel.Must("phone", "answer", card.ID, choice)
		if choice == "deny" {
			refused(t, joining.Wait(), "turned this device down")
			refused(t, later.Run("phone", "pair", link), "turned this device down")
			continue
		}
		testkit.EqualNamed(t, "admitted", joining.Wait().Out, "Paired with desk as pixel 2.\n")
		later.Must("phone", "pair", link)
	}
	testkit.EqualNamed(t, "devices", len(decode[[]wire.DeviceStatus](t, host.Must("devices", "--json"))), 2)
}

func TestRemovingADeviceTakesEffectAtOnceAndIsAnnounced(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	notices := make(chan string, 100)
	pixel := host.PairWith("Pixel", owner, client.Options{OnEvent: func(e client.Event) {
		if e.Notice != nil && e.Notice.Text != "" {
			notices <- e.Notice.Text
		}
	}}, "")
	lost, asleep := host.Pair("Lost phone", wire.Owner), host.Pair("Asleep", wire.Owner)
	asleep.Close()
	ask := host.Go("ask", "approval", "make deploy")
	card := lost.NextOf(wire.KindApproval)
	host.Must("devices", "remove", "lost", "PHONE")
	host.Must("devices", "remove", asleep.ID().Code())
	_, answerErr := lost.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceOnce})
	_, listErr := rig.Connect(t, asleep.Pairing(), client.Options{}).Cards(rig.Context(t))
	testkit.EqualNamed(t, "the removed", []bool{answerErr != nil, wire.CodeOf(listErr) == wire.CodeNotPaired}, []bool{true, true})
	pixel.Decide(pixel.NextOf(wire.KindApproval), wire.ChoiceDeny)
	testkit.EqualNamed(t, "the script", ask.Wait().Status, 1)
	for text := ""; text != "Lost phone was removed on desk"; {
		select {
		case text = <-notices:
		case <-rig.Context(t).Done():
			t.Fatal("the removal was not announced")
		}
	}
	refused(t, host.Run("devices", "remove", "Pixel"), "last owner")
	refused(t, host.Run("devices", "remove", "Nobody"), `no device is named "Nobody"`)
}

func TestResetUnpairsAllAndKeepsTheRecordAndWhatWaits(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	old, before := host.Pair("Old", wire.Owner), host.Status().ID
	ask := host.Go("ask", "approval", "make deploy")
	card := old.Next()
	host.Must("reset")
	if _, err := old.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceOnce}); err == nil || host.Status().ID == before {
		t.Fatal("the old device or the old identity still works")
	}
	phone := pairTerminal(host, "New")
	phone.Must("phone", "answer", phone.next().ID, "once")
	log := host.Log()
	testkit.EqualNamed(t, "script and oldest entry", []any{ask.Wait().Status, log[len(log)-1].Text}, []any{0, "Old was paired as an owner"})
}

func TestAnInvitationFromBeforeARestartSaysSo(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	link := host.Invite(owner)
	host.Restart()
	refused(t, rig.NewHome(t).Run("phone", "pair", link), "expired")
}

func TestAnInvitationHoldsThePublicAddressOrSaysThatAPhoneCannotReachIt(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	testkit.EqualNamed(t, "the warning", strings.Contains(host.Must("pair"), "--url"), true)
	host.Args = []string{"--url", " Assent.Example.org:8443/tools/approve "}
	host.Restart()
	wide := host.Must("pair")
	host.Env = []string{"COLUMNS=40"}
	narrow := host.Must("pair")
	for _, output := range []string{wide, narrow} {
		testkit.EqualNamed(t, "the link", strings.HasPrefix(linkPattern.FindString(output), "https://assent.example.org:8443/tools/approve/#pair="), true)
		testkit.EqualNamed(t, "a warning", strings.Contains(output, "--url"), false)
	}
	testkit.EqualNamed(t, "the code", []bool{strings.Contains(wide, "█"), strings.Contains(narrow, "█"), strings.Contains(narrow, "No QR code")}, []bool{true, false, true})
}

func TestAChangeOfSettingsCannotBeReplayed(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	settings, err := phone.Settings(rig.Context(t))
	testkit.EqualNamed(t, "settings", err, nil)
	call := wire.Call{Change: &wire.Change{Token: settings.Token, Edit: `{"rules":{"ask_sudo":true}}`}}
	_, err = phone.Call(rig.Context(t), call)
	testkit.EqualNamed(t, "first", err, nil)
	phone.Edit(wire.Edit{Rules: &wire.RulesEdit{AskSudo: new(false)}})
	reply, err := phone.Call(rig.Context(t), call)
	testkit.EqualNamed(t, "again", []any{wire.CodeOf(err), reply.Settings.Rules.AskSudo}, []any{wire.CodeStale, false})
}

func TestStoppingTheHostHidesNoChange(t *testing.T) {
	t.Parallel()
	service, home := pushtest.NewWebPush(t), rig.NewHome(t)
	hermesHome := filepath.Join(home.Dir, "hermes")
	testkit.EqualNamed(t, "hermes", errors.Join(os.Mkdir(hermesHome, 0o700), os.WriteFile(filepath.Join(hermesHome, "config.yaml"), []byte("a: 1\n"), 0o600)), nil)
	home.Env = []string{"ASSENT_PUSH_ORIGIN=" + service.URL, "HERMES_HOME=" + hermesHome}
	host := home.Start()
	phone, address := host.Pair("Pixel", wire.Owner), service.Subscribe()
	host.Pair("Tablet", wire.Owner)
	testkit.EqualNamed(t, "subscribe", phone.Subscribe(rig.Context(t), address.Subscription), nil)
	phone.Close()
	hears := func(text string) {
		t.Helper()
		rig.Eventually(t, "a banner that says "+text, func() bool {
			return slices.ContainsFunc(address.Received(), func(d pushtest.Delivery) bool {
				banner, _ := phone.OpenBanner(d.Push)
				return strings.Contains(banner.Text, text)
			})
		})
	}
	host.Running.Kill()
	host.Must("mode", "off")
	host.Restart()
	hears("Never ask")
	host.Running.Kill()
	host.Must("devices", "remove", "Tablet")
	hears("Tablet was removed")
	host.Must("reset")
	hears("was reset")
}

func TestAfterAResetAWaitingDeviceIsToldAndATerminalPairsAgain(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop")
	joining := rig.NewHome(t).Go("phone", "pair", host.Invite(owner))
	phone.next()
	host.Must("reset")
	refused(t, joining.Wait(), "was reset")
	phone.Must("phone", "pair", host.Invite(owner))
	testkit.EqualNamed(t, "what waits", phone.list(), []listed{})
}
