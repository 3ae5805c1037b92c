package faults

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/store/hostdb"
	"assent/wire"
)

func wantFailure(t *testing.T, result rig.Result, status int, words string) {
	t.Helper()
	if result.Status != status || !strings.Contains(result.Out+result.Err, words) {
		t.Errorf("want status %d and %q, got %+v", status, words, result)
	}
}

// pairListening pairs an owner, and also returns a function that waits until the owner has a notice with the given words.
func pairListening(host *rig.Host, name string) (phone *rig.Phone, heard func(words string)) {
	var notices sync.Map
	phone = host.PairWith(name, wire.Access{Role: wire.Owner}, client.Options{OnEvent: func(e client.Event) {
		if e.Notice != nil {
			notices.Store(e.Notice.Text+"\n", nil)
		}
	}}, "")
	return phone, func(words string) {
		host.T.Helper()
		rig.Eventually(host.T, name+" to hear "+words, func() (found bool) {
			for text := range notices.Range {
				found = found || strings.Contains(text.(string), words)
			}
			return found
		})
	}
}

func wantApproval(t *testing.T, host *rig.Host, phone *rig.Phone) {
	t.Helper()
	ask := host.Go("ask", "approval", "still paired")
	phone.Decide(phone.Next(), wire.ChoiceOnce)
	if end := ask.Wait(); end.Status != 0 {
		t.Errorf("the ask ends with %+v", end)
	}
}

func TestABackupBringsAHostBackAndEveryDeviceIsTold(t *testing.T) {
	t.Parallel()
	relay := rig.StartRelay(t)
	host := rig.Start(t, rig.Via(relay.Listen)...)
	owner, heard := pairListening(host, "Pixel")
	host.Pair("Stolen", wire.Approver)
	file := filepath.Join(t.TempDir(), "backup.zip")
	must.Do(os.WriteFile(host.State().Path("config.yaml"), []byte("verbose: true\n"), 0o600))
	host.Must("backup", file)
	host.Must("backup", file)
	if mode := must.Get(os.Stat(file)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the backup's mode is %o", mode)
	}
	wantFailure(t, host.Run("backup", host.State().HostDB()), 3, "not an earlier backup")
	wantFailure(t, host.Run("restore", file, "--yes"), 3, "stop it first (`assent service stop`")

	host.Must("devices", "remove", "Stolen")
	_, laterHeard := pairListening(host, "Later")
	host.Running.Kill()
	wantFailure(t, host.Run("restore", file), 3, "add --yes")
	whole, spoiled := must.Get(os.ReadFile(file)), filepath.Join(t.TempDir(), "spoiled.zip")
	for words, content := range map[string][]byte{"cut short": whole[:len(whole)/2], "nothing was changed": slices.Concat(whole[:200], make([]byte, 9), whole[209:])} {
		must.Do(os.WriteFile(spoiled, content, 0o600))
		wantFailure(t, host.Run("restore", spoiled, "--yes"), 3, words)
	}
	const summary = "Not paired until now: Stolen (approver). It unpairs: Later (owner)."
	wantFailure(t, host.Run("restore", file, "--yes"), 0, summary)
	laterHeard(summary)
	if kept := must.Get(filepath.Glob(host.State().Path("replaced/host.db.*"))); len(kept) != 1 {
		t.Errorf("of the replaced file, %q is kept", kept)
	}

	fresh := rig.NewHome(t)
	fresh.Must("restore", file)
	moved := fresh.Start(host.Args...)
	heard("Pixel (owner), Stolen (approver).\n")
	wantApproval(t, moved, owner)
	moved.Must("log", "verify")
	if !strings.Contains(moved.Must("log"), "was restored") || len(must.Get(os.ReadFile(moved.State().Path("config.yaml")))) == 0 {
		t.Errorf("the log is:\n%s", moved.Must("log"))
	}
}

func TestDamageToTheRecordCostsNoPairingAndAnEmptiedFileIsNamed(t *testing.T) {
	t.Parallel()
	host := rig.Start(t, rig.Via(rig.StartRelay(t).Listen)...)
	owner, heard := pairListening(host, "Pixel")
	host.Running.Kill()
	path := host.State().HostDB()
	db := must.Get(hostdb.Open(path))
	must.Do(db.Append(slices.Repeat([]wire.Entry{{Event: wire.EventBlocked, Text: strings.Repeat("old ", 100)}}, 100)...))
	must.Do(db.Close())
	file := must.Get(os.ReadFile(path))
	at := bytes.Index(file, []byte(`{"seq":30,`)) / os.Getpagesize() * os.Getpagesize()
	clear(file[at : at+os.Getpagesize()])
	must.Do(os.WriteFile(path, file, 0o600)) //nolint:gosec // A temporary file.
	must.Do(os.Truncate(host.State().RelayDB(), 0))

	export := host.Run("log", "export")
	wantFailure(t, export, 0, "left out")
	if strings.Count(export.Out, "\n") < 90 {
		t.Errorf("the export has %d lines", strings.Count(export.Out, "\n"))
	}
	must.Do(os.WriteFile(path, file, 0o600)) //nolint:gosec // A temporary file.
	wantFailure(t, host.Run("log", "verify"), 1, "host.db was damaged, and has been repaired")
	must.Do(os.WriteFile(path, file, 0o600)) //nolint:gosec // A temporary file.
	host.Restart()
	heard("host.db was damaged")
	wantApproval(t, host, owner)
	wantFailure(t, host.Run("status"), 0, "entries of the record were lost")
	wantFailure(t, host.Run("log", "verify"), 1, "lost when the file was damaged")

	host.Running.Kill()
	must.Do(os.Truncate(path, 0))
	for _, args := range [][]string{{"log", "verify"}, {"devices"}, {"run", "--listen", host.Listen}} {
		wantFailure(t, host.Run(args...), 3, "host.db: it is damaged (it is empty)")
	}
}
