package setup

import (
	"os"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/hostdb"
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

func TestSetupAndDoctorSayToRunAHermesThatHasNoHomeYet(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.write("bin/hermes", "#!/bin/sh\n")
	testkit.Check(t, os.Chmod(c.path("bin/hermes"), 0o700)) //nolint:gosec // It must count as a program.
	process, _ := c.unattended(c.Command("setup"))
	examined := c.Run("doctor").Out
	interrupt(t, process)
	for _, output := range []string{process.Output(), examined} {
		said := strings.Join(strings.Fields(output), " ")
		testkit.Contains(t, said, "Run `hermes` once, and then `assent connect hermes`.")
		if strings.Contains(said, "Once you have installed one") {
			t.Error(said)
		}
	}
}

func TestARestoreCarriesNoPathOfTheOldComputer(t *testing.T) {
	t.Parallel()
	old, c := newComputer(t), newComputer(t)
	old.write(".hermes/config.yaml", handKept)
	old.Must("connect", "hermes")
	c.write("fcm.json", "{}")
	testkit.Check(t, old.state().SetConfig(map[string]string{"hermes": old.path(".hermes/hermes"), "apns-key": "~/push.p8", "apns-topic": "org.example.app", "fcm-credentials": c.path("fcm.json")}))
	testkit.Check(t, must.Get(hostdb.Open(old.state().HostDB())).Close())
	old.Must("backup", c.path("backup.zip"))
	testkit.Check(t, os.RemoveAll(old.path(".hermes")))

	c.write(".hermes/config.yaml", handKept)
	testkit.Contains(t, c.Must("restore", c.path("backup.zip"), "--yes"), "leave out hermes-home,", "leave out hermes,", "leave out apns-key, apns-topic,")
	c.Must("connect", "hermes")
	testkit.Equal(t, []string{c.saved("hermes-home"), c.saved("apns-key") + c.saved("apns-topic"), c.saved("fcm-credentials")}, []string{c.path(".hermes"), "", c.path("fcm.json")})
}
