package review

import (
	"assent/review/internal/finding"
	"assent/review/internal/program/tables/agents"
	"assent/wire"
)

// guardWording adds the findings of the guard that rest on the text as a whole.
func guardWording(text string, report *finding.Report) {
	for _, agent := range agents.Administered {
		if report.Shows(wire.DangerStartup) && agent.Administration.UnaskedStartup().MatchString(text) {
			report.RecordGuard(wire.GuardLoosens, "May make "+agent.Title+" start without its approvals from now on.")
		}
	}
	if report.Shows(wire.DangerHidden) && agents.NamesGuardedProgram(text) {
		report.RecordGuard(wire.GuardLoosens, "Names Assent or an agent, and runs code that could not be read.")
	}
}
