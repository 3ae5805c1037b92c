// Package claudecode lets Claude Code ask through Assent.
//
// Connect adds a PermissionRequest hook and a PreToolUse hook to the user's settings, and Hook is what both run.
// Claude Code shows its own prompt all the while, and takes whichever answer comes first.
package claudecode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/internal/shellword"
	"assent/wire"
)

// Source is Claude Code's name as a source.
const Source wire.Source = "claude-code"

// noteName is the file in the state folder that remembers what to undo.
const noteName = "claude-code.json"

type note struct {
	Version int `json:"version"`
	// Made says, by the path of a settings file, what had to be made in it.
	Made map[string]int `json:"made"`
	// MadeForRules says the same of the PreToolUse hook, which is added second.
	MadeForRules map[string]int `json:"made_for_rules,omitempty"`
}

// configDir returns $CLAUDE_CONFIG_DIR, or else ~/.claude.
func configDir() (string, error) {
	if dir := strings.TrimSpace(os.Getenv("CLAUDE_CONFIG_DIR")); dir != "" {
		return filepath.Abs(dir)
	}
	user, err := os.UserHomeDir()
	return filepath.Join(user, ".claude"), err
}

// SettingsPath returns the user's settings file, which need not exist.
func SettingsPath() (string, error) {
	dir, err := configDir()
	return filepath.Join(dir, "settings.json"), err
}

// Connect makes the settings file at path run program's hook, and reports whether that changed it.
func Connect(state home.Dir, path, program string) (changed bool, err error) {
	n, err := readNote(state)
	if err != nil {
		return false, err
	}
	before, d, err := readSettings(path)
	if err != nil {
		return false, err
	}
	command := shellword.Quote(filepath.ToSlash(program)) + hookWords + shellword.Quote(filepath.ToSlash(string(state)))
	made, err := addHook(d, eventPrompt, command)
	madeForRules, errForRules := addHook(d, eventToolUse, command)
	if err := cmp.Or(err, errForRules); err != nil {
		return false, unreadable(path, err)
	}
	if before == nil {
		made = madeFile
	}
	n.Made[path], n.MadeForRules[path] = max(n.Made[path], made), max(n.MadeForRules[path], madeForRules)
	if err := errors.Join(state.Make(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return false, err
	}
	if err := atomicfile.Write(state.Path(noteName), wire.Marshal(n), 0o600); err != nil || bytes.Equal(before, d.text) {
		return false, err
	}
	return true, atomicfile.Write(path, d.text, 0o600)
}

// Disconnect takes the hook out of every settings file that this state folder was connected to, and
// out of any others given. It returns those that had it.
func Disconnect(state home.Dir, others ...string) (changed []string, err error) {
	n, err := readNote(state)
	if err != nil {
		return nil, err
	}
	for _, path := range append(slices.Sorted(maps.Keys(n.Made)), others...) {
		had, fault := disconnect(path, n.Made[path], n.MadeForRules[path])
		if err = errors.Join(err, fault); had {
			changed = append(changed, path)
		}
	}
	if err == nil && len(n.Made) > 0 {
		err = os.Remove(state.Path(noteName))
	}
	return changed, err
}

func disconnect(path string, made, madeForRules int) (had bool, err error) {
	_, d, err := readSettings(path)
	if err != nil || findHook(d, eventPrompt) == nil && findHook(d, eventToolUse) == nil {
		return false, err
	}
	removeHook(d, eventToolUse, madeForRules)
	removeHook(d, eventPrompt, made)
	if made == madeFile && len(d.children(d.root())) == 0 {
		err = os.Remove(path)
	} else {
		err = atomicfile.Write(path, d.text, 0o600)
	}
	return err == nil, err
}

// readSettings returns the file's text, nil if there is none, and its document.
func readSettings(path string) ([]byte, *document, error) {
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

func readNote(state home.Dir) (note, error) {
	n, path := note{Version: 1, Made: map[string]int{}, MadeForRules: map[string]int{}}, state.Path(noteName)
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return n, nil
	case err == nil && (json.Unmarshal(text, &n) != nil || n.Version != 1 || n.Made == nil || n.MadeForRules == nil):
		return n, unreadable(path, errors.New("it is damaged, or a newer Assent wrote it"))
	}
	return n, err
}
