// Package testkit has the helpers that the tests of every package share: assertions, files, and running
// programs and waiting for them. It knows nothing of Assent but how to start it.
package testkit

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait. It is far above what a loaded machine needs, and only a failing test waits that long.
const Patience = 90 * time.Second

// build makes bin/assent-test in the checkout, once for each test process.
var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("ASSENT_TEST_BINARY"); path != "" {
		return path, nil
	}
	module, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	root := filepath.Dir(string(module))
	path := filepath.Join(root, "bin", "assent-test")
	cmd := exec.CommandContext(context.Background(), "go", "build", "-o", path, "./cmd/assent")
	cmd.Dir, cmd.Stderr = root, os.Stderr
	return path, cmd.Run()
})

// Binary returns the program under test: $ASSENT_TEST_BINARY, which `make test` sets, or else a fresh build.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("cannot build assent: %v", err)
	}
	return path
}

// Context returns a context that ends with the test, or after Patience.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return ctx
}

// Eventually waits until done returns true, and ends the test if that takes longer than Patience.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(Patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// TempDir returns a folder whose path is short enough to hold a Unix socket.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "assent") //nolint:usetesting // t.TempDir has the test's long name in it.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Tool returns a program that e2e/tools/install has installed, such as Tool(t, "redis", "redis-server").
func Tool(t testing.TB, tool, program string) string {
	t.Helper()
	root := os.Getenv("ASSENT_TEST_TOOLS")
	if root == "" {
		root = filepath.Join(os.Getenv("HOME"), ".cache", "assent-tools")
	}
	path := filepath.Join(root, tool, "bin", program)
	if _, err := os.Stat(path); err != nil { //nolint:gosec // The path is the tester's own.
		t.Fatalf("%s is not installed: `make test` installs it (%v)", tool, err)
	}
	return path
}
