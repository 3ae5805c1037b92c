package setup

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"assent/e2e/rig"
	"assent/internal/testkit"
)

const handKept = "# My bot\napprovals:\n  mode: smart  # usual\n  timeout: 60\n"

func TestANewUserGoesFromNothingToAPairedPhoneAndBack(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.joinTailnet()
	c.write(".hermes/config.yaml", handKept)
	c.write(".hermes/profiles/coder/SOUL.md", "")
	c.editTailnet(func(n *tailnet) { n.add("443", "http://127.0.0.1:3000", false) })
	theirs := readTailnet(c.user).served()

	push := c.pushService()
	c.offPath = true

	s := c.terminal(wide)
	testkit.Contains(t, s.shows("Choose [1]"), "anyone can load", "A public address from your Tailscale (recommended)")
	if readTailnet(c.user).served() != theirs {
		t.Fatal("the address was opened before the question")
	}
	s.press("\r")
	testkit.Contains(t, s.shows("Connect Hermes"), "default and coder", "five minutes")
	if c.read(".hermes/config.yaml") != handKept {
		t.Fatal("Hermes was changed before the question")
	}
	testkit.Contains(t, s.shows("Connect Hermes"), "messages in your name")
	s.reply("Connect Hermes", " Y ", "in the background", "", "Add the `assent` command", "")
	testkit.Contains(t, s.shows("Waiting for your device"), "█")
	phone := c.pairPhone(s.link())
	c.seesTestBanner(s, phone, push)
	s.ends(0)
	if c.read("bin/assent") == "" {
		t.Fatal("there is no command")
	}

	if funnel := readTailnet(c.user).Serve.AllowFunnel; len(funnel) != 1 || !funnel[nodeName+":8443"] || c.read("enabled") != "assent.service" {
		t.Fatalf("Funnel is on for %v, and %q is enabled", funnel, c.read("enabled"))
	}
	c.isAsked(phone)

	// A second run changes nothing, and does not even restart the service.
	pid := c.status().PID
	s = c.terminal(wide, "setup")
	s.reply("Keep https://desk.example.com:8443/?", "", "test banner?", "")
	s.ends(0)
	if c.status().PID != pid {
		t.Fatal("the service was restarted")
	}
	testkit.Contains(t, c.Must(), "Pixel")

	s = c.terminal(wide, "uninstall")
	s.reply("Uninstall?", "", "brought back", "")
	s.shows("--delete-data")
	s.ends(0)
	if want := strings.Replace(handKept, "60", "300", 1); c.read(".hermes/config.yaml") != want {
		t.Fatalf("Hermes is left with:\n%s", c.read(".hermes/config.yaml"))
	}
	if readTailnet(c.user).served() != theirs || c.status() != nil || c.read(unitFile)+c.read("enabled")+c.read("bin/assent")+c.read(".hermes/plugins/assent/assent.json") != "" {
		t.Fatal("something of Assent is left")
	}
	testkit.Contains(t, c.Must("devices"), "Pixel")
	c.Must("uninstall", "--delete-data")
	if left, err := os.ReadDir(c.Dir); !os.IsNotExist(err) {
		t.Fatalf("the state folder still holds %v", left)
	}
}

func TestWithoutATerminalNothingIsAskedOrExposed(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".hermes/config.yaml", handKept)
	first, link := c.unattended(c.Command())
	testkit.Contains(t, first.Output(), "Connected the profile default", "a phone will not reach it", "--url")
	if !strings.HasPrefix(link, "http://"+c.listen+"/#") || strings.ContainsAny(first.Output(), "\x1b\r") {
		t.Fatalf("got %q", first.Output())
	}
	if c.read(".hermes/config.yaml") != handKept+"plugins:\n  enabled:\n    - assent\n" || readTailnet(c.user).served() != "{}" || c.read(unitFile) != "" {
		t.Fatal("more than the plugin was installed")
	}
	phone := c.pairPhone(link)
	c.isAsked(phone)
	interrupt(t, first)

	again := c.Go()
	c.awaitHost()
	c.isAsked(phone)
	interrupt(t, again)
	if strings.Contains(again.Output(), "Hermes") {
		t.Fatalf("setup ran again:\n%s", again.Output())
	}
}

func TestABrokenHermesConfigDoesNotStopSetup(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".hermes/config.yaml", "a: 1\n\tb: 2\n")
	process, _ := c.unattended(c.Command())
	testkit.Contains(t, process.Output(), "config.yaml: line 2:")
}

func TestTheCodeFitsOrIsLeftOutAndTheLinkIsAlwaysPrinted(t *testing.T) {
	t.Parallel()
	address := "https://a-rather-long-name-for-a-computer.some-tailnet-name.example.com:10000/tools/approve/"
	for columns, want := range map[uint16]string{80: "█", 40: "No QR code"} {
		s := newComputer(t).terminal(columns, "setup", "--url", address, "--no-check", "--service=false")
		shown := s.shows("It works once")
		testkit.Contains(t, shown, want, address+"#pair=")
		for line := range strings.Lines(shown) {
			if strings.Contains(line, "█") && len([]rune(line)) > int(columns)+1 {
				t.Fatalf("the code is wider than %d columns", columns)
			}
		}
	}
}

func TestAPhoneJoinsAfterATrialOnThisComputer(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.joinTailnet()
	s := c.terminal(wide, "setup", "--no-test", "--service=false")
	s.reply("Choose [1]", "9", "Type a number", "5")
	browser := c.pairPhone(s.link())
	s.shows("Ctrl-C stops it")
	s.press(ctrlC)
	s.ends(0)

	s = c.terminal(wide, "setup", "--tailscale", "Serve", "--no-test", "--service=false")
	s.reply("Pair a device at the new address?", "")
	joining := c.newPhone().Go("phone", "pair", s.link(), "--name", "iPhone")
	browser.answer("", "once")
	s.shows("Paired iPhone")
	if joining.Wait().Status != 0 || len(readTailnet(c.user).Serve.AllowFunnel) != 0 {
		t.Fatalf("not joined, or public: %s", joining.Output())
	}
}

func TestUninstallDeletesOnlyItsOwnFiles(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	testkit.Check(t, os.WriteFile(c.state().Path("notes.txt"), nil, 0o600))
	host, _ := c.unattended(c.Command())
	testkit.Contains(t, c.Run("uninstall", "--delete-data").Err, "stop it first")
	interrupt(t, host)
	c.Must("uninstall", "--delete-data")
	if left, _ := os.ReadDir(c.Dir); len(left) != 1 || left[0].Name() != "notes.txt" {
		t.Fatalf("the folder holds %v", left)
	}
}

func TestSetupNamesTheHermesThatNeedsARestart(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".hermes/config.yaml", handKept)
	c.write("other/config.yaml", handKept)
	start := func(env ...string) string {
		cmd := exec.Command("sleep", "600")
		cmd.Args[0], cmd.Env = "hermes", append([]string{"HOME=" + c.user}, env...)
		return fmt.Sprintf("Restart `hermes` (process %d)", rig.Launch(t, cmd).Process.Pid)
	}
	ours, anothers := start(), start("HERMES_HOME="+c.path("other"))
	process, _ := c.unattended(c.Command())
	for _, said := range []string{process.Output(), c.Must("status"), c.doctor()} {
		if !strings.Contains(said, ours) || strings.Contains(said, anothers) {
			t.Fatalf("want %q and not %q in:\n%s", ours, anothers, said)
		}
	}
}

func TestSetupConnectsClaudeCodeOnlyWithConsentAndUninstallUndoesIt(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".claude/settings.json", "{}\n")
	process, _ := c.unattended(c.Command("setup"))
	testkit.Contains(t, process.Output(), "`assent connect claude-code` connects it")
	testkit.Contains(t, c.Must("status"), "Claude Code is not connected")
	interrupt(t, process)

	process, _ = c.unattended(c.Command("setup", "--yes"))
	testkit.Contains(t, c.Must("status"), "Claude Code is connected")
	testkit.Contains(t, c.doctor(), "hook ok")
	interrupt(t, process)
	c.Must("uninstall")
	if left := c.read(".claude/settings.json"); left != "{}\n" {
		t.Fatalf("the settings are left as %s", left)
	}
}

func TestSetupOffersToMakeAHermesAskThatNeverDoes(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".hermes/config.yaml", "approvals: {mode: off, timeout: 600}\n")
	s := c.terminal(wide, "setup", "--local", "--service=false")
	s.reply("Connect Hermes", "", "Have it ask you first?", "")
	s.link()
	testkit.Contains(t, c.Must("mode"), "Smart", "600")
}
