package hermes

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"assent/agent/hermes/yamledit"
	"assent/wire"
)

// maxTimeout is the longest time to answer that Apply sets, in seconds: a week.
const maxTimeout = 7 * 24 * 60 * 60

var (
	modePath      = []string{"approvals", "mode"}
	timeoutPath   = []string{"approvals", "timeout"}
	allowlistPath = []string{"command_allowlist"}
)

// Profiles returns the approval settings of every profile, the default one first.
func (h Home) Profiles() []wire.Profile {
	var profiles []wire.Profile
	for _, name := range h.Names() {
		profile := wire.Profile{Name: name, Title: h.title(name)}
		if doc, err := readYAML(h.configPath(name)); err != nil {
			profile.Fault = err.Error()
		} else {
			profile.Mode, profile.Timeout, profile.Allowlist = mode(doc), timeout(doc), doc.Strings(allowlistPath...)
		}
		profiles = append(profiles, profile)
	}
	return profiles
}

// Select returns the profile with a name in any letter case, or all of them for "".
func (h Home) Select(name string) ([]wire.Profile, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	profiles := slices.DeleteFunc(h.Profiles(), func(p wire.Profile) bool { return name != "" && p.Name != name })
	if len(profiles) == 0 {
		return nil, h.unknown(name)
	}
	return profiles, nil
}

// Faults returns why some of the profiles cannot be read, or nil.
func Faults(profiles []wire.Profile) (err error) {
	for _, profile := range profiles {
		if profile.Fault != "" {
			err = errors.Join(err, errors.New(profile.Fault))
		}
	}
	return err
}

func (h Home) unknown(name string) error {
	return wire.Errorf(wire.CodeMalformed, "Hermes has no profile %q: it has %s", name, strings.Join(h.Names(), ", "))
}

// Backend returns where a profile runs its commands, such as "local", "docker" or "ssh".
func (h Home) Backend(profile string) string {
	doc, err := readYAML(h.configPath(profile))
	if err != nil {
		return "local"
	}
	return cmp.Or(strings.ToLower(text(doc, "terminal", "backend")), "local")
}

func (h Home) title(profile string) string {
	title := profile
	if profile == DefaultProfile {
		title = "Hermes"
	}
	meta, err := readYAML(h.metaPath(profile))
	if err != nil {
		return title
	}
	return cmp.Or(strings.TrimSpace(text(meta, "ui_meta", "hermes-bots", "title")), strings.TrimSpace(text(meta, "display_name")), title)
}

// mode reads the setting as Hermes does: in YAML 1.1 a bare no or false is off, and an unknown word is manual.
func mode(doc *yamledit.Document) wire.Mode {
	node := doc.Get(modePath...)
	if node == nil {
		return wire.ModeSmart
	}
	word := wire.Mode(strings.ToLower(strings.TrimSpace(node.Value)))
	falsehoods := []string{"n", "N", "no", "No", "NO", "false", "False", "FALSE"}
	switch {
	case word == wire.ModeSmart || word == wire.ModeOff:
		return word
	case node.Style&^yaml.TaggedStyle == 0 && slices.Contains(falsehoods, node.Value):
		return wire.ModeOff
	}
	return wire.ModeManual
}

func timeout(doc *yamledit.Document) *int {
	node := doc.Get(timeoutPath...)
	if node == nil {
		return nil
	}
	var number float64
	if node.Decode(&number) == nil && node.ShortTag() != "!!null" && number > -1e9 && number < 1e9 {
		return new(max(int(number), 0))
	}
	if seconds, err := strconv.Atoi(strings.TrimSpace(node.Value)); err == nil {
		return new(max(seconds, 0))
	}
	return nil
}

// ParseMode reads a mode by Hermes's word or by the app's.
func ParseMode(text string) (wire.Mode, error) {
	switch strings.Join(strings.Fields(strings.ToLower(text)), " ") {
	case "smart":
		return wire.ModeSmart, nil
	case "manual", "ask every time":
		return wire.ModeManual, nil
	case "off", "never ask":
		return wire.ModeOff, nil
	}
	return "", wire.Errorf(wire.CodeMalformed, "%q is no mode: choose smart, manual or off", text)
}

// Label returns the app's name for a mode.
func Label(mode wire.Mode) string {
	return map[wire.Mode]string{wire.ModeSmart: "Smart", wire.ModeManual: "Ask every time", wire.ModeOff: "Never ask"}[mode]
}

// Apply changes one profile's config.yaml in one step, and no line but those of the settings in edit.
func (h Home) Apply(edit wire.ProfileEdit) error {
	if err := h.check(&edit); err != nil {
		return err
	}
	err := h.editConfig(edit.Name, func(doc *yamledit.Document) (_ *yamledit.Document, err error) {
		if edit.Mode != "" && edit.Mode != mode(doc) {
			doc, err = doc.Set(modePath, string(edit.Mode))
		}
		if edit.Timeout != 0 && err == nil {
			doc, err = doc.Set(timeoutPath, edit.Timeout)
		}
		if edit.Revoke != "" && err == nil {
			doc, err = doc.Remove(allowlistPath, edit.Revoke)
		}
		return doc, err
	})
	if err != nil {
		return wire.Errorf(wire.CodeStorage, "%v", err)
	}
	return nil
}

// ApplyAll makes one edit in each of the profiles. A fault in one does not stop the others.
func (h Home) ApplyAll(profiles []wire.Profile, edit wire.ProfileEdit) (err error) {
	for _, profile := range profiles {
		edit.Name = profile.Name
		err = errors.Join(err, h.Apply(edit))
	}
	return err
}

func (h Home) check(edit *wire.ProfileEdit) (err error) {
	if !slices.Contains(h.Names(), edit.Name) {
		return h.unknown(edit.Name)
	}
	if edit.Timeout < 0 || edit.Timeout > maxTimeout {
		return wire.Errorf(wire.CodeMalformed, "the time to answer must be between a second and a week")
	}
	if edit.Mode != "" {
		edit.Mode, err = ParseMode(string(edit.Mode))
	}
	return err
}
