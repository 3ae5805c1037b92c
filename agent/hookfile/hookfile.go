// Package hookfile keeps Assent's hooks in an agent's JSON settings, in the form that Claude Code and Codex share.
// It changes no other byte, and taking the hooks out gives back the file as it was.
package hookfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"assent/internal/atomicfile"
	"assent/internal/shellword"
	"assent/source"
	"assent/wire"
)

// listenFlag ends the command of a hook that Listens.
const listenFlag = " --listen"

// errNoHome refuses a relative path, which would be the settings of whatever project is the working directory.
var errNoHome = errors.New("the user's home folder is not known: set $HOME")

// Hook makes the agent run `assent hook NAME` at an event.
type Hook struct {
	Event, Matcher string
	// Listens marks the hook that waits for a device's messages: see agent.Listening.
	Listens bool
	// Options are further members of the hook's handler.
	Options map[string]any
}

// File is an agent's settings file, and the hooks that belong in it.
type File struct {
	source.Adapter
	Path  string
	Hooks []Hook
}

// undoNote is the file in the state folder that remembers what to undo, by the path of each settings file.
type undoNote struct {
	Version int `json:"version"`
	// Made is the outermost thing that Install had to make in each file: one of madeGroup to madeFile.
	Made map[string]int `json:"made"`
	// Lists has the events for which Install had to make a list.
	Lists map[string][]string `json:"lists"`
}

// signature is the part of every command that Install writes by which Assent knows its own hooks, wherever the program is.
func (f File) signature() string { return " hook " + string(f.Source) + " --home " }

func (f File) notePath() string { return f.State.Path(string(f.Source) + ".json") }

// Install makes the file run program's hooks, and reports whether that changed it.
func (f File) Install(program string) (changed bool, err error) {
	n, err := f.readNote()
	if err != nil {
		return false, err
	}
	before, d, err := readSettings(f.Path)
	if err != nil {
		return false, err
	}
	if before == nil {
		n.Made[f.Path] = madeFile
	}
	for _, hook := range f.Hooks {
		command := shellword.Quote(filepath.ToSlash(program)) + f.signature() + shellword.Quote(filepath.ToSlash(string(f.State)))
		if hook.Listens {
			command += listenFlag
		}
		made, err := f.add(d, hook, command)
		if err != nil {
			return false, unreadable(f.Path, err)
		}
		n.Made[f.Path] = max(n.Made[f.Path], made)
		if made >= madeEvent {
			n.Lists[f.Path] = append(n.Lists[f.Path], hook.Event)
		}
	}
	if err := errors.Join(f.State.Make(), os.MkdirAll(filepath.Dir(f.Path), 0o700)); err != nil {
		return false, err
	}
	f.ForgetFaults()
	if err := atomicfile.Write(f.notePath(), wire.Marshal(n), 0o600); err != nil || bytes.Equal(before, d.text) {
		return false, err
	}
	return true, atomicfile.Write(f.Path, d.text, 0o600)
}

// Remove takes the hooks out of this file, and out of every other that the state folder was connected to. It returns the files that had any.
func (f File) Remove() (changed []string, err error) {
	n, err := f.readNote()
	if err != nil {
		return nil, err
	}
	for _, path := range append(slices.Sorted(maps.Keys(n.Made)), f.Path) {
		had, fault := f.removeFrom(path, n)
		err = errors.Join(err, fault)
		if had {
			changed = append(changed, path)
		}
	}
	f.ForgetFaults()
	if err == nil && len(n.Made) > 0 {
		err = os.Remove(f.notePath())
	}
	return changed, err
}

func (f File) removeFrom(path string, n undoNote) (had bool, err error) {
	_, d, err := readSettings(path)
	if err != nil || f.chains(d) == nil {
		return false, err
	}
	f.removeAll(d, n.Made[path], n.Lists[path])
	if n.Made[path] == madeFile && len(d.children(d.root())) == 0 {
		err = os.Remove(path)
	} else {
		err = atomicfile.Write(path, d.text, 0o600)
	}
	return err == nil, err
}

// readSettings returns the file's text, nil if there is none, and its document.
func readSettings(path string) ([]byte, *document, error) {
	if !filepath.IsAbs(path) {
		return nil, nil, errNoHome
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if len(bytes.Trim(text, space+byteOrderMark)) == 0 {
		return text, newDocument([]byte("{}\n")), nil
	}
	d, err := parseSettings(text)
	if err != nil {
		return nil, nil, unreadable(path, err)
	}
	return text, d, nil
}

func unreadable(path string, cause error) error {
	return fmt.Errorf("%s is left as it is, as it cannot be read: %w", path, cause)
}

func (f File) readNote() (undoNote, error) {
	n := undoNote{Version: 1, Made: map[string]int{}}
	text, err := os.ReadFile(f.notePath())
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return n, err
	case json.Unmarshal(text, &n) != nil || n.Version != 1 || n.Made == nil:
		return n, unreadable(f.notePath(), errors.New("it is damaged, or a newer Assent wrote it"))
	}
	if n.Lists == nil {
		// Assent 0.1.1 had one hook, and kept no lists.
		n.Lists = map[string][]string{}
		for path, made := range n.Made {
			if made >= madeEvent {
				n.Lists[path] = []string{"PermissionRequest"}
			}
		}
	}
	return n, nil
}
