//go:build unix

package hostdb

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

// The test binary is its own child, as a kill or a limit on file size holds for a whole process.
func TestMain(m *testing.M) {
	if path := os.Getenv("HOSTDB_WRITER"); path != "" {
		if limit, err := strconv.ParseUint(os.Getenv("HOSTDB_LIMIT"), 10, 64); err == nil {
			must.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit}))
		}
		fmt.Println("failed", wire.CodeOf(write(path)))
		return
	}
	m.Run()
}

// write records samples until it cannot, and prints each step once it has returned.
func write(path string) error {
	db, err := Open(path)
	if err != nil {
		return err
	}
	for n := int(must.Get(db.Verify(nil)).Head.Seq) + 1; n < 20_000; n++ {
		entry := sample(n)
		if err := db.Intend(entry); err != nil {
			return err
		}
		fmt.Println("intended", n)
		if err := db.Save(State{Token: strconv.Itoa(n)}, &entry); err != nil {
			return err
		}
		fmt.Println("saved", n)
	}
	return nil
}

// runWriter returns the last value of each word that the writer printed. It kills it after so many lines.
func runWriter(t *testing.T, path, limit string, killAfter int) map[string]string {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0]) //nolint:gosec // This test binary.
	child.Env = append(os.Environ(), "HOSTDB_WRITER="+path, "HOSTDB_LIMIT="+limit, "GORACE=atexit_sleep_ms=0")
	lines, last := bufio.NewScanner(must.Get(child.StdoutPipe())), map[string]string{}
	testkit.Check(t, child.Start())
	for count := 1; lines.Scan(); count++ {
		var word, value string
		must.Get(fmt.Sscan(lines.Text(), &word, &value))
		last[word] = value
		if count == killAfter {
			testkit.Check(t, child.Process.Kill())
		}
	}
	_ = child.Wait()
	return last
}

func wantNothingLost(t *testing.T, path string, last map[string]string) {
	t.Helper()
	db := openAt(t, path)
	report, saved := must.Get(db.Verify(nil)), must.Get(strconv.Atoi(must.Get(db.Load()).Token))
	if len(report.Faults) > 0 || saved < must.Get(strconv.Atoi(last["saved"])) || report.Entries < must.Get(strconv.Atoi(last["intended"])) {
		t.Fatalf("after %v the state is of %d and the record %+v", last, saved, report)
	}
	for n, want := range map[int]wire.Outcome{saved: wire.Approved, saved + 1: wire.Unconfirmed} {
		if entry, _ := db.Find(sample(n).ID); n <= report.Entries && entry.Outcome != want {
			t.Errorf("the state is of %d, and entry %d is %q", saved, n, entry.Outcome)
		}
	}
	testkit.Check(t, db.Close())
}

func TestAKillLosesNothingThatWasWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "host.db")
	for lines := 2; lines < 14; lines++ {
		wantNothingLost(t, path, runWriter(t, path, "", lines))
	}
}

func TestAFullDiskGivesAnErrorAndLeavesTheStoreWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "host.db")
	if last := runWriter(t, path, "5000", 0); last["failed"] == "" {
		t.Fatalf("with no room at all: %v", last)
	}
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("half a file is left: %v", err)
	}
	last := runWriter(t, path, strconv.Itoa(64*os.Getpagesize()), 0)
	if last["failed"] != string(wire.CodeStorage) {
		t.Fatalf("the writer ended with %v", last)
	}
	wantNothingLost(t, path, last)
}
