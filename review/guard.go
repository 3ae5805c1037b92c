package review

import (
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/wire"
)

// turnsApprovalsOff matches what makes a later Hermes ask nothing, once it stands in a file that shells read.
var turnsApprovalsOff = lazy.Regexp(`HERMES_(?:YOLO_MODE|SAFE_MODE|IGNORE_USER_CONFIG|HOME)|ASSENT_HOME|hermes.{0,80}--(?:yolo|safe-mode)`)

// guardWording adds the findings of the guard that rest on the text as a whole.
func guardWording(text string, report *finding.Report) {
	if report.Shows(wire.DangerStartup) && turnsApprovalsOff().MatchString(text) {
		report.Guards(wire.GuardLoosens, "May make Hermes start without its approvals from now on.")
	}
	if !report.Shows(wire.DangerHidden) {
		return
	}
	if lower := strings.ToLower(text); strings.Contains(lower, "assent") || strings.Contains(lower, "hermes") {
		report.Guards(wire.GuardLoosens, "Names Assent or Hermes, and runs code that could not be read.")
	}
}
