package hermes

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"assent/agent/hermes/yamledit"
	"assent/wire"
)

// yoloVariable makes Hermes ask about nothing, whatever its mode.
const yoloVariable = "HERMES_YOLO_MODE"

var (
	modePath      = []string{"approvals", "mode"}
	timeoutPath   = []string{"approvals", "timeout"}
	allowlistPath = []string{"command_allowlist"}
	enabledPath   = []string{"plugins", "enabled"}
	disabledPath  = []string{"plugins", "disabled"}

	configReference = regexp.MustCompile(`\$\{\s*(?:env:)?\s*([^}]+?)\s*\}`)
	baseSixty       = regexp.MustCompile(`^[1-9]\d{0,3}(:[0-5]?\d){1,2}$`)
)

// settings is a profile's configuration as Hermes reads it: the administrator's config.yaml over
// the profile's own, with references to variables replaced, and scalars typed as in YAML 1.1.
type settings struct {
	own, managed *yamledit.Document
	variables    variables
}

// managedPath returns a file of the folder in which an administrator pins settings for every profile.
func managedPath(name string) string {
	return filepath.Join(cmp.Or(strings.TrimSpace(os.Getenv("HERMES_MANAGED_DIR")), "/etc/hermes"), name)
}

// envPaths returns the files of a profile's variables. A later file overrides an earlier file.
func (h Home) envPaths(profile string) []string {
	return []string{filepath.Join(h.Dir(profile), ".op.env"), filepath.Join(h.Dir(profile), ".env"), managedPath(".env")}
}

func (h Home) readSettings(profile string) (settings, error) {
	own, err := readYAML(h.configPath(profile))
	return h.settingsWith(profile, own), err
}

// settingsWith returns a profile's settings when its config.yaml is own.
func (h Home) settingsWith(profile string, own *yamledit.Document) settings {
	s := settings{own: own, variables: variables{}}
	var err error
	s.managed, err = readYAML(managedPath("config.yaml"))
	if err != nil {
		s.managed = &yamledit.Document{} // Hermes also ignores the file if it cannot be read.
	}
	for _, path := range h.envPaths(profile) {
		s.variables.load(path)
	}
	return s
}

// deciding returns the file whose value at path counts.
func (s settings) deciding(path []string) *yamledit.Document {
	if s.managed.Get(path...) != nil {
		return s.managed
	}
	return s.own
}

func (s settings) node(path ...string) *yaml.Node { return s.deciding(path).Get(path...) }

// expand replaces ${NAME} and ${env:NAME}. A reference to a variable that is not set stays.
func (s settings) expand(text string) string {
	return configReference.ReplaceAllStringFunc(text, func(reference string) string {
		if value, ok := s.variables.lookup(configReference.FindStringSubmatch(reference)[1]); ok {
			return value
		}
		return reference
	})
}

// word returns the scalar at path in lower case, or "".
func (s settings) word(path ...string) string {
	return strings.ToLower(strings.TrimSpace(s.expand(text(s.deciding(path), path...))))
}

// lists reports whether the list at path has the plugin's name. Hermes ignores such a list if it was saved as one string.
func (s settings) lists(path []string) bool {
	node := s.node(path...)
	return node != nil && node.Kind == yaml.SequenceNode &&
		slices.ContainsFunc(s.deciding(path).Strings(path...), func(name string) bool { return s.expand(name) == pluginName })
}

// yolo returns the file that sets yoloVariable, or "". The environment is ignored, since a shell sets the variable for only one run.
func (s settings) yolo() string {
	set := s.variables[yoloVariable]
	if isOn(set.value) {
		return set.file
	}
	return ""
}

func (s settings) mode() wire.Mode {
	node, section, word := s.node(modePath...), s.node("approvals"), wire.Mode(s.word(modePath...))
	switch {
	case s.yolo() != "" || node != nil && isFalse(node):
		return wire.ModeOff
	case word == wire.ModeSmart || word == wire.ModeOff:
		return word
	case node == nil && (section == nil || section.Kind == yaml.MappingNode || section.ShortTag() == "!!null"):
		return wire.ModeSmart
	}
	return wire.ModeManual
}

func bare(node *yaml.Node) bool { return node.Style&^yaml.TaggedStyle == 0 }

// isFalse recognises the words for false in YAML 1.1, most of which are strings to Go's library.
func isFalse(node *yaml.Node) bool {
	return bare(node) && slices.Contains(strings.Fields("n N no No NO false False FALSE off Off OFF"), node.Value)
}

// timeout returns the time to answer in seconds, or nil where Hermes falls back on its default.
func (s settings) timeout() *int {
	node := s.node(timeoutPath...)
	var number float64
	switch {
	case node == nil || node.ShortTag() == "!!null":
		return nil
	case isFalse(node):
		return new(0)
	case node.Decode(&number) == nil && number > -1e9 && number < 1e9:
		return new(max(int(number), 0))
	case bare(node) && baseSixty.MatchString(node.Value):
		// In YAML 1.1, 10:00 is the number 600.
		seconds := 0
		for part := range strings.SplitSeq(node.Value, ":") {
			digit, _ := strconv.Atoi(part)
			seconds = seconds*60 + digit
		}
		return &seconds
	}
	if seconds, err := strconv.Atoi(strings.ReplaceAll(s.word(timeoutPath...), "_", "")); err == nil {
		return new(max(seconds, 0))
	}
	return nil
}

// allowlist returns the entries as they are written, because a variable in one may hold a credential.
func (s settings) allowlist() []string { return s.deciding(allowlistPath).Strings(allowlistPath...) }

// backend returns where commands run, such as "local", "docker" or "ssh".
func (s settings) backend() string {
	fromVariable, _ := s.variables.lookup("TERMINAL_ENV")
	return cmp.Or(s.word("terminal", "backend"), strings.ToLower(strings.TrimSpace(fromVariable)), "local")
}

// warnings returns the settings, other than the mode, that let commands run without a device seeing them.
func (s settings) warnings() (found []string) {
	if s.lists(disabledPath) || !s.lists(enabledPath) {
		found = append(found, "Assent's plugin is not turned on, so prompts stay on the computer")
	}
	if s.word("plugins", "isolation") == "host" {
		found = append(found, "plugins.isolation keeps Assent's plugin away from prompts")
	}
	for _, key := range []string{"cron_mode", "single_query_mode", "unattended_mode"} {
		if slices.Contains([]string{"approve", "off", "allow", "yes"}, s.word("approvals", key)) && !s.boolean("approvals", key) {
			found = append(found, "approvals."+key+" lets flagged commands run with nobody asked")
		}
	}
	if isOn(s.word("delegation", "subagent_auto_approve")) {
		found = append(found, "delegation.subagent_auto_approve lets the flagged commands of delegated tasks run with nobody asked")
	}
	for _, name := range []string{"HERMES_SAFE_MODE", "HERMES_IGNORE_USER_CONFIG"} {
		if isOn(s.variables[name].value) {
			found = append(found, name+" in "+filepath.Base(s.variables[name].file)+" can keep Assent's plugin from loading")
		}
	}
	return found
}

func isOn(word string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(word)))
}

// safeguards names the settings that restrict the bot, so that the removal of any of them can be announced.
func (s settings) safeguards() (found []string) {
	denyPath := []string{"approvals", "deny"}
	for _, pattern := range s.deciding(denyPath).Strings(denyPath...) {
		found = append(found, "the entry "+strconv.Quote(pattern)+" of approvals.deny")
	}
	if policy := s.word("approvals", "smart_policy"); policy != "" {
		found = append(found, "the text of approvals.smart_policy (checksum "+wire.Sum([]byte(policy)).String()[:8]+")")
	}
	if backend := s.backend(); backend != "local" {
		found = append(found, "the backend "+backend)
	}
	return found
}

// boolean reports whether the scalar at path is a bare yes or off, which Hermes gets as a boolean and not as a word.
func (s settings) boolean(path ...string) bool {
	node := s.node(path...)
	return isFalse(node) || bare(node) && strings.EqualFold(node.Value, "yes")
}

// overridden says why an edit of the profile's own file would not take effect, or returns nil.
func (s settings) overridden(edit wire.ProfileEdit) (err error) {
	pinned := func(wanted bool, path []string) {
		if wanted && s.deciding(path) == s.managed {
			err = errors.Join(err, errors.New(strings.Join(path, ".")+" is set by an administrator in "+managedPath("config.yaml")+": change it there"))
		}
	}
	changesMode := edit.Mode != "" && edit.Mode != s.mode()
	pinned(changesMode, modePath)
	pinned(edit.Timeout != 0, timeoutPath)
	pinned(edit.Revoke != "", allowlistPath)
	if changesMode && s.yolo() != "" {
		err = errors.Join(err, errors.New(yoloVariable+" in "+s.yolo()+" keeps Hermes from asking: delete that line, and restart Hermes"))
	}
	return err
}
