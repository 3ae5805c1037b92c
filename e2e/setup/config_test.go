package setup

import (
	"os"
	"strings"
	"testing"

	"assent/internal/testkit"
	"assent/setup"
)

// configure adds lines to Assent's config file, as a person would.
func (c *computer) configure(lines string) {
	c.t.Helper()
	text, err := os.ReadFile(c.state().ConfigPath())
	testkit.Check(c.t, err)
	testkit.Check(c.t, os.WriteFile(c.state().ConfigPath(), append(text, lines...), 0o600)) //nolint:gosec // The folder is the test's own.
}

func (c *computer) savedAddress() setup.Address {
	c.t.Helper()
	config, err := c.state().Config()
	testkit.Check(c.t, err)
	return setup.SavedAddress(config)
}

func TestAConfigFileOfRelease010OpensWhole(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write("bots/config.yaml", handKept)
	c.configure("hermes-home: " + c.path("bots") + `
host-name: "42"
push-origin: https://a.example.com,https://b.example.com
tailscale: funnel
tailscale-target: http://127.0.0.1:8742
trusted-proxy: 127.0.0.1,::1
url: https://desk.example.com/
`)
	c.Go("run")
	c.awaitHost()
	testkit.Contains(t, c.Must("status"), "42, version", "https://desk.example.com/")
	testkit.Contains(t, c.Must("mode"), "60 s")
	if got := c.savedAddress(); got != (setup.Address{Tailscale: "funnel", Target: "http://127.0.0.1:8742", URL: "https://desk.example.com/"}) {
		t.Fatalf("the address is %+v", got)
	}

	c = newComputer(t)
	c.configure("acme: \"true\"\nacme-listen: :8443\nrelay: https://relay.example.com/\ntoken: a-token\nurl: https://app.example.com/\n")
	if got := c.savedAddress(); got != (setup.Address{ACME: true, ACMEListen: ":8443", Relay: "https://relay.example.com/", Token: "a-token", URL: "https://app.example.com/"}) {
		t.Fatalf("the address is %+v", got)
	}
}

func TestAnAddressWrittenByHandMeansToSetupWhatItMeansToRun(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.configure("URL: Desk.Example.com\r\nacme: Yes\r\ntailscale: Serve\r\nrelay: relay.example.com\r\n")
	if got := c.savedAddress(); got != (setup.Address{URL: "https://desk.example.com/", ACME: true, Tailscale: "serve", Relay: "https://relay.example.com/"}) {
		t.Fatalf("the address is %+v", got)
	}
}

func TestASavedRelayIsNoConsentToLoadTheAppFromIt(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.configure("relay: https://relay.example.com/\n")
	testkit.Contains(t, c.Run("setup", "--yes").Err, "--trust-relay")
}

func TestATypedFlagIsSavedAlsoWhenItsVariableIsSet(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.Env = append(c.Env, "ASSENT_HOST_NAME=shell", "ASSENT_JEV_KEY=off-the-disk")
	c.unattended(c.Command("setup", "--host-name", "desk"))
	if c.saved("host-name") != "desk" || c.saved("jev-key") != "" {
		t.Fatalf("saved are the name %q and the key %q", c.saved("host-name"), c.saved("jev-key"))
	}
}

func TestFlagsAreTakenAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	testkit.Contains(t, c.Must("service", "--JSON=Yes"), `"installed":false`)
	testkit.Contains(t, c.Must("service", "--json=off"), "There is no service")
	if help := c.Must("service", "--help"); !strings.Contains(help, "--json   print JSON\n") {
		t.Fatalf("a switch does not look like one:\n%s", help)
	}
}

func TestAMistakeInACommandLineNamesTheNextStep(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	for line, want := range map[string]string{
		"devices list":         "`assent devices --help`",
		"connect hermez":       "`assent connect --help`",
		"status --all":         "`assent status --help`",
		"service --json=maybe": "give yes or no",
	} {
		testkit.Contains(t, c.Run(strings.Fields(line)...).Err, want)
	}
}

func TestHomeNamesTheFolderWhoseConfigIsRead(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.configure("\tbroken")
	c.write("other/config.yaml", "timeout: soon\n")
	testkit.Contains(t, c.Run("askpass", "--home", c.path("other"), "Password:").Err, c.path("other/config.yaml"), "soon")
}

func TestAMisspeltKeyIsNamed(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.configure("lisen: localhost:1\nRelay_Listen: localhost:2\ntailscale-target: localhost:3\nhermes-home: /\n")
	if got := c.Run("service"); got.Status != 0 || strings.Count(got.Err, "\n") != 1 || !strings.Contains(got.Err, `"lisen"`) {
		t.Errorf("got %+v", got)
	}
}
