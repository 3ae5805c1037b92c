//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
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
