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
	same(t, "a host that its relay refuses", strings.Contains(turnedAway.Must("status"), "admits only that one"), true)
	turnedAway.Running.Kill()
	other.Dir = filepath.Join(other.Dir, strings.Repeat("long", 25))
	refused(t, other.Run("run"), "too long")
	phone.Decide(card, wire.ChoiceOnce)
	same(t, "the script", ask.Wait().Status, 0)
}

func TestNothingIsOpenByAccident(t *testing.T) {
	t.Parallel()
	name, _, _ := net.SplitHostPort(daemon.DefaultListen)
	same(t, "the default is loopback", wire.Loopback(name), true)
	home := rig.NewHome(t)
	same(t, "chmod", os.Chmod(home.Dir, 0o755), nil) //nolint:gosec // The host must close it.
	host := home.Start()
	info, _ := os.Stat(host.Dir)
	same(t, "the state folder", info.Mode().Perm(), 0o700)
	same(t, "an invitation in a log", strings.Contains(host.Running.Output(), "#pair="), false)
}

func TestAFlagComesFromTheCommandLineThenItsVariableThenTheConfigFile(t *testing.T) {
	t.Parallel()
	home := rig.NewHome(t)
	config := filepath.Join(home.Dir, "config.yaml")
	same(t, "write", os.WriteFile(config, []byte("\ufeff# mine\r\nURL:  file.example.org \r\nverbose: Yes\r\njson: off\r\n"), 0o600), nil)
	host := home.Start()
	same(t, "file", host.Status().URL, "https://file.example.org/")
	same(t, "a switch in words", strings.HasPrefix(host.Must("status"), "Host"), true)
	host.Env = []string{"ASSENT_URL=variable.example.org"}
	host.Restart()
	same(t, "variable", host.Status().URL, "https://variable.example.org/")
	host.Args = []string{"--url", "flag.example.org"}
	host.Restart()
	same(t, "flag", host.Status().URL, "https://flag.example.org/")
	same(t, "write", os.WriteFile(config, []byte("url: a\n\tb: [\n"), 0o600), nil)
	refused(t, host.Run("status"), "line 2")
}

func TestTheSocketCanAskButNeverAnswerAndSurvivesBadLines(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	conn, err := net.Dial("unix", filepath.Join(host.Dir, "host.sock"))
	same(t, "dial", err, nil)
	defer conn.Close()
	lines := bufio.NewScanner(conn)
	say := func(line string) wire.HostLine {
		_, err := conn.Write([]byte(line + "\r\n"))
		same(t, "exchange", []any{err, lines.Scan()}, []any{nil, true})
		return decode[wire.HostLine](t, lines.Text())
	}
	const ask = `{"ref":"a","ask":{"kind":"approval","text":"ls","source":"host","later":1}}`
	same(t, "before hello", say(ask).Error.Code, wire.CodeMalformed)
	same(t, "hello", say(`{"hello":{"version":1,"source":"mine"}}`+"\n\n"+ask).State.Paired, true)
	card := phone.Next()
	same(t, "its source", card.Asked.Source, "mine")
	for line, code := range map[string]wire.Code{
		`{"ref":"a","answer":{"choice":"once"}}`: wire.CodeMalformed,
		`{"hello":{"version":99,"source":"x"}}`:  wire.CodeVersion,
		`{"ref":"b","ask":{"kind":"device"}}`:    wire.CodeMalformed,
		ask:                                      wire.CodeMalformed,
		"not json":                               wire.CodeMalformed,
		strings.Repeat("x", wire.MaxFrame+1):     wire.CodeTooLarge,
	} {
		same(t, wire.Shorten(line, 60), say(line).Error.Code, code)
	}
	same(t, "still waits", len(phone.Waiting()), 1)
	same(t, "confirming what nobody answered", say(`{"ref":"a","close":{"taken":true}}`).Ended.Outcome, wire.Withdrawn)
}
