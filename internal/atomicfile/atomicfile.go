// Package atomicfile replaces a file in one step, so that a reader or a crash meets the old text or the new.
package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Write replaces the file at path, or the one that a link there leads to. An existing file keeps
// its mode and its owner, and a new one gets mode.
func Write(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if _, err := os.Readlink(path); err == nil {
		// The link leads to no file yet, so there is no old text to keep whole.
		return os.WriteFile(path, data, mode)
	}
	return replace(path, func(temp *os.File) error {
		if old, err := os.Stat(path); err == nil {
			mode = old.Mode().Perm()
			keepOwner(temp, old)
		}
		_, err := temp.Write(data)
		return errors.Join(err, temp.Chmod(mode))
	})
}

// WritePrivate puts a file at path that only its owner can read, with what fill writes.
func WritePrivate(path string, fill func(io.Writer) error) error {
	return replace(path, func(temp *os.File) error { return fill(temp) })
}

// TempPattern is a glob for the temporary files that a write to name leaves behind if the program is killed.
func TempPattern(name string) string { return "." + name + ".[0-9]*" }

func replace(path string, fill func(temp *os.File) error) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(fill(temp), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// KeptFolder is the folder, beside a replaced file, in which Keep puts the old version.
const KeptFolder = "replaced"

// Keep gives the file at path a second name in KeptFolder, with the reason and the time in it, so that
// it outlasts its replacement. It returns that name, or "" if there is no such file.
func Keep(path, reason string) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	folder := filepath.Join(filepath.Dir(path), KeptFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	kept := filepath.Join(folder, filepath.Base(path)+"."+reason+time.Now().Format("-20060102-150405.000"))
	return kept, os.Link(path, kept)
}

// Supersede renames the file at next to path, and keeps the file that was at path as Keep does.
func Supersede(path, next, reason string) (kept string, err error) {
	if kept, err = Keep(path, reason); err != nil {
		return "", err
	}
	if err := os.Rename(next, path); err != nil {
		return "", err
	}
	// Without this a power cut could bring the old file back, and lose what was written to the new file meanwhile.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return kept, nil
}
