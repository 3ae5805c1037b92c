package setup

import (
	"testing"

	"assent/internal/testkit"
)

func TestHermesHomeInTheEnvironmentComesBeforeTheSavedOne(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write(".hermes/config.yaml", handKept)
	c.write("scratch/config.yaml", handKept)
	c.Must("connect", "hermes")
	connected := c.read(".hermes/config.yaml")
	c.Env = append(c.Env, "HERMES_HOME="+c.path("scratch"))
	c.Must("mode", "off")
	if c.read(".hermes/config.yaml") != connected {
		t.Fatal("the other Hermes no longer asks")
	}
	testkit.Contains(t, c.read("scratch/config.yaml"), "off")
}

func TestUninstallFindsTheUsualHomeBesideTheSavedOne(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	for _, name := range []string{".hermes", "bots"} {
		c.write(name+"/config.yaml", handKept)
		c.Must("connect", "hermes", "--hermes-home", c.path(name))
	}
	c.Must("uninstall", "--hermes-home", c.path("misspelt"))
	if usual, saved := c.read(".hermes/config.yaml"), c.read("bots/config.yaml"); usual != handKept || saved != handKept {
		t.Fatalf("left are:\n%s\n%s", usual, saved)
	}
}
