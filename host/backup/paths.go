package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"assent/check"
	"assent/internal/home"
	"assent/session"
	"assent/wire"
)

// relocateRules makes ~ in each pattern stand for this computer's home folder. A rule is stored with ~ expanded, so it would
// otherwise show "deny path ~/backups" and guard a folder of the old computer.
func relocateRules(rules []wire.Rule) {
	for i, rule := range rules {
		if here, err := session.ReadRule(rule, check.Locate); err == nil && strings.Contains(rule.Pattern, "~") {
			rules[i].Parts = here.Parts
		}
	}
}

// RuleWarnings returns a sentence for each rule that names a folder which this computer lacks.
// Such a rule stays as it is, since only an owner can say which folder it should name.
func (r *Restore) RuleWarnings() (warnings []string) {
	for _, rule := range r.state.Rules.List {
		folders := []string{rule.Dir}
		if rule.Target == wire.TargetPath && path.IsAbs(rule.Pattern) {
			beforeWildcard, _, _ := strings.Cut(rule.Pattern, "*")
			folders = append(folders, path.Dir(beforeWildcard))
		}
		if slices.ContainsFunc(folders, isMissing) {
			warnings = append(warnings, fmt.Sprintf("The rule \"%s\" names a folder that is not on this computer. If the folder has moved, make the rule again.", session.RuleName(&rule)))
		}
	}
	return warnings
}

// DropMissingPaths removes each of the given keys from the config file if it names a path that this computer lacks, since
// such a key stops the commands that read it. It returns a sentence for each.
func DropMissingPaths(dir home.Dir, keys []string) (warnings []string, err error) {
	config, err := dir.Config()
	if err != nil {
		return nil, err
	}
	removals := map[string]string{}
	for _, key := range keys {
		// A value without a separator may be a program on PATH.
		if value := config.Get(key); strings.ContainsAny(value, `/\`) && isMissing(value) {
			dropped := withDependants(key, config)
			for _, name := range dropped {
				removals[name] = ""
			}
			warnings = append(warnings, fmt.Sprintf("The restored settings leave out %s, because %s is not on this computer.", strings.Join(dropped, ", "), value))
		}
	}
	return warnings, dir.SetConfig(removals)
}

// withDependants returns key, and the keys of config that cannot stand without it: a host refuses a push service that is only partly set up.
func withDependants(key string, config home.Config) []string {
	service, _, _ := strings.Cut(key, "-")
	if service != "apns" && service != "fcm" {
		return []string{key}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(config)), func(other string) bool { return !strings.HasPrefix(other, service+"-") })
}

func isMissing(name string) bool {
	absolute, err := home.Abs(name)
	if err == nil && name != "" {
		_, err = os.Stat(absolute)
	}
	return errors.Is(err, fs.ErrNotExist)
}
