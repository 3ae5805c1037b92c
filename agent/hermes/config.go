package hermes

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"assent/agent/hermes/yamledit"
	"assent/internal/atomicfile"
)

// maxConfig is ten times Hermes's fully commented example.
const maxConfig = 2 << 20

// editing keeps two edits in this process from overwriting each other.
var editing sync.Mutex

func (h Home) configPath(profile string) string { return filepath.Join(h.Dir(profile), "config.yaml") }

func (h Home) metaPath(profile string) string { return filepath.Join(h.Dir(profile), "profile.yaml") }

// readFile returns the text of a file. A missing file counts as empty.
func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxConfig+1))
	if len(text) > maxConfig {
		return "", fmt.Errorf("%s: the file is larger than %d MiB", path, maxConfig>>20)
	}
	return string(text), err
}

func readYAML(path string) (*yamledit.Document, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return doc, nil
}

// editConfig replaces a profile's config.yaml with the result of change, if the result differs.
// Hermes saves the file too and takes no lock, so the edit starts again if the file has changed meanwhile.
func (h Home) editConfig(profile string, change func(*yamledit.Document) (*yamledit.Document, error)) error {
	editing.Lock()
	defer editing.Unlock()
	path := h.configPath(profile)
	for range 5 {
		old, err := readYAML(path)
		if err != nil {
			return err
		}
		changed, err := change(old)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if changed.Text() == old.Text() {
			return nil
		}
		if now, err := readYAML(path); err == nil && now.Text() == old.Text() {
			return atomicfile.Write(path, []byte(changed.Text()), 0o600)
		}
	}
	return fmt.Errorf("%s: another program keeps changing the file: try again", path)
}

// text returns the scalar at path, or "".
func text(doc *yamledit.Document, path ...string) string {
	if node := doc.Get(path...); node != nil && node.ShortTag() != "!!null" {
		return node.Value
	}
	return ""
}
