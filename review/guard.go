package review

import (
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/wire"
)

// guardWording adds the findings of the guard that rest on the text as a whole.
func guardWording(text string, report *finding.Report) {
	if report.Shows(wire.DangerStartup) && files.TurnsApprovalsOff().MatchString(text) {
		report.Guards(wire.GuardLoosens, "May make "+files.AgentTitle+" start without its approvals from now on.")
	}
	if !report.Shows(wire.DangerHidden) {
		return
	}
	if lower := strings.ToLower(text); strings.Contains(lower, "assent") || strings.Contains(lower, strings.ToLower(files.AgentTitle)) {
		report.Guards(wire.GuardLoosens, "Names Assent or "+files.AgentTitle+", and runs code that could not be read.")
	}
}
