package backup

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"assent/check"
	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

// stoppedHost returns a state folder with one device, a rule, a grant, one entry and each of the other files.
// The name is in all of them, so that a test can tell two hosts apart.
func stoppedHost(t *testing.T, name string) (home.Dir, hostdb.State) {
	t.Helper()
	dir := home.Dir(testkit.TempDir(t))
	state := hostdb.State{
		Identity: wire.Bytes(name),
		Devices:  []wire.Device{{ID: wire.Sum([]byte(name)), Name: name, Access: wire.Access{Role: wire.Owner}}},
		Rules:    wire.Rules{List: []wire.Rule{{Action: wire.ActionDeny, Target: wire.TargetCommand, Pattern: name}}},
		Grants:   []wire.Grant{{Text: name}},
	}
	db := must.Get(hostdb.Open(dir.HostDB()))
	testkit.Check(t, errors.Join(db.Save(state, &wire.Entry{Event: wire.EventChange, Text: name}), db.Close()))
	for _, file := range []string{"config.yaml", "phone.json", "tailscale.json"} {
		testkit.WriteFile(t, dir.Path(file), name)
	}
	return dir, state
}

func backupOf(t *testing.T, dir home.Dir) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.zip")
	testkit.Check(t, Write(t.Context(), dir, path))
	return path
}

func open(t *testing.T, path string) *hostdb.DB {
	db := must.Get(hostdb.Open(path))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestARestoreBringsBackAllButTheGrantsAndKeepsWhatItReplaces(t *testing.T) {
	old, want := stoppedHost(t, "Pixel")
	here, replaced := stoppedHost(t, "iPad")
	restore := must.Get(Prepare(t.Context(), here, backupOf(t, old)))
	defer restore.Discard()
	testkit.Contains(t, restore.Summary(), "Pixel (owner)", "It unpairs: iPad (owner).")
	keptIn := must.Get(restore.Apply(t.Context()))

	db := open(t, here.HostDB())
	want.Grants = nil
	testkit.EqualNamed(t, "the restored state", must.Get(db.Load()), want)
	testkit.EqualNamed(t, "the news", db.News(), []string{restore.Announcement()})
	if report := must.Get(db.Verify(nil)); report.Entries != 2 || len(report.Faults) > 0 {
		t.Errorf("the restored record is %+v", report)
	}
	kept := func(file string) string { return must.Get(filepath.Glob(filepath.Join(keptIn, file+".*")))[0] }
	testkit.EqualNamed(t, "the kept state", must.Get(open(t, kept("host.db")).Load()), replaced)
	for _, file := range []string{"config.yaml", "phone.json", "tailscale.json"} {
		testkit.EqualNamed(t, "the restored "+file, testkit.ReadFile(t, here.Path(file)), "Pixel")
		testkit.EqualNamed(t, "the kept "+file, testkit.ReadFile(t, kept(file)), "iPad")
	}
}

func TestABackupReplacesOnlyAnEarlierBackup(t *testing.T) {
	dir, _ := stoppedHost(t, "Pixel")
	testkit.Check(t, Write(t.Context(), dir, backupOf(t, dir)))
	var otherArchive bytes.Buffer
	testkit.Check(t, zip.NewWriter(&otherArchive).Close())
	for _, content := range []string{"a thesis", otherArchive.String()} {
		path := testkit.TempFile(t, "mine.zip", content)
		if err := Write(t.Context(), dir, path); err == nil || testkit.ReadFile(t, path) != content {
			t.Errorf("%q was replaced: %v", content, err)
		}
	}
}

func TestADamagedBackupChangesNothing(t *testing.T) {
	old, _ := stoppedHost(t, "Pixel")
	here, want := stoppedHost(t, "iPad")
	damaged := []byte(testkit.ReadFile(t, backupOf(t, old)))
	damaged[200] ^= 1 // This byte is in host.db, the first file of the archive.
	if _, err := Prepare(t.Context(), here, testkit.TempFile(t, "backup.zip", damaged)); err == nil {
		t.Fatal("the damage was not noticed")
	}
	if _, err := os.Stat(here.Path(StagingFolder)); err == nil {
		t.Error("the unpacked files are left behind")
	}
	testkit.Equal(t, testkit.ReadFile(t, here.ConfigPath()), "iPad")
	testkit.Equal(t, must.Get(open(t, here.HostDB()).Load()), want)
}

func TestOnlyOnWindowsIsTheHostsFileClosedBeforeItIsReplaced(t *testing.T) {
	t.Cleanup(func() { platform = runtime.GOOS })
	for _, platform = range []string{"linux", "windows"} {
		old, _ := stoppedHost(t, "Pixel")
		here, _ := stoppedHost(t, "iPad")
		restore := must.Get(Prepare(t.Context(), here, backupOf(t, old)))
		current := open(t, here.HostDB())
		must.Get(restore.replace(hostFile, current))
		_, err := current.Load()
		testkit.EqualNamed(t, "closed on "+platform, err != nil, platform == "windows")
		testkit.Equal(t, must.Get(open(t, here.HostDB()).Load()).Devices[0].Name, "Pixel")
	}
}

func TestRestoredRulesFollowTheHomeFolderOrAreWarnedOf(t *testing.T) {
	old, state := stoppedHost(t, "Pixel")
	oldHome, newHome := filepath.Join(t.TempDir(), "gone"), must.Get(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("HOME", oldHome)
	state.Rules.List = nil
	for _, typed := range []wire.Rule{
		{Target: wire.TargetPath, Pattern: "~/backups"},
		{Pattern: "rm ~/notes"},
		{Pattern: "make", Dir: "~/shop"},
		{Target: wire.TargetPath, Pattern: oldHome + "/*.sql"},
		{Target: wire.TargetPath, Pattern: newHome + "/*.sql"},
	} {
		typed.Action = wire.ActionDeny
		state.Rules.List = append(state.Rules.List, must.Get(session.ReadRule(typed, check.Locate)))
	}
	db := open(t, old.HostDB())
	testkit.Check(t, errors.Join(db.Save(state, nil), db.Close()))

	t.Setenv("HOME", newHome)
	here := home.Dir(testkit.TempDir(t))
	restore := must.Get(Prepare(t.Context(), here, backupOf(t, old)))
	must.Get(restore.Apply(t.Context()))
	want := state.Rules.List
	want[0].Parts, want[1].Parts = []string{newHome + "/backups"}, []string{"rm", newHome + "/notes"}
	testkit.Equal(t, must.Get(open(t, here.HostDB()).Load()).Rules.List, want)
	warnings := restore.RuleWarnings()
	testkit.Equal(t, len(warnings), 2)
	testkit.Contains(t, warnings[0]+warnings[1], "deny make in", "gone/*.sql")
}
