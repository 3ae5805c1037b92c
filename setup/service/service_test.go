package service

import (
	"encoding/binary"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"assent/internal/home"
	"assent/internal/testkit"
)

// account makes a user whose service managers only write down how they were called.
func account(t *testing.T) (state home.Dir, calls func() string) {
	t.Helper()
	user := t.TempDir()
	for _, name := range []string{"systemctl", "launchctl", "schtasks"} {
		testkit.Check(t, os.WriteFile(filepath.Join(user, name), []byte("#!/bin/sh\necho \"$@\" >>\"$HOME/calls\"\n"), 0o500)) //nolint:gosec // It is a program.
	}
	t.Setenv("HOME", user)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("PATH", user)
	return home.Dir(filepath.Join(user, "R&D <50%> $HOME é")), func() string {
		text, _ := os.ReadFile(filepath.Join(user, "calls"))
		return string(text)
	}
}

func TestEachManagerIsToldInOrder(t *testing.T) {
	for system, steps := range map[string][]string{
		"linux":   {"daemon-reload", "enable assent.service", "start assent.service", "stop assent.service", "disable assent.service"},
		"darwin":  {"enable gui/", "bootstrap gui/", "local.assent.host.plist", "bootout gui/"},
		"windows": {"/Create /TN Assent /XML", "/Run /TN Assent", "/End /TN Assent", "/Delete /TN Assent /F"},
	} {
		t.Run(system, func(t *testing.T) {
			state, calls := account(t)
			s := forSystem(system, state)
			testkit.Check(t, s.Available(t.Context()))
			testkit.Check(t, s.Install(t.Context()))
			if !s.Installed() || !s.Current() {
				t.Fatal("it is not installed, or has no copy of the program")
			}
			testkit.Check(t, s.Uninstall(t.Context()))
			if s.Installed() {
				t.Fatal("it is still installed")
			}
			rest := calls()
			for _, step := range steps {
				var found bool
				_, rest, found = strings.Cut(rest, step)
				if !found {
					t.Fatalf("%q is missing or out of order in:\n%s", step, calls())
				}
			}
		})
	}
}

func TestAnotherStateFoldersServiceIsLeftAlone(t *testing.T) {
	state, _ := account(t)
	first, second := forSystem("linux", state), forSystem("linux", state+"2")
	testkit.Check(t, first.Install(t.Context()))
	testkit.Check(t, second.Uninstall(t.Context()))
	if second.Available(t.Context()) == nil || !first.Installed() {
		t.Fatal("the second folder took the service over")
	}
}

func TestAnOddPathStaysWholeInEachDefinition(t *testing.T) {
	const state = home.Dir("/R&D <50%> $HOME é")
	if unit := string(forSystem("linux", state).definition); !strings.Contains(unit, `ExecStart=:/bin/sh -c "exec \"$0\" run" "/R&D <50%%> $HOME é/bin/assent"`) {
		t.Errorf("the unit is:\n%s", unit)
	}
	if texts := textsOf(t, string(forSystem("darwin", state).definition)); !slices.Contains(texts, string(state)+"/bin/assent") || !slices.Contains(texts, string(state)) {
		t.Errorf("the agent has %q", texts)
	}
	wide := forSystem("windows", state).definition
	units := make([]uint16, len(wide)/2)
	_, err := binary.Decode(wide, binary.LittleEndian, units)
	testkit.Check(t, err)
	if texts := textsOf(t, string(utf16.Decode(units))); !slices.Contains(texts, `service host "`+string(state)+`"`) {
		t.Errorf("the task has %q", texts)
	}
}

func TestAUnitOfRelease010IsKnownAsThisFoldersService(t *testing.T) {
	account(t)
	s := forSystem("linux", "/state")
	testkit.Check(t, os.MkdirAll(filepath.Dir(s.File), 0o700))
	testkit.Check(t, os.WriteFile(s.File, []byte("[Service]\nEnvironment=\"ASSENT_HOME=/state\"\nExecStart=:\"/state/bin/assent\" run\n"), 0o600))
	if !s.Installed() {
		t.Fatal("it would be neither upgraded nor removed")
	}
}

func textsOf(t *testing.T, document string) (texts []string) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(document))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		testkit.Check(t, err)
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}
