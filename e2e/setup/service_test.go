package setup

import (
	"os"
	"testing"

	"assent/internal/testkit"
)

func TestAnUpgradeReplacesProgramAndPluginAndKeepsThePairing(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".hermes/config.yaml", handKept)
	phone := c.pairPhone(linkIn(c.Must("setup", "--service")))
	const plugin = ".hermes/plugins/assent/__init__.py"
	current, program := c.read(plugin), c.state().Path("bin/assent")

	// Bytes after its end make another build of the same program.
	c.Must("service", "stop")
	// The file may be a second name for the program under test, so it is replaced and not written to.
	older, err := os.ReadFile(program)
	testkit.Check(t, err)
	testkit.Check(t, os.Remove(program))
	testkit.Check(t, os.WriteFile(program, append(older, "older"...), 0o700)) //nolint:gosec // It is a program.
	c.Must("service", "start")
	c.write(plugin, "# older")
	testkit.Contains(t, c.Must("service", "--json"), `"current":false`, `"running":true`)

	s := c.terminal(wide)
	s.reply("Replace it with this one?", "")
	s.ends(0)
	testkit.Contains(t, c.Must("service", "status", "--json"), `"current":true`, `"running":true`)
	if c.read(plugin) != current {
		t.Fatal("the plugin is still the older one")
	}
	c.isAsked(phone)

	c.Must("service", "uninstall")
	if c.status() != nil || c.read(unitFile) != "" {
		t.Fatal("the service is still there")
	}
}

func TestTheServiceRunsFromAFolderWithAQuoteInItsName(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.Dir = c.path(`o'b "50%" $x`)
	testkit.Check(t, c.state().SetConfig(map[string]string{"listen": c.listen}))
	c.Must("service", "install")
	testkit.Contains(t, c.Must("service", "--json"), `"installed":true`, `"running":true`)
}

func TestWithoutAServiceManagerNothingIsInstalled(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write("no-systemd", "")
	if result := c.Run("service", "install"); result.Status != 3 || c.read(unitFile) != "" {
		t.Fatalf("got %+v", result)
	} else {
		testkit.Contains(t, result.Err, "Failed to connect to bus", "assent run")
	}
	s := c.terminal(wide, "setup", "--local", "--no-test")
	c.pairPhone(s.link())
	s.shows("Ctrl-C stops it")
}
