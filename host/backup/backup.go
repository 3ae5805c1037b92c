// Package backup writes all that a host needs on a new computer into one file, and restores it.
//
// A backup is a zip archive of files from the state folder. It holds the host's private keys.
package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"assent/host/local"
	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/store/hostdb"
	"assent/wire"
)

// mark is the comment by which an archive is known as a backup. It has no version, since each file inside has its own.
const mark = "Assent backup"

// hostFile is in every backup, and each of otherFiles if the state folder has it.
const hostFile = "host.db"

var otherFiles = []string{"config.yaml", "phone.json", "tailscale.json"}

// Write makes a backup at path, which must be new or an earlier backup. The host may be running.
func Write(ctx context.Context, dir home.Dir, path string) error {
	if _, err := os.Stat(dir.HostDB()); err != nil {
		return fmt.Errorf("there is no host to back up: %w", err)
	}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 0) {
		earlier, err := openArchive(path)
		if err != nil {
			return fmt.Errorf("%s exists and is not an earlier backup: give the name of a new file", path)
		}
		_ = earlier.Close()
	}
	return atomicfile.WritePrivate(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		err := addFile(archive, hostFile, func(w io.Writer) error { return copyHostFile(ctx, dir, w) })
		for _, name := range otherFiles {
			err = errors.Join(err, addIfPresent(archive, dir, name))
		}
		return errors.Join(err, archive.SetComment(mark), archive.Close())
	})
}

func addFile(archive *zip.Writer, name string, fill func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()}
	header.SetMode(0o600)
	w, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	return fill(w)
}

func addIfPresent(archive *zip.Writer, dir home.Dir, name string) error {
	file, err := os.Open(dir.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return addFile(archive, name, copyFrom(file))
}

func copyFrom(r io.Reader) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	}
}

func copyHostFile(ctx context.Context, dir home.Dir, w io.Writer) error {
	db, err := openStopped(ctx, dir)
	if err == nil {
		return errors.Join(db.CopyTo(w), db.Close())
	} else if !errors.Is(err, local.ErrRunning) {
		return err
	}
	if _, err := local.Running(ctx, dir, wire.Admin{Snapshot: true}); err != nil {
		return err
	}
	snapshot, err := os.Open(dir.Snapshot())
	if err != nil {
		return fmt.Errorf("another backup may be under way: %w", err)
	}
	if os.Remove(dir.Snapshot()) != nil {
		defer os.Remove(dir.Snapshot()) // Windows removes a file only once it is closed.
	}
	defer snapshot.Close()
	return copyFrom(snapshot)(w)
}

func openStopped(ctx context.Context, dir home.Dir) (*hostdb.DB, error) {
	return local.OpenStopped(ctx, dir, func() (*hostdb.DB, error) { return hostdb.Open(dir.HostDB()) })
}

func openArchive(path string) (*zip.ReadCloser, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	archive, err := zip.OpenReader(path)
	switch {
	case err == nil && archive.Comment == mark:
		return archive, nil
	case err == nil:
		_ = archive.Close()
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	}
	return nil, fmt.Errorf("%s was not made by `assent backup`, or it is cut short", path)
}
