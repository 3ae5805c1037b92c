package home

import (
	"os"
	"path/filepath"
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
)

func TestATildeThatNoShellExpandedIsTheUsersFolder(t *testing.T) {
	user, here := t.TempDir(), t.TempDir()
	t.Setenv("HOME", user)
	t.Chdir(here)
	for given, want := range map[string]string{"~": user, "~/state/": filepath.Join(user, "state"), "~state": filepath.Join(here, "~state")} {
		t.Setenv("ASSENT_HOME", given)
		if got, err := Find(); string(got) != want || err != nil {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
}

func TestAStateFolderThatExistsIsClosedToOtherUsers(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, os.Chmod(dir, 0o755)) //nolint:gosec // The open mode is what is tested.
	testkit.Check(t, Dir(dir).Make())
	testkit.EqualNamed(t, "the mode", must.Get(os.Stat(dir)).Mode().Perm(), 0o700)
}
