package check

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/wire"
)

// CopyFile is the name of the Copy in the state folder.
const CopyFile = "policy.json"

// What can be wrong with the copy. Each completes "The copy of your rules …".
var (
	ErrCopyMissing = errors.New("is missing")
	ErrCopyAltered = errors.New("has been altered")
)

// Copy is the part of the owners' policy that holds while the host is away: every setting that restricts calls, and none that allows any.
type Copy struct {
	Rules wire.Rules `json:"rules"`
	// Model says that the host has a model of its own, so the agent's reviewer must not judge in its place.
	Model bool `json:"model,omitempty"`
}

// summedCopy is the form of the file. The checksum reveals damage and edits. An edit that also corrects the checksum
// is noticed by the host, which has the original rules.
type summedCopy struct {
	Copy json.RawMessage `json:"copy"`
	Sum  wire.Hash       `json:"sum"`
}

// NewCopy returns the copy of rules.
func NewCopy(rules wire.Rules, model bool) Copy {
	return Copy{Rules: restrictions(rules), Model: model}
}

// restrictions returns the rules without those that approve a call automatically.
func restrictions(rules wire.Rules) wire.Rules {
	// Only an edited copy has a rule without parts, which cannot be matched.
	rules.List = slices.DeleteFunc(slices.Clone(rules.List), func(rule wire.Rule) bool {
		return rule.Action == wire.ActionAllow || len(rule.Parts) == 0
	})
	rules.ApproveHarmless = nil
	return rules
}

// Write replaces the copy in a state folder.
func (c Copy) Write(dir home.Dir) error {
	text := wire.Marshal(c)
	return atomicfile.Write(dir.Path(CopyFile), wire.Marshal(summedCopy{Copy: text, Sum: wire.Sum(text)}), 0o600)
}

// ReadCopy returns the copy in a state folder. If its error is ErrCopyAltered, the copy has what could still be read.
func ReadCopy(dir home.Dir) (Copy, error) {
	return parseCopy(os.ReadFile(dir.Path(CopyFile)))
}

func parseCopy(text []byte, err error) (Copy, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return Copy{}, ErrCopyMissing
	}
	var file summedCopy
	var found Copy
	if errors.Join(err, json.Unmarshal(text, &file), json.Unmarshal(file.Copy, &found)) != nil || file.Sum != wire.Sum(file.Copy) {
		// An edit may have added a rule that allows, or turned the safety net off.
		found.Rules = restrictions(found.Rules)
		found.Rules.NoSafetyNet = nil
		return found, ErrCopyAltered
	}
	return NewCopy(found.Rules, found.Model), nil
}
