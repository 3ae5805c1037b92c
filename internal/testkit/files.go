package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// WriteFile writes a private file and the folders above it, and returns its path.
func WriteFile[C string | []byte](t T, path string, content C) string {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// TempFile writes a file in a new folder that is removed when the test ends, and returns its path.
func TempFile[C string | []byte](t testing.TB, name string, content C) string {
	t.Helper()
	return WriteFile(t, filepath.Join(t.TempDir(), name), content)
}

// ReadFile returns the text of a file that must exist.
func ReadFile(t T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Check(t, err)
	return string(text)
}
