//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
)

func TestALinkToAFileYetToBeMadeStaysALink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	err := errors.Join(os.Symlink("target", link), Write(link, []byte("text"), 0o600))
	if text, _ := os.ReadFile(filepath.Join(dir, "target")); err != nil || string(text) != "text" {
		t.Fatalf("got %q, %v", text, err)
	}
}

func TestAFileThatRootReplacesKeepsItsOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := Write(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Chown(path, 1, 2) != nil {
		t.Skip("only root can give a file away")
	}
	var stat syscall.Stat_t
	if err := errors.Join(Write(path, []byte("text"), 0o600), syscall.Stat(path, &stat)); err != nil || stat.Uid != 1 || stat.Gid != 2 {
		t.Fatalf("it belongs to %d:%d (%v)", stat.Uid, stat.Gid, err)
	}
}

func TestAPrivateFileIsPrivateEvenWhereItReplacesAnOpenOne(t *testing.T) {
	path := testkit.TempFile(t, "backup.zip", "old")
	testkit.Check(t, os.Chmod(path, 0o644)) //nolint:gosec // The open mode is what is tested.
	testkit.Check(t, WritePrivate(path, func(io.Writer) error { return nil }))
	testkit.EqualNamed(t, "the mode", must.Get(os.Stat(path)).Mode().Perm(), 0o600)
}

func TestAWriteThatFailsLeavesTheOldFileAndNothingElse(t *testing.T) {
	path, full := testkit.TempFile(t, "backup.zip", "old"), errors.New("the disk is full")
	err := WritePrivate(path, func(w io.Writer) error {
		must.Get(io.WriteString(w, "half"))
		return full
	})
	if files := must.Get(os.ReadDir(filepath.Dir(path))); !errors.Is(err, full) || len(files) != 1 {
		t.Errorf("got %v, and the folder holds %v", err, files)
	}
	testkit.Equal(t, testkit.ReadFile(t, path), "old")
}

func TestASupersededFileIsKept(t *testing.T) {
	path := testkit.TempFile(t, "host.db", "old")
	kept, err := Supersede(path, testkit.WriteFile(t, path+".next", "new"), "damaged")
	testkit.Check(t, err)
	testkit.Equal(t, []string{testkit.ReadFile(t, kept), testkit.ReadFile(t, path)}, []string{"old", "new"})
}
