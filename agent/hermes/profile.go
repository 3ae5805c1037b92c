package hermes

import (
	"cmp"
	"slices"
	"strings"

	"assent/agent/hermes/yamledit"
	"assent/wire"
)

// maxTimeout is the longest time to answer that Apply sets, in seconds: a week.
const maxTimeout = 7 * 24 * 60 * 60

// Profiles returns the approval settings of every profile, the default one first.
func (h Home) Profiles() (profiles []wire.Profile) {
	for _, name := range h.Names() {
		profile := wire.Profile{Agent: Source, Name: name, Title: h.title(name)}
		if s, err := h.readSettings(name); err != nil {
			profile.Fault = err.Error()
		} else {
			profile.Mode, profile.Timeout, profile.Allowlist, profile.Warnings = s.mode(), s.timeout(), s.allowlist(), s.warnings()
			profile.Safeguards = s.safeguards()
			if state := h.stateOf(name); state != "" {
				profile.Safeguards = append(profile.Safeguards, "Assent's plugin for the host in "+cmp.Or(s.variables["ASSENT_HOME"].value, string(state)))
			}
		}
		profiles = append(profiles, profile)
	}
	return profiles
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

// Apply changes one profile's config.yaml in one step, and no line but those of the settings in edit.
func (h Home) Apply(edit wire.ProfileEdit) error {
	if err := h.check(&edit); err != nil {
		return err
	}
	err := h.editConfig(edit.Name, func(doc *yamledit.Document) (*yamledit.Document, error) {
		s := h.settingsWith(edit.Name, doc)
		err := s.overridden(edit)
		// A variable is always replaced, since Hermes may have another value for it than this process has.
		refers := configReference.MatchString(text(doc, modePath...))
		if edit.Mode != "" && (edit.Mode != s.mode() || refers) && err == nil {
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

func (h Home) check(edit *wire.ProfileEdit) (err error) {
	if !slices.Contains(h.Names(), edit.Name) {
		return wire.Errorf(wire.CodeMalformed, "Hermes has no profile %q: it has %s", edit.Name, strings.Join(h.Names(), ", "))
	}
	if edit.Timeout < 0 || edit.Timeout > maxTimeout {
		return wire.Errorf(wire.CodeMalformed, "the time to answer must be between a second and a week")
	}
	if edit.Mode != "" {
		edit.Mode, err = wire.ParseMode(string(edit.Mode))
	}
	return err
}
