package faults

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/internal/must"
	"assent/push/pushtest"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

// marker is in every text that a relay must not learn.
const marker = "QuinceMarmalade"

// readable reports whether data has text: plain, in hex, or in base64 at any of its three offsets.
func readable(data []byte, text string) bool {
	forms := []string{text, hex.EncodeToString([]byte(text))}
	for skip := range 3 {
		part := []byte(text[skip : len(text)-(len(text)-skip)%3])
		forms = append(forms, base64.StdEncoding.EncodeToString(part), base64.URLEncoding.EncodeToString(part))
	}
	return slices.ContainsFunc(forms, func(form string) bool { return bytes.Contains(data, []byte(form)) })
}

func filesIn(dir string) (all []byte) {
	must.Do(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all = append(all, must.Get(fs.ReadFile(os.DirFS(dir), path))...)
		}
		return err
	}))
	return all
}

// converse asks every kind of request. Each waits until it has been pushed, and so has been in the relay's store.
func converse(t *testing.T, service *pushtest.WebPush, nodes ...*rig.Relay) (places map[string][]byte, hostID wire.Party) {
	middle, tape := newMiddle(t, nodes[0].Listen, nodes[len(nodes)-1].Listen), &tape{}
	middle.set(tape.record)
	host := rig.Start(t, append(rig.Via(middle.address), "--host-name", marker)...)
	owner, asleep, address := host.Pair(marker, wire.Owner), host.Pair("Asleep", wire.Owner), service.Subscribe()
	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{AskSudo: new(true)}})
	must.Do(asleep.Subscribe(rig.Context(t), address.Subscription))
	asleep.Close()
	for _, kind := range []string{"approval", "question", "secret", "sudo"} {
		ask := host.Go("ask", kind, marker, "--from", marker)
		card := owner.Next()
		for address.Next(t).ID != card.Asked.ID {
			continue
		}
		decision := client.Decision{Choice: wire.ChoiceAnswer, Replies: [][]string{{marker}}}
		if kind == "approval" {
			decision = client.Decision{Choice: wire.ChoiceDeny, Note: marker}
		} else if kind != "question" {
			decision.Values = wire.Values{wire.ValueField: marker}
		}
		owner.Send(card, decision)
		if !strings.Contains(ask.Wait().Out+ask.Wait().Err, marker) {
			t.Fatalf("the %s's answer did not arrive: %+v", kind, ask.Wait())
		}
	}
	must.Get(owner.Call(rig.Context(t), wire.Call{History: &wire.Query{Search: marker}}))
	tape.mu.Lock()
	defer tape.mu.Unlock()
	places = map[string][]byte{"the messages": slices.Concat(tape.frames...)}
	for _, push := range address.Received() {
		places["the pushes, decrypted"] = append(places["the pushes, decrypted"], push.Body...)
	}
	for _, node := range nodes {
		places["the logs"] = append(places["the logs"], node.Running.Output()...)
	}
	if bytes.Contains(places["the logs"], []byte(address.Subscription.Endpoint)) {
		t.Error("the logs have a push address")
	}
	return places, owner.Pairing().Host
}

func wantBlind(t *testing.T, places map[string][]byte) {
	for place, data := range places {
		if len(data) == 0 || readable(data, marker) {
			t.Errorf("%s (%d bytes) are empty, or hold the marker", place, len(data))
		}
	}
}

func TestARelayOnItsOwnStoreLearnsNoText(t *testing.T) {
	t.Parallel()
	service := pushtest.NewWebPush(t)
	node := rig.StartRelay(t, "--push-origin", service.URL)
	places, _ := converse(t, service, node)
	places["the files"] = filesIn(node.Dir)
	if !readable(places["the files"], service.URL) {
		t.Error("the search does not even find the push address in the relay's files")
	}
	wantBlind(t, places)
}

func TestRedisLearnsNoText(t *testing.T) {
	t.Parallel()
	redis, service := redistest.Start(t, "--appendonly", "yes"), pushtest.NewWebPush(t)
	// The monitor sees what nodes publish to each other too, which no file holds.
	monitor := rig.Launch(t, exec.CommandContext(t.Context(), tools.Path(t, "redis", "redis-cli"), "-u", redis.URL, "monitor"))
	rig.Eventually(t, "the monitor", func() bool { return monitor.Output() != "" })
	args := []string{"--redis", redis.URL, "--push-origin", service.URL}
	places, host := converse(t, service, rig.StartRelay(t, args...), rig.StartRelay(t, args...))
	must.Do(redis.Client.Echo(t.Context(), "the end").Err())
	rig.Eventually(t, "the monitor to catch up", func() bool { return strings.Contains(monitor.Output(), "the end") })
	places["the commands to Redis"], places["the files of Redis"] = []byte(monitor.Output()), filesIn(redis.Dir)
	if seen := monitor.Output(); !strings.Contains(seen, host.String()) || !strings.Contains(strings.ToLower(seen), "publish") {
		t.Error("the monitor saw nothing of this host")
	}
	wantBlind(t, places)
}
