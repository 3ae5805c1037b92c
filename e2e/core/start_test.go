package core

import (
	"bufio"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/e2e/rig"
	"assent/host/daemon"
	"assent/internal/testkit"
	"assent/wire"
)

func TestAHostThatCannotStartSaysWhyAndDisturbsNoOther(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	ask := host.Go("ask", "approval", "make deploy")
	card := phone.Next()
	refused(t, host.Run("run", "--listen", "127.0.0.1:0"), "already running")
	other := rig.NewHome(t)
	refused(t, other.Run("run", "--listen", host.Listen), "already in use")
	refused(t, other.Run("run", "--listen", "127.0.0.1:0", "--url", "http://192.0.2.1"), "plain HTTP")
	turnedAway := other.Start("--relay", host.Listen)
	testkit.EqualNamed(t, "a host that its relay refuses", strings.Contains(turnedAway.Must("status"), "admits only that one"), true)
	turnedAway.Running.Kill()
	other.Dir = filepath.Join(other.Dir, strings.Repeat("long", 25))
	refused(t, other.Run("run"), "too long")
	phone.Decide(card, wire.ChoiceOnce)
	testkit.EqualNamed(t, "the script", ask.Wait().Status, 0)
}

func TestNothingIsOpenByAccident(t *testing.T) {
	t.Parallel()
	name, _, _ := net.SplitHostPort(daemon.DefaultListen)
	testkit.EqualNamed(t, "the default is loopback", wire.Loopback(name), true)
	home := rig.NewHome(t)
	testkit.EqualNamed(t, "chmod", os.Chmod(home.Dir, 0o755), nil) //nolint:gosec // The host must close it.
	host := home.Start()
	info, _ := os.Stat(host.Dir)
	testkit.EqualNamed(t, "the state folder", info.Mode().Perm(), 0o700)
	testkit.EqualNamed(t, "an invitation in a log", strings.Contains(host.Running.Output(), "#pair="), false)
}

func TestAFlagComesFromTheCommandLineThenItsVariableThenTheConfigFile(t *testing.T) {
	t.Parallel()
	home := rig.NewHome(t)
	config := filepath.Join(home.Dir, "config.yaml")
	testkit.EqualNamed(t, "write", os.WriteFile(config, []byte("\ufeff# mine\r\nURL:  file.example.org \r\nverbose: Yes\r\njson: off\r\n"), 0o600), nil)
	host := home.Start()
	testkit.EqualNamed(t, "file", host.Status().URL, "https://file.example.org/")
	testkit.EqualNamed(t, "a switch in words", strings.HasPrefix(host.Must("status"), "Host"), true)
	host.Env = []string{"ASSENT_URL=variable.example.org"}
	host.Restart()
	testkit.EqualNamed(t, "variable", host.Status().URL, "https://variable.example.org/")
	host.Args = []string{"--url", "flag.example.org"}
	host.Restart()
	testkit.EqualNamed(t, "flag", host.Status().URL, "https://flag.example.org/")
	testkit.EqualNamed(t, "write", os.WriteFile(config, []byte("url: a\n\tb: [\n"), 0o600), nil)
	refused(t, host.Run("status"), "line 2")
}

func TestTheSocketCanAskButNeverAnswerAndSurvivesBadLines(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	conn, err := net.Dial("unix", filepath.Join(host.Dir, "host.sock"))
	testkit.EqualNamed(t, "dial", err, nil)
	defer conn.Close()
	lines := bufio.NewScanner(conn)
	say := func(line string) wire.HostLine {
		_, err := conn.Write([]byte(line + "\r\n"))
		testkit.EqualNamed(t, "exchange", []any{err, lines.Scan()}, []any{nil, true})
		return decode[wire.HostLine](t, lines.Text())
	}
	const ask = `{"ref":"a","ask":{"kind":"approval","text":"ls","source":"host","later":1}}`
	testkit.EqualNamed(t, "before hello", say(ask).Error.Code, wire.CodeMalformed)
	testkit.EqualNamed(t, "hello", say(`{"hello":{"version":1,"source":"mine"}}`+"\n\n"+ask).State.Paired, true)
	card := phone.Next()
	testkit.EqualNamed(t, "its source", card.Asked.Source, "mine")
	for line, code := range map[string]wire.Code{
		`{"ref":"a","answer":{"choice":"once"}}`: wire.CodeMalformed,
		`{"hello":{"version":99,"source":"x"}}`:  wire.CodeVersion,
		`{"ref":"b","ask":{"kind":"device"}}`:    wire.CodeMalformed,
		ask:                                      wire.CodeMalformed,
		"not json":                               wire.CodeMalformed,
		strings.Repeat("x", wire.MaxFrame+1):     wire.CodeTooLarge,
	} {
		testkit.EqualNamed(t, wire.Shorten(line, 60), say(line).Error.Code, code)
	}
	testkit.EqualNamed(t, "still waits", len(phone.Waiting()), 1)
	testkit.EqualNamed(t, "confirming what nobody answered", say(`{"ref":"a","close":{"taken":true}}`).Ended.Outcome, wire.Withdrawn)
}
