package check

import (
	"slices"
	"time"

	"assent/session"
	"assent/wire"
)

// sourceOutcomes are the outcomes that a source may report, since none of them needs a device's answer.
var sourceOutcomes = []wire.Outcome{wire.Elsewhere, wire.Expired, wire.Withdrawn}

// Entry checks a source's report, and returns it masked and bounded as the record keeps it.
func Entry(ref string, report *wire.SourceReport) (wire.Entry, error) {
	switch report.Event {
	case wire.EventAutomatic:
		report.Kind, report.Outcome = wire.KindApproval, wire.Approved
	case wire.EventBlocked:
		report.Kind, report.Outcome = wire.KindApproval, ""
	case wire.EventRequest:
		if !slices.Contains(sourceOutcomes, report.Outcome) {
			report.Outcome = wire.Withdrawn
		}
	default:
		return wire.Entry{}, wire.Errorf(wire.CodeMalformed, "a report's event is %q, %q or %q", wire.EventAutomatic, wire.EventBlocked, wire.EventRequest)
	}
	if err := report.Tidy(); err != nil {
		return wire.Entry{}, err
	}
	entry := session.Summarise(report.Event, &report.Ask, nil)
	entry.At, entry.Outcome, entry.Detail = time.Now().Round(0), report.Outcome, session.Detail(report.Detail, report.Credentials...)
	entry.Rule = session.Detail(report.Rule, report.Credentials...)
	if ref != "" {
		entry.Key = report.Key(ref)
	}
	if slices.Contains([]wire.Risk{wire.RiskLow, wire.RiskMedium, wire.RiskHigh}, report.Risk) {
		entry.Risk = report.Risk
	}
	return entry, nil
}
