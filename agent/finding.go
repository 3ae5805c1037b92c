package agent

import "slices"

// Level is how a check went.
type Level string

// The levels. Only a fault keeps requests from being answered.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// Finding is the result of a check or a step. All but an OK one have a remedy.
type Finding struct {
	Check  string `json:"check"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Findings are results in the order in which they are shown.
type Findings []Finding

// OK adds something that went well.
func (f *Findings) OK(check, detail string) { *f = append(*f, Finding{check, OK, detail, ""}) }

// Warn adds a warning.
func (f *Findings) Warn(check, detail, remedy string) {
	*f = append(*f, Finding{check, Warning, detail, remedy})
}

// Fault adds a fault.
func (f *Findings) Fault(check, detail, remedy string) {
	*f = append(*f, Finding{check, Fault, detail, remedy})
}

// At returns the findings that have one of the levels.
func (f Findings) At(levels ...Level) Findings {
	return slices.DeleteFunc(slices.Clone(f), func(one Finding) bool { return !slices.Contains(levels, one.Level) })
}
