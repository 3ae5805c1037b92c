package main

import (
	"maps"
	"slices"
	"testing"

	"assent/internal/testkit"
)

func TestSetupSavesNoKeyThatCameFromAVariable(t *testing.T) {
	given := map[string]string{"jev": "zen", "jev-key": "quince77", "listen": "127.0.0.1:9000"}
	saved := settingsOf(given, map[string]bool{"jev": true}, slices.Collect(maps.Keys(given)))
	testkit.Equal(t, saved, map[string]string{"jev": "zen", "listen": "127.0.0.1:9000"})
}
