package relay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assent/internal/atomicfile"
)

// headersFile tells a static host which headers to send, in the form that Cloudflare Pages and Netlify read.
const headersFile = "_headers"

// headersMark starts that file, and shows that a folder is an earlier export.
const headersMark = "# Headers of the Assent app\n"

// ExportApp writes the app's files to a folder that is new, empty or an earlier export. It
// deletes nothing, so a page that is open during an upgrade still finds its own scripts.
func ExportApp(files fs.FS, dir string) error {
	page, err := fs.ReadFile(files, "index.html")
	if err != nil {
		return errors.New("this build has no app in it: build it with `make build`")
	}
	present, _ := os.ReadDir(dir)
	earlier, _ := os.ReadFile(filepath.Join(dir, headersFile))
	if len(present) > 0 && !strings.HasPrefix(string(earlier), headersMark) {
		return fmt.Errorf("%s holds other files: give a new or empty folder", dir)
	}
	if err := exportFile(dir, headersFile, headersText(page)); err != nil {
		return err
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return exportFile(dir, name, data)
	})
}

func exportFile(dir, name string, data []byte) error {
	path := filepath.Join(dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil { //nolint:gosec // A web server must read it.
		return err
	}
	return atomicfile.Write(path, data, 0o644)
}

func headersText(page []byte) []byte {
	text := []byte(headersMark + "/*\n")
	for _, field := range appHeaders(page) {
		text = fmt.Appendf(text, "  %s: %s\n", field[0], field[1])
	}
	return text
}
