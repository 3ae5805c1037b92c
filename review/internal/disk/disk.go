// Package disk reads facts from this computer's files. It changes nothing, and a fact that is late
// or too costly is reported as not known.
package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"assent/review/internal/lazy"
)

const (
	// maxEntries bounds the directory entries that one analysis looks at.
	maxEntries = 100_000
	// maxLinks is where the kernel gives up on a chain of symbolic links too.
	maxLinks = 40
	// maxPath is above every platform's limit.
	maxPath = 4096
)

// Disk answers the questions of one analysis. It is not safe for concurrent use.
type Disk struct {
	// Late says that time ran out on some question.
	Late bool

	ctx     context.Context
	entries int
	links   lazy.Memo[string, string]
	stats   lazy.Memo[string, statResult]
	git     map[string]gitResult
}

// New returns a Disk that reports every fact as not known once ctx is done.
func New(ctx context.Context) *Disk {
	return &Disk{ctx: ctx, git: map[string]gitResult{}}
}

func (d *Disk) outOfBudget() bool {
	d.Late = d.ctx.Err() != nil
	return d.Late || d.entries > maxEntries
}

// Resolve returns where an absolute path really leads, also when its end does not exist yet.
// Without followLast, a link at the very end is the result itself.
func (d *Disk) Resolve(name string, followLast bool) (string, bool) {
	if d.outOfBudget() || len(name) > maxPath {
		return "", false
	}
	resolved, rest := "/", name
	for links := 0; rest != ""; {
		part, after, more := strings.Cut(rest, "/")
		next := path.Join(resolved, part)
		rest = after
		// Below /proc/self and /dev/fd the links are this process's, not the command's.
		if part == "" || !more && !followLast || strings.HasPrefix(next, "/proc/") || strings.HasPrefix(next, "/dev/") {
			if part == ".." && resolved != "/proc" && resolved != "/dev" && more {
				return "", false
			}
			resolved = next
			continue
		}
		target := d.link(next)
		if target == "" {
			resolved = next
			continue
		}
		links++
		if links > maxLinks {
			return "", false
		}
		if path.IsAbs(target) {
			resolved = "/"
		}
		rest = target + "/" + rest
	}
	return resolved, true
}

func (d *Disk) link(name string) string {
	return d.links.Get(name, func(name string) string {
		target, _ := os.Readlink(name)
		return target
	})
}

// Stat describes a file without following a link at its end. A file that does not exist is nil, and known.
func (d *Disk) Stat(name string) (info fs.FileInfo, known bool) {
	if d.outOfBudget() {
		return nil, false
	}
	result := d.stats.Get(name, func(name string) statResult {
		info, err := os.Lstat(name)
		return statResult{info, err == nil || missing(err)}
	})
	return result.info, result.known
}

type statResult struct {
	info  fs.FileInfo
	known bool
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Head returns up to size bytes from the start of a regular file. It opens nothing else: a pipe would block.
func (d *Disk) Head(name string, size int64) (text string, known bool) {
	info, known := d.Stat(name)
	if info == nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return "", known
	}
	file, err := os.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	head := make([]byte, min(size, info.Size()))
	n, err := io.ReadFull(file, head)
	return string(head[:n]), err == nil || errors.Is(err, io.ErrUnexpectedEOF)
}

// List returns the entries of a directory. One that does not exist has none.
func (d *Disk) List(dir string) (entries []fs.DirEntry, known bool) {
	if d.outOfBudget() {
		return nil, false
	}
	entries, err := os.ReadDir(dir)
	d.entries += len(entries) + 1
	return entries, err == nil || missing(err)
}

// Walk visits everything below root, following no link. It enters a directory if visit returns
// true, and reports whether it saw all that it was asked to.
func (d *Disk) Walk(root string, visit func(name string, entry fs.DirEntry) bool) bool {
	entries, complete := d.List(root)
	for _, entry := range entries {
		name := strings.TrimSuffix(root, "/") + "/" + entry.Name()
		if visit(name, entry) && entry.IsDir() && !d.Walk(name, visit) {
			complete = false
		}
	}
	return complete
}
