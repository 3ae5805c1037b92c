package faults

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/wire"
)

// A limit of zero on the size of files fails each write as a full disk does, and needs no privilege.
func setRoom(host *rig.Host, bytes uint64) {
	var limit unix.Rlimit
	must.Do(unix.Prlimit(host.Running.Process.Pid, unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(bytes, limit.Max)
	must.Do(unix.Prlimit(host.Running.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
}

func TestAFullDiskLeavesCommandsUnapprovedAndTheStoreWhole(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	setRoom(host, 0)

	denied := host.Go("ask", "approval", "denied while full")
	owner.Decide(owner.Next(), wire.ChoiceDeny)
	approved := host.Go("ask", "approval", "approved later")
	card := owner.Next()
	_, answerErr := owner.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceOnce})
	_, changeErr := owner.Change(rig.Context(t), wire.Edit{Rules: &wire.RulesEdit{AskSudo: new(true)}})
	if wire.CodeOf(answerErr) != wire.CodeStorage || wire.CodeOf(changeErr) != wire.CodeStorage || denied.Wait().Status != 1 {
		t.Fatalf("an approval gives %v, a change %v, and a denial %+v", answerErr, changeErr, denied.Wait())
	}
	status := host.Status()
	if status.Waiting != 1 || approved.Ended() || must.Get(owner.Settings(rig.Context(t))).Rules.AskSudo || !strings.Contains(strings.Join(status.Faults, " "), "host.db") {
		t.Fatalf("the host is at %+v", status)
	}
	host.Must("log", "verify")

	setRoom(host, unix.RLIM_INFINITY)
	owner.Decide(card, wire.ChoiceOnce)
	if approved.Wait().Status != 0 {
		t.Errorf("with room again: %+v", approved.Wait())
	}
	host.Restart()
	host.Must("log", "verify")
	var texts []string
	for _, entry := range host.Log()[:2] {
		texts = append(texts, string(entry.Outcome)+": "+entry.Text)
	}
	if !slices.Equal(texts, []string{"approved: approved later", "denied: denied while full"}) {
		t.Errorf("the record has %q", texts)
	}
}

func TestAHostThatStopsOnAFullDiskSaysWhatTheRecordLacks(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	setRoom(host, 0)
	denied := host.Go("ask", "approval", "denied while full")
	owner.Decide(owner.Next(), wire.ChoiceDeny)
	denied.Wait()
	must.Do(host.Running.Process.Signal(unix.SIGTERM))
	if end := host.Running.Wait(); end.Status != 3 || !strings.Contains(end.Err, "outcome=denied") || !strings.Contains(end.Err, "missing its last entries (1)") {
		t.Errorf("the host ends with %+v", end)
	}
}

// smallDisk mounts a file system of 3 MiB over a new home, which takes privileges.
func smallDisk(t *testing.T) *rig.Home {
	home := rig.NewHome(t)
	if err := unix.Mount("tmpfs", home.Dir, "tmpfs", 0, "size=3m,mode=700"); err != nil {
		t.Skipf("cannot mount a small disk: %v", err)
	}
	t.Cleanup(func() { _ = unix.Unmount(home.Dir, unix.MNT_DETACH) })
	return home
}

func TestTheLastEntriesOutlastAFullDiskAndCanBeReadFromAReadOnlyOne(t *testing.T) {
	t.Parallel()
	host := smallDisk(t).Start()
	owner := host.Pair("Owner", wire.Owner)
	if os.WriteFile(host.State().Path("filler"), make([]byte, 4<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	denials := 0
	for ; len(host.Status().Faults) == 0 || denials < 3; denials++ {
		denied := host.Go("ask", "approval", strings.Repeat("long ", 800))
		owner.Decide(owner.Next(), wire.ChoiceDeny)
		denied.Wait()
	}
	must.Do(host.Running.Process.Signal(unix.SIGTERM))
	if end := host.Running.Wait(); end.Status != 0 {
		t.Fatalf("the host ends with %+v", end)
	}

	must.Do(unix.Mount("", host.Dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	host.Must("log", "verify")
	host.Must("backup", filepath.Join(t.TempDir(), "backup.zip"))
	if log := host.Must("log"); strings.Count(log, "denied") != denials || !strings.Contains(host.Must("devices"), "Owner") {
		t.Errorf("after %d denials the log is:\n%s", denials, log)
	}
	if refused := host.Run("run", "--listen", host.Listen); refused.Status != 3 || !strings.Contains(refused.Err, "read-only file system") {
		t.Errorf("run ends with %+v", refused)
	}
}
