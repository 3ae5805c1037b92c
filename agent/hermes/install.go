package hermes

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assent/agent/hermes/plugin"
	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/wire"
)

// pluginFiles returns the plugin's files by name, with its address.
func pluginFiles(state home.Dir) (map[string][]byte, error) {
	socket, err := state.Socket()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{addressFile: wire.Marshal(address{Home: string(state), Socket: socket})}
	entries, err := fs.ReadDir(plugin.Files(), ".")
	for _, entry := range entries {
		if err == nil {
			files[entry.Name()], err = fs.ReadFile(plugin.Files(), entry.Name())
		}
	}
	return files, err
}

func installed(dir string, files map[string][]byte) bool {
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return true
}

// install makes dir hold files, and deletes the files of an older plugin.
func install(dir string, files map[string][]byte) (err error) {
	if installed(dir, files) {
		return nil
	}
	if err := errors.Join(prune(dir, files), os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	for name, text := range files {
		err = errors.Join(err, atomicfile.Write(filepath.Join(dir, name), text, 0o644))
	}
	return err
}

// prune deletes from dir all but the files to keep and the undo record. If dir is a link, only the link
// is deleted, since Assent did not make the folder that it leads to.
func prune(dir string, keep map[string][]byte) (err error) {
	if _, err := os.Readlink(dir); err == nil {
		return os.Remove(dir)
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// A hidden file may be one that the host is writing, as it installs the plugin too.
		if _, kept := keep[entry.Name()]; !kept && entry.Name() != undoFile && !strings.HasPrefix(entry.Name(), ".") {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
