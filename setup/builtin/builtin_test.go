package builtin

import (
	"strings"
	"testing"
	"time"
)

func TestAnAddressIsJudgedByItsStepNameAndKey(t *testing.T) {
	const day, name = 24 * time.Hour, "assent.example.ts.net"
	now := time.Now()
	for _, c := range []struct {
		state          State
		fault, warning string
	}{
		{state: State{Step: Ready, Name: name}},
		{state: State{Step: Ready, Name: name, Expires: now.Add(15 * day)}},
		{state: State{Step: Ready, Name: name, Expires: now.Add(13 * day)}, warning: "days left: 13"},
		{state: State{Step: Ready, Name: name, Expires: now.Add(-time.Second)}, fault: "sign in again"},
		{state: State{Step: Ready, Name: "renamed.example.ts.net"}, fault: "its old name"},
		{state: State{Step: NeedsFunnel}, fault: "no longer allows Funnel"},
		{state: State{}, fault: "network"},
	} {
		got := judge(c.state, "https://"+name+"/", now)
		if !strings.Contains(got.Fault, c.fault) || !strings.Contains(got.Warning, c.warning) || (got.Fault+got.Warning == "") != (c.fault+c.warning == "") {
			t.Errorf("%+v: got %+v", c.state, got)
		}
	}
}

func TestANodeServesOnlyUnderTheNameThatDevicesKnow(t *testing.T) {
	const known = "assent.example.ts.net"
	for name, want := range map[string]bool{known: true, "renamed.example.ts.net": false} {
		served := false
		address := serveIfSound(State{Step: Ready, Name: name}, "https://"+known+"/", func() error {
			served = true
			return nil
		})
		if served != want || (address.Fault == "") != want {
			t.Errorf("%s: served is %t, and the address is %+v", name, served, address)
		}
	}
}
