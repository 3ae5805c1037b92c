package home

import (
	"path/filepath"
	"testing"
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
