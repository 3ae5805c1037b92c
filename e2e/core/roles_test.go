package core

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/atomicfile"
	"assent/internal/testkit"
	"assent/wire"
)

func TestADeviceLimitedToOneBotLearnsNothingOfAnothersSettings(t *testing.T) {
	t.Parallel()
	home := rig.NewHome(t)
	config := filepath.Join(home.Dir, "hermes", "config.yaml")
	testkit.EqualNamed(t, "hermes", errors.Join(os.Mkdir(filepath.Dir(config), 0o700), os.WriteFile(config, []byte("a: 1\n"), 0o600)), nil)
	home.Env = []string{"HERMES_HOME=" + filepath.Dir(config)}
	host := home.Start()
	pixel, notices := host.Pair("Pixel", wire.Owner), make(chan string, 100)
	limited := host.PairWith("Helper", wire.Access{Role: wire.Viewer, Bots: []string{"Rev"}}, client.Options{OnEvent: func(e client.Event) {
		if e.Notice != nil && e.Notice.Text != "" && !strings.Contains(e.Notice.Text, "was paired") {
			notices <- e.Notice.Text
		}
	}}, "")
	testkit.EqualNamed(t, "allow", atomicfile.Write(config, []byte("command_allowlist: [payroll-export]\n"), 0o600), nil)
	knows := func(phone *rig.Phone) bool {
		reply, err := phone.Call(rig.Context(t), wire.Call{History: &wire.Query{Search: "payroll"}})
		testkit.EqualNamed(t, "history", err, nil)
		return len(reply.Page.Entries) > 0
	}
	rig.Eventually(t, "the owner to know", func() bool { return knows(pixel) })
	testkit.EqualNamed(t, "its history", knows(limited), false)
	testkit.EqualNamed(t, "its notice", <-notices, "The settings of another bot changed")
}

func TestAViewerCannotFillTheRecordThroughARefusedAnswer(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	host.Pair("Pixel", wire.Owner)
	viewer := host.Pair("Screen", wire.Viewer)
	host.Go("ask", "approval", "ls")
	_, err := viewer.Answer(rig.Context(t), viewer.Next(), client.Decision{Choice: wire.Choice(strings.Repeat("x", 400<<10))})
	testkit.EqualNamed(t, "refused, and kept", []bool{err != nil, len(wire.Marshal(host.Log())) > wire.MaxContext}, []bool{true, false})
}
