package claudecode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"assent/agent"
)

// managedDir holds the settings that an administrator has made for every user.
var managedDir = cmp.Or(map[string]string{
	"darwin":  "/Library/Application Support/ClaudeCode",
	"windows": `C:\Program Files\ClaudeCode`,
}[runtime.GOOS], "/etc/claude-code")

// hookSettings are those that decide whether the hook is ever run. A nil field is not set.
type hookSettings struct {
	DisableAllHooks       *bool `json:"disableAllHooks"`
	AllowManagedHooksOnly *bool `json:"allowManagedHooksOnly"`
	Permissions           struct {
		DefaultMode *string `json:"defaultMode"`
	} `json:"permissions"`
}

// lastToSet returns the value of a setting in the last of the files that has it, and that file.
func lastToSet[T any](paths []string, field func(hookSettings) *T) (value T, file string) {
	for _, path := range paths {
		var settings hookSettings
		text, _ := os.ReadFile(path)
		// A file that cannot be read sets nothing for Claude Code either.
		if json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &settings) == nil && field(settings) != nil {
			value, file = *field(settings), path
		}
	}
	return value, file
}

// hookObstacles names the settings that keep Claude Code's prompts from the hook in the user's settings file.
// It reads that file, the administrator's, and those of the project in the current directory.
func hookObstacles(userPath string) (found agent.Findings) {
	managed, _ := filepath.Glob(filepath.Join(managedDir, "managed-settings.d", "*.json"))
	managed = append([]string{filepath.Join(managedDir, "managed-settings.json")}, managed...)
	project, _ := filepath.Abs(".claude")
	everywhere := append([]string{userPath}, managed...)
	here := slices.Concat([]string{userPath, filepath.Join(project, "settings.json"), filepath.Join(project, "settings.local.json")}, managed)

	disables := func(s hookSettings) *bool { return s.DisableAllHooks }
	if off, file := lastToSet(everywhere, disables); off {
		found.Fault("hook", "disableAllHooks is true in "+file+", so no prompt of Claude Code reaches your devices", "Take that setting out of the file.")
	} else if off, file := lastToSet(here, disables); off {
		found.Warn("hook", "disableAllHooks is true in "+file+", so no prompt in this project reaches your devices", "Take that setting out of the file.")
	}
	if only, file := lastToSet(managed, func(s hookSettings) *bool { return s.AllowManagedHooksOnly }); only {
		found.Fault("hook", "allowManagedHooksOnly is true in "+file+", so Claude Code ignores your own hooks", "Ask its administrator to add the hook from "+userPath+" there.")
	}
	if mode, file := lastToSet(here, func(s hookSettings) *string { return s.Permissions.DefaultMode }); mode == "bypassPermissions" || mode == "dontAsk" {
		found.Warn("hook", "permissions.defaultMode is "+mode+" in "+file+", so Claude Code does not ask for approvals", "Take that setting out of the file to be asked.")
	}
	return found
}
