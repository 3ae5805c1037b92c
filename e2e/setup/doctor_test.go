package setup

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"assent/agent"
	"assent/agent/hermes/hermestest"
	"assent/e2e/tools"
	"assent/internal/testkit"
)

// doctor returns its findings as lines of check, level, detail and remedy.
func (c *computer) doctor(args ...string) string {
	c.t.Helper()
	result := c.Run(append([]string{"doctor", "--json"}, args...)...)
	var findings []agent.Finding
	testkit.Check(c.t, json.Unmarshal([]byte(result.Out), &findings))
	if faulty := slices.ContainsFunc(findings, func(f agent.Finding) bool { return f.Level == agent.Fault }); faulty != (result.Status != 0) {
		c.t.Fatalf("status %d for %s", result.Status, result.Out)
	}
	var lines []string
	for _, f := range findings {
		if (f.Level == agent.OK) != (f.Remedy == "") {
			c.t.Fatalf("a remedy is missing or needless: %+v", f)
		}
		lines = append(lines, strings.Join([]string{f.Check, string(f.Level), f.Detail, f.Remedy}, " "))
	}
	return strings.Join(lines, "\n")
}

func TestDoctorNamesEachFaultWithItsRemedy(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.joinTailnet()
	c.write(".hermes/config.yaml", handKept)
	c.write("bin/hermes", "#!/bin/sh\necho 'Hermes Agent v0.99.1 (2030.1.1)'\n")
	testkit.Check(t, os.Chmod(c.path("bin/hermes"), 0o500)) //nolint:gosec // It is a program.
	testkit.Contains(t, c.doctor(), "host fault it has never run", "plugin fault it is missing", "hermes warning version 0.99.1", "--prove", "waits only 60 seconds", "sandbox warning")

	link := linkIn(c.Must("setup", "--tailscale", "funnel", "--service", "--time-to-answer", "10 m"))
	testkit.Contains(t, c.doctor(), "devices fault none is paired")
	c.pairPhone(link)
	c.write(".hermes/config.yaml", c.read(".hermes/config.yaml")+"terminal: {backend: docker}\n")
	healthy := c.doctor()
	testkit.Contains(t, healthy, "host ok", "service ok", "tailscale ok", "address ok", "certificate ok", "devices ok Pixel", "push warning Pixel", "plugin ok", "sandbox ok")
	if strings.Contains(healthy, " fault ") || strings.Contains(healthy, "approvals") {
		t.Fatal(healthy)
	}

	c.write("roots.pem", "")
	testkit.Contains(t, c.doctor(), "certificate fault", "address fault")
	c.editTailnet(func(n *tailnet) { n.remove("443", "") })
	c.Must("service", "stop")
	c.write(".hermes/config.yaml", "a: [\n")
	testkit.Contains(t, c.doctor(), "host fault it is not running", "service fault", "assent setup --tailscale funnel", "config.yaml: line 1")
}

func TestDoctorProvesTheWholePathOnTheUsersHermes(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".hermes/config.yaml", handKept)
	testkit.Contains(t, c.doctor("--prove", "--hermes", tools.Path(t, "hermes-"+hermestest.Latest, "hermes")), "hermes ok version "+hermestest.Latest, "proof ok")
	if c.read(".hermes/config.yaml") != handKept {
		t.Fatal("the user's own home was changed")
	}
	if left, _ := os.ReadDir(c.path("tmp")); len(left) > 0 {
		t.Fatalf("the proof left %v behind", left)
	}
	testkit.Contains(t, c.doctor("--prove", "--hermes", "false"), "proof fault")
}
