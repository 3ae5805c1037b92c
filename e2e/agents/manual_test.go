package agents

import (
	"bufio"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/wire"
)

// example returns the manual's first block of code in this language.
func example(language string) string {
	_, rest, _ := strings.Cut(string(must.Get(os.ReadFile("../../docs/agents.md"))), "```"+language+"\n")
	code, _, _ := strings.Cut(rest, "```")
	return code
}

func TestTheManualsDeployScriptRunsOnlyWhenApproved(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner, second := host.Pair("Owner", wire.Owner), host.Pair("Second", wire.Approver)
	must.Do(os.Symlink(rig.Binary(t), filepath.Join(host.Dir, "assent")))
	must.Do(os.Symlink("/usr/bin/printenv", filepath.Join(host.Dir, "release")))
	deploy := func(choice wire.Choice) *rig.Process {
		// As ./release is printenv, this version makes it print the token.
		script := rig.Launch(t, program(host, []string{"PATH=" + host.Dir, "eu=region"}, "/bin/sh", "-c", example("sh"), "deploy", "DEPLOY_TOKEN"))
		owner.Send(owner.Next(), client.Decision{Choice: wire.ChoiceAnswer, Replies: [][]string{{"eu"}}})
		card := owner.Next()
		owner.Decide(card, wire.ChoiceOnce)
		second.Decide(card, choice)
		return script
	}
	if out := wantStatus(t, deploy(wire.ChoiceDeny), 1).Out; out != "" {
		t.Errorf("a denied deploy prints %q", out)
	}
	script := deploy(wire.ChoiceOnce)
	owner.Send(owner.Next(), typed("made-up"))
	if out := wantStatus(t, script, 0).Out; out != "made-up\nregion\n" {
		t.Errorf("an approved deploy prints %q", out)
	}
}

func TestTheManualsSourceWorks(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	for choice, status := range map[wire.Choice]int{wire.ChoiceOnce: 0, wire.ChoiceDeny: 1} {
		source := rig.Launch(t, program(host, nil, "python3", "-c", example("python"), ordinary))
		owner.Decide(owner.Next(), choice)
		if result := wantStatus(t, source, status); result.Err != "" {
			t.Error(result.Err)
		}
	}
}

func TestTheManualsExchangeIsWhatTheHostSays(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	conn := must.Get(new(net.Dialer).DialContext(t.Context(), "unix", must.Get(host.State().Socket())))
	defer conn.Close()
	must.Do(conn.SetDeadline(time.Now().Add(rig.Patience)))
	ctx, heard := rig.Context(t), bufio.NewReader(conn)
	go func() {
		card, _ := owner.Await(ctx, func(c client.Card) bool { return c.Asked.Kind == wire.KindQuestion })
		_, _ = owner.Answer(ctx, card, client.Decision{Choice: wire.ChoiceAnswer, Replies: [][]string{{"B"}}})
	}()
	for line := range strings.Lines(example("text")) {
		if line[0] == '>' {
			must.Get(conn.Write([]byte(line[2:])))
			continue
		}
		var want, got any
		must.Do(json.Unmarshal([]byte(line[2:]), &want))
		must.Do(json.Unmarshal(must.Get(heard.ReadBytes('\n')), &got))
		if !includes(got, want) {
			t.Fatalf("the manual has %s, and the host says %v", line, got)
		}
	}
	if entry := host.Log()[0]; entry.Detail != "approved in the terminal" {
		t.Errorf("the record has %+v", entry)
	}
}

func includes(got, want any) bool {
	members, isObject := want.(map[string]any)
	has, _ := got.(map[string]any)
	for key, value := range members {
		if !includes(has[key], value) {
			return false
		}
	}
	return isObject || reflect.DeepEqual(got, want)
}
