package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/wire"
)

const (
	// MaxSpooled bounds the entries that wait for the host. Further entries are only counted, so a flood cannot push out the first ones.
	MaxSpooled = 10_000
	// maxSpoolFile bounds the file of one entry. It is far more than any real entry needs.
	maxSpoolFile = 128 << 10
	entryEnding  = ".json"
	// lostFile grows by one byte for each entry that found no room.
	lostFile = "lost"
)

// Spool is a folder of entries that wait for the host. Each has a file, so that any number of programs can add to it at once.
type Spool string

// SpoolOf returns the spool of a state folder.
func SpoolOf(dir home.Dir) Spool { return Spool(dir.Path("spool")) }

func (s Spool) path(name string) string { return filepath.Join(string(s), name) }

// names returns the files of the entries, in no order. Each name starts with the time of its entry.
func (s Spool) names() []string {
	dir, err := os.Open(string(s))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // What could not be listed is found the next time.
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, entryEnding) })
}

// Add keeps an entry for the host. It does not make the state folder, which is gone after an uninstall.
func (s Spool) Add(entry wire.Entry) error {
	if err := os.Mkdir(string(s), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	if len(s.names()) < MaxSpooled {
		return atomicfile.Write(s.path(fmt.Sprintf("%020d-%s%s", entry.At.UnixNano(), wire.NewID(), entryEnding)), wire.Marshal(entry), 0o600)
	}
	lost, err := os.OpenFile(s.path(lostFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = lost.WriteString(".")
	return errors.Join(err, lost.Close())
}

// Batch is the oldest part of a spool.
type Batch struct {
	Entries []wire.Entry
	// Lost is how many entries found no room, or were damaged.
	Lost  int
	paths []string
}

// Empty reports whether the spool held nothing.
func (b Batch) Empty() bool { return len(b.paths) == 0 }

// Next returns up to most entries, which stay in the spool until the batch is removed.
func (s Spool) Next(most int) (batch Batch) {
	names := s.names()
	slices.Sort(names)
	for _, name := range names[:min(len(names), most)] {
		batch.paths = append(batch.paths, s.path(name))
		if entry, ok := readEntry(s.path(name)); ok {
			batch.Entries = append(batch.Entries, entry)
		} else {
			batch.Lost++
		}
	}
	if lost, err := os.Stat(s.path(lostFile)); err == nil && len(names) <= most {
		batch.Lost, batch.paths = batch.Lost+int(lost.Size()), append(batch.paths, s.path(lostFile))
	}
	return batch
}

// readEntry accepts only an entry that a source could have reported. A file thus cannot put a change of settings
// or a device's decision into the record.
func readEntry(path string) (entry wire.Entry, ok bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSpoolFile {
		return entry, false
	}
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &entry) != nil {
		return entry, false
	}
	reportable := entry.Event == wire.EventAutomatic || entry.Event == wire.EventBlocked ||
		entry.Event == wire.EventRequest && slices.Contains(sourceOutcomes, entry.Outcome)
	if now := time.Now().Round(0); entry.At.After(now) {
		entry.At = now
	}
	return entry, reportable && entry.Decisions == nil && entry.ID == wire.ID{} && entry.Source != wire.SourceHost
}

// Remove takes the batch out of its spool.
func (b Batch) Remove() (err error) {
	for _, path := range b.paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}
