package testkit

import (
	"reflect"
	"strings"
)

// T is the part of a test that an assertion needs. Both *testing.T and *rapid.T have it.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check ends the test if err is not nil. Unlike must.Do, it lets the other tests finish and clean up.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Equal ends the test unless got and want are deeply equal.
func Equal(t T, got, want any) {
	t.Helper()
	EqualNamed(t, "the value", got, want)
}

// EqualNamed is Equal with a name for the value, which the failure shows.
func EqualNamed[V any](t T, name string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", name, got, want)
	}
}

// Contains ends the test unless text has each of the parts.
func Contains(t T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%.8000s", part, text)
		}
	}
}
