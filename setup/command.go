package setup

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"assent/internal/home"
	"assent/internal/shellword"
	"assent/setup/console"
	"assent/setup/service"
)

// commandName is what a person types to start this program.
const commandName = "assent"

// onPath reports whether the bare name starts Assent in a new shell. npx puts it on PATH only while it runs.
func onPath() bool {
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, commandName))
		return err == nil && !strings.Contains(dir, "node_modules")
	})
}

// linkFolders returns the user's own folders for programs. If only one is on PATH, that one comes first.
func linkFolders() (folders []string, firstOnPath bool) {
	user, err := os.UserHomeDir()
	if err != nil {
		return nil, false
	}
	folders = []string{filepath.Join(user, ".local", "bin"), filepath.Join(user, "bin")}
	listed := func(dir string) bool {
		return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return filepath.Clean(entry) == dir })
	}
	if !listed(folders[0]) && listed(folders[1]) {
		slices.Reverse(folders)
	}
	return folders, listed(folders[0])
}

// offerCommand offers to link the program into a folder on PATH, and notes how to start it from now on.
func (w *wizard) offerCommand(ctx context.Context) error {
	if !w.attended || onPath() {
		return nil
	}
	program, err := service.Lasting(w.state)
	if err != nil {
		return err
	}
	w.command = shellword.Quote(program)
	folders, listed := linkFolders()
	if folders == nil || runtime.GOOS == "windows" {
		return nil
	}
	link := filepath.Join(folders[0], commandName)
	if target, _ := os.Readlink(link); target != program {
		if yes, err := w.agree(ctx, "Add the `assent` command to "+folders[0]+", so that you can run it later?"); err != nil || !yes {
			return err
		}
		if err := errors.Join(os.MkdirAll(folders[0], 0o750), os.Symlink(program, link)); err != nil {
			w.Failf("The command was not added: %v", err)
			return nil
		}
		w.Donef("Added %s.", link)
	}
	if listed {
		w.command = commandName
		return nil
	}
	w.command = shellword.Quote(link)
	w.Sayf("That folder is not on your PATH. To type just `assent`, add this line to your shell's profile:")
	w.Code("export PATH=" + shellword.Quote(folders[0]) + ":$PATH")
	return nil
}

// removeCommand deletes a link that offerCommand made.
func removeCommand(c *console.Console, state home.Dir) {
	own, _ := os.Executable()
	folders, _ := linkFolders()
	for _, folder := range folders {
		link := filepath.Join(folder, commandName)
		if target, err := os.Readlink(link); err == nil && (target == own || target == service.For(state).Program) && os.Remove(link) == nil {
			c.Donef("Removed %s", link)
		}
	}
}
