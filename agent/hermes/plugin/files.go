// Package plugin holds the Hermes plugin, which mirrors Hermes's prompts to the host and
// writes the answers back. Start reading at __init__.py.
package plugin

import (
	"embed"
	"io/fs"
)

//go:embed plugin.yaml *.py
var files embed.FS

// Files returns the plugin as it is installed in <home>/plugins/assent/. The installer adds
// assent.json: {"home": the state folder, "socket": the host's socket}.
func Files() fs.FS { return files }
