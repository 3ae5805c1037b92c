package hermes

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"assent/agent/hermes/yamledit"
	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/wire"
)

const (
	pluginName  = "assent"
	addressFile = "assent.json"
	undoFile    = "undo.json"
)

// address is assent.json, which tells the plugin where the host is.
type address struct {
	Home   string `json:"home"`
	Socket string `json:"socket"`
}

// undo is what Disconnect needs to leave config.yaml as Connect found it.
type undo struct {
	Version    int            `json:"version"`
	Patch      yamledit.Patch `json:"patch"`
	MadeConfig bool           `json:"made_config,omitempty"`
	// Replies is set if allowReplies has changed the file.
	Replies *yamledit.Patch `json:"replies,omitempty"`
}

// Link says whether and how one profile is connected to Assent.
type Link struct {
	Profile string
	// State is the state folder of the host that the plugin calls, or "" without a plugin.
	State home.Dir
	// Current is set if the plugin is this program's, and config.yaml lists it.
	Current bool
	// Disabled is set if the user has turned the plugin off in Hermes. Connect respects that.
	Disabled bool
	// Pinned is set if an administrator's settings keep the plugin off.
	Pinned bool
	// Since is when the plugin last changed. A Hermes that started earlier has not loaded it.
	Since time.Time
	// Fault says why config.yaml cannot be read.
	Fault string
}

func (h Home) pluginDir(profile string) string {
	return filepath.Join(h.Dir(profile), "plugins", pluginName)
}

func (h Home) addressPath(profile string) string {
	return filepath.Join(h.pluginDir(profile), addressFile)
}

// Links returns the Link of each profile.
func (h Home) Links() []Link {
	var links []Link
	for _, name := range h.Names() {
		link := Link{Profile: name, State: h.stateOf(name)}
		if info, err := os.Stat(h.addressPath(name)); err == nil {
			link.Since = info.ModTime()
		}
		if s, err := h.readSettings(name); err != nil {
			link.Fault = err.Error()
		} else {
			files, err := pluginFiles(link.State)
			link.Disabled = s.lists(disabledPath)
			link.Pinned = link.Disabled && s.deciding(disabledPath) == s.managed || !s.lists(enabledPath) && s.deciding(enabledPath) == s.managed
			link.Current = err == nil && installed(h.pluginDir(name), files) && s.lists(enabledPath)
		}
		links = append(links, link)
	}
	return links
}

func (h Home) stateOf(profile string) home.Dir {
	var found address
	readJSON(h.addressPath(profile), &found)
	return home.Dir(found.Home)
}

// readJSON leaves value empty if the file is missing or damaged.
func readJSON(path string, value any) {
	if text, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(text, value)
	}
}

// Connect installs or upgrades the plugin in every profile, and points it at the host with that
// state folder. It writes nothing that is up to date. A fault in one profile does not stop the others.
func (h Home) Connect(state home.Dir) error {
	files, err := pluginFiles(state)
	if err != nil {
		return err
	}
	for _, name := range h.Names() {
		err = errors.Join(err, h.connect(name, files))
	}
	return err
}

func (h Home) connect(profile string, files map[string][]byte) error {
	dir := h.pluginDir(profile)
	// The files are installed once the edit is known to work, and before config.yaml enables the plugin.
	return h.editConfig(profile, func(old *yamledit.Document) (*yamledit.Document, error) {
		if h.settingsWith(profile, old).lists(disabledPath) {
			return old, install(dir, files)
		}
		changed, err := old.Add(enabledPath, pluginName)
		if err == nil {
			err = install(dir, files)
		}
		if err != nil || changed == old {
			return changed, err
		}
		record := h.readUndo(profile)
		record.Patch, record.MadeConfig = changed.Since(old), !exists(h.configPath(profile))
		return changed, h.writeUndo(profile, record)
	})
}

// Disconnect takes the plugin out of every profile, and its name out of each config.yaml.
func (h Home) Disconnect() (err error) {
	// A running host reconnects every profile as long as any profile has its address, so all the addresses are removed first.
	for _, name := range h.Names() {
		_ = os.Remove(h.addressPath(name)) // A fault shows when the folder is removed.
	}
	for _, name := range h.Names() {
		err = errors.Join(err, h.disconnect(name))
	}
	return err
}

func (h Home) disconnect(profile string) error {
	record := h.readUndo(profile)
	err := h.editConfig(profile, func(old *yamledit.Document) (_ *yamledit.Document, err error) {
		if record.Replies != nil {
			old, err = old.TurnOff(repliesPath, *record.Replies)
			if err != nil {
				return nil, err
			}
		}
		return old.Undo(enabledPath, pluginName, record.Patch)
	})
	if err != nil {
		return errors.Join(fmt.Errorf("%w\nOnce that is mended, `assent disconnect hermes` takes the plugin's name out of the file", err), prune(h.pluginDir(profile), nil))
	}
	if info, statErr := os.Lstat(h.configPath(profile)); statErr == nil && info.Size() == 0 && record.MadeConfig {
		err = os.Remove(h.configPath(profile))
	}
	err = errors.Join(err, os.RemoveAll(h.pluginDir(profile)))
	if info, statErr := os.Lstat(filepath.Dir(h.pluginDir(profile))); statErr == nil && info.IsDir() {
		_ = os.Remove(filepath.Dir(h.pluginDir(profile))) // It stays if it holds other plugins.
	}
	return err
}

func (h Home) readUndo(profile string) undo {
	record := undo{Version: 1}
	readJSON(filepath.Join(h.pluginDir(profile), undoFile), &record)
	return record
}

func (h Home) writeUndo(profile string, record undo) error {
	return atomicfile.Write(filepath.Join(h.pluginDir(profile), undoFile), wire.Marshal(record), 0o600)
}
