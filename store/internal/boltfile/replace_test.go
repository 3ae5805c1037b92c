package boltfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	bolt "go.etcd.io/bbolt"

	"assent/internal/atomicfile"
	"assent/internal/must"
	"assent/internal/testkit"
)

func withBucket(name string) func(*bolt.Tx) error {
	return func(tx *bolt.Tx) error {
		_, err := tx.CreateBucket([]byte(name))
		return err
	}
}

// bucketOf returns the name of a file's only bucket, or "closed".
func bucketOf(f *File) string {
	name := "closed"
	_ = f.View(func(tx *bolt.Tx) error {
		key, _ := tx.Cursor().First()
		name = string(key)
		return nil
	})
	return name
}

// onWindows plays Windows, and returns an open file and its replacement.
func onWindows(t *testing.T) (path string, damaged, sound *File) {
	platform = "windows"
	t.Cleanup(func() { platform = runtime.GOOS })
	dir := t.TempDir()
	path = filepath.Join(dir, "host.db")
	return path, must.Get(Attach(path, withBucket("damaged"))), must.Get(Temp(dir, "host.db", withBucket("sound")))
}

func TestOnWindowsAFileIsReplacedWhileClosedAndThenLockedAgain(t *testing.T) {
	path, damaged, sound := onWindows(t)
	current := must.Get(damaged.ReplaceWith(sound, path))
	defer current.Close()
	testkit.Equal(t, []string{bucketOf(damaged), bucketOf(sound), bucketOf(current)}, []string{"closed", "closed", "sound"})
	if _, err := Attach(path, nil); !errors.Is(err, ErrLocked) {
		t.Errorf("the new file is not locked: %v", err)
	}
}

func TestOnWindowsAFileThatCannotBeReplacedIsOpenedAgain(t *testing.T) {
	path, damaged, sound := onWindows(t)
	testkit.WriteFile(t, filepath.Join(filepath.Dir(path), atomicfile.KeptFolder), "in the way")
	current, err := damaged.ReplaceWith(sound, path)
	if err == nil || bucketOf(current) != "damaged" {
		t.Errorf("the file in use is %s (%v)", bucketOf(current), err)
	}
	testkit.Check(t, current.Close())
}

func TestOnWindowsTheCopyOfAnUnwritableFileIsRemovedOnceClosed(t *testing.T) {
	path, damaged, sound := onWindows(t)
	damaged.Unwritable = fs.ErrPermission
	current := must.Get(damaged.ReplaceWith(sound, path))
	testkit.Equal(t, bucketOf(current), "sound")
	testkit.Check(t, current.Close())
	if _, err := os.Stat(sound.Raw.Name()); err == nil {
		t.Error("the copy is left behind")
	}
}
