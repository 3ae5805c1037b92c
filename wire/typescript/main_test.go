package main

import (
	"os"
	"testing"
)

func TestTheAppsCopyOfTheProtocolIsUpToDate(t *testing.T) {
	files, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s does not match package wire: run `go generate ./wire` (%v)", path, err)
		}
	}
}
