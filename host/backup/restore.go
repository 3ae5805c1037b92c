package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"assent/host/local"
	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/store/hostdb"
	"assent/wire"
)

// maxFile bounds a file in a backup. A full record makes a host.db of about 400 MiB.
const maxFile = 2 << 30

// StagingFolder is where, in the state folder, a backup is unpacked and checked.
const StagingFolder = "restoring"

// Restore is a backup that has been unpacked and checked, and has replaced nothing yet.
type Restore struct {
	// Made is when the backup was made.
	Made time.Time
	// Paired are the devices that the state folder has now.
	Paired []wire.Device
	// Replaces says that the state folder has files which the backup would replace.
	Replaces bool

	dir, staging home.Dir
	names        []string
	state        hostdb.State
}

// Prepare unpacks the backup at path beside the host's files. The caller ends with Discard.
func Prepare(ctx context.Context, dir home.Dir, path string) (*Restore, error) {
	archive, err := openArchive(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	if err := dir.Make(); err != nil {
		return nil, err
	}
	r := &Restore{dir: dir, staging: home.Dir(dir.Path(StagingFolder))}
	err = r.withCurrent(ctx, func(db *hostdb.DB) error {
		if db != nil {
			state, _ := db.Load()
			r.Paired = state.Devices
		}
		r.Discard() // An earlier restore may have been killed.
		if err := r.unpack(&archive.Reader); err != nil {
			return fmt.Errorf("cannot restore %s, so nothing was changed: %w", path, err)
		}
		return nil
	})
	if err != nil {
		r.Discard()
		return nil, err
	}
	return r, nil
}

// withCurrent runs work while it holds the lock of the current host.db, which keeps a host from starting.
// If there is no host.db that opens, work gets nil.
func (r *Restore) withCurrent(ctx context.Context, work func(*hostdb.DB) error) error {
	db, err := local.OpenStopped(ctx, r.dir, func() (*hostdb.DB, error) {
		if _, err := os.Stat(r.dir.HostDB()); err != nil {
			return nil, err
		}
		return hostdb.Open(r.dir.HostDB())
	})
	switch {
	case err == nil:
		defer db.Close()
		return work(db)
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, hostdb.ErrDamaged) || errors.Is(err, hostdb.ErrNewer):
		return work(nil)
	case errors.Is(err, local.ErrRunning):
		return fmt.Errorf("%w: stop it first (`assent service stop` stops a service), and then restore", err)
	default:
		return err
	}
}

func (r *Restore) unpack(archive *zip.Reader) error {
	if err := r.staging.Make(); err != nil {
		return err
	}
	// host.db goes last, so that a restore which fails halfway leaves the keys as they were.
	for _, name := range append(slices.Clone(otherFiles), hostFile) {
		at := slices.IndexFunc(archive.File, func(file *zip.File) bool { return file.Name == name })
		if at < 0 {
			continue
		}
		if err := extract(archive.File[at], r.staging.Path(name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		_, absent := os.Stat(r.dir.Path(name))
		r.names, r.Made, r.Replaces = append(r.names, name), archive.File[at].Modified, r.Replaces || absent == nil
	}
	if !slices.Contains(r.names, hostFile) {
		return errors.New("it has no " + hostFile)
	}
	return r.withStaged(func(db *hostdb.DB) (err error) {
		r.state, err = db.Load()
		return err
	})
}

func extract(file *zip.File, path string) error {
	if file.UncompressedSize64 > maxFile {
		return fmt.Errorf("it is over the limit of %d GiB", maxFile>>30)
	}
	content, err := file.Open() // Reading it fails past that size, and on a wrong checksum.
	if err != nil {
		return err
	}
	defer content.Close()
	return atomicfile.WritePrivate(path, copyFrom(content))
}

func (r *Restore) withStaged(work func(*hostdb.DB) error) error {
	db, err := hostdb.Open(r.staging.HostDB())
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Check(); err != nil {
		return err
	}
	return work(db)
}

// Summary says, in sentences, which devices the backup brings back and which it unpairs.
func (r *Restore) Summary() string {
	text := "It has no paired device."
	if len(r.state.Devices) > 0 {
		text = "It pairs these devices, including any that were removed since: " + names(r.state.Devices) + "."
	}
	if back := without(r.state.Devices, r.Paired); len(back) > 0 && len(r.Paired) > 0 {
		text += " Not paired until now: " + names(back) + "."
	}
	if gone := without(r.Paired, r.state.Devices); len(gone) > 0 {
		text += " It unpairs: " + names(gone) + "."
	}
	return text
}

// Announcement is what devices and the record are told.
func (r *Restore) Announcement() string {
	return "A backup of " + r.Made.Local().Format("2006-01-02 15:04") + " was restored. " + r.Summary()
}

func without(devices, others []wire.Device) []wire.Device {
	return slices.DeleteFunc(slices.Clone(devices), func(device wire.Device) bool {
		return slices.ContainsFunc(others, func(other wire.Device) bool { return other.ID == device.ID })
	})
}

func names(devices []wire.Device) string {
	var all []string
	for _, device := range devices {
		all = append(all, fmt.Sprintf("%s (%s)", wire.Line(device.Name), device.Role))
	}
	return strings.Join(all, ", ")
}

// Apply replaces the host's files, and returns the folder that keeps the replaced ones, if there were any.
func (r *Restore) Apply(ctx context.Context) (keptIn string, err error) {
	// A grant approves with nobody asked, and may have been ended since the backup.
	r.state.Grants = nil
	// This folder's copy of the rules differs from the backup's rules, and the host must not report that as tampering.
	r.state.PolicyCopied = false
	relocateRules(r.state.Rules.List)
	if err := r.withStaged(func(db *hostdb.DB) error { return db.SaveRestored(r.state, r.Announcement()) }); err != nil {
		return "", err
	}
	err = r.withCurrent(ctx, func(current *hostdb.DB) error {
		for _, name := range r.names {
			kept, err := r.replace(name, current)
			if err != nil {
				return err
			} else if kept != "" {
				keptIn = filepath.Dir(kept)
			}
		}
		return nil
	})
	return keptIn, err
}

// platform is a variable so that a test can play Windows.
var platform = runtime.GOOS

// replace puts one unpacked file in its place. current is the open host.db, or nil.
func (r *Restore) replace(name string, current *hostdb.DB) (kept string, err error) {
	// Windows refuses to replace a file that is open. So the lock is not needed there: if a host starts meanwhile, the rename fails.
	if platform == "windows" && name == hostFile && current != nil {
		if err := current.Close(); err != nil {
			return "", err
		}
	}
	return atomicfile.Supersede(r.dir.Path(name), r.staging.Path(name), "before-restore")
}

// Discard removes what was unpacked and not applied.
func (r *Restore) Discard() { _ = os.RemoveAll(string(r.staging)) }
