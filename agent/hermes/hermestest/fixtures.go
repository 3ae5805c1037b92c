package hermestest

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"assent/agent/hermes/trial"
	"assent/internal/atomicfile"
)

// WrongPassword is the one password that the stand-in for sudo refuses.
const WrongPassword = "mistyped"

// sudoStandIn keeps its password in ~/sudo-got, and runs nothing. It refuses in the words of sudo 1.9.13.
const sudoStandIn = `#!/bin/sh
if [ "$1" != -S ]; then echo "sudo: a password is required" >&2; exit 1; fi
IFS= read -r password
printf %s "$password" > "$HOME/sudo-got"
if [ "$password" = ` + WrongPassword + ` ]; then
  printf 'Sorry, try again.\n\nsudo: no password was provided\nsudo: 1 incorrect password attempt\n' >&2; exit 1
fi
echo "sudo ran"
`

// AddSudo puts a stand-in for sudo first on the home's PATH. It prints "sudo ran" when given a password.
func AddSudo(h *trial.Home) error {
	bin := filepath.Join(h.User, "bin")
	h.Env = append(h.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	// Commands run in a login shell, which resets PATH.
	return errors.Join(
		write(filepath.Join(bin, "sudo"), sudoStandIn),
		write(filepath.Join(h.User, ".bash_profile"), `export PATH="`+bin+`:$PATH"`+"\n"))
}

// SecretCall adds a skill that needs the variable name to the profile at dir, and returns the call that asks for it.
func SecretCall(dir, name string) (trial.Call, error) {
	skill := "needs-" + name
	text := "---\nname: " + skill + "\ndescription: Needs a key.\nrequired_environment_variables:\n" +
		"  - name: " + name + "\n    prompt: Your key for the weather service\n---\nUse the key.\n"
	return trial.Call{Tool: "skill_view", Args: map[string]any{"name": skill}}, write(filepath.Join(dir, "skills", skill, "SKILL.md"), text)
}

// Question is one question of the clarify tool. A choice may be anything that a model might send.
type Question struct {
	Text    string `json:"question"`
	Choices []any  `json:"choices,omitempty"`
	Multi   bool   `json:"multi_select,omitempty"`
}

// Batches reports whether a version of Hermes takes several questions in one call.
func Batches(version string) bool { return version >= "0.21" }

// QuestionCall returns the call that asks questions. A version without batches asks the first.
func QuestionCall(version string, questions ...Question) trial.Call {
	if Batches(version) {
		return trial.Call{Tool: "clarify", Args: map[string]any{"questions": questions}}
	}
	return trial.Call{Tool: "clarify", Args: map[string]any{"question": questions[0].Text, "choices": questions[0].Choices}}
}

// AddPlugins copies the plugins in folders to the profile at dir, and enables them beside Assent's.
func AddPlugins(dir string, folders ...string) error {
	enabled := []string{"assent"}
	for _, folder := range folders {
		name := filepath.Base(folder)
		if err := os.CopyFS(filepath.Join(dir, "plugins", name), os.DirFS(folder)); err != nil {
			return err
		}
		enabled = append(enabled, name)
	}
	return Configure(dir, "plugins: {enabled: ["+strings.Join(enabled, ", ")+"]}")
}

// Configure replaces top-level keys of a profile's config.yaml with those of the YAML text.
func Configure(dir, text string) error {
	path := filepath.Join(dir, "config.yaml")
	old, err := os.ReadFile(path)
	var config, changes map[string]any
	if err := errors.Join(err, yaml.Unmarshal(old, &config), yaml.Unmarshal([]byte(text), &changes)); err != nil {
		return err
	}
	maps.Copy(config, changes)
	merged, err := yaml.Marshal(config)
	return errors.Join(err, write(path, string(merged)))
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// A running Hermes must never read half a config file. Some of these files are programs.
	return atomicfile.Write(path, []byte(text), 0o700)
}
