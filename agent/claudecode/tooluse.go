package claudecode

import (
	"context"

	"assent/agent/hookfile"
	"assent/source"
	"assent/wire"
)

// stopped is what Claude Code shows when a device has stopped its turn.
const stopped = "The user stopped this turn from Assent."

// checkTool runs before every tool call, in every mode. It allows only what a device has approved.
// A rule that allows needs no answer here, as the host approves the prompt that follows.
func (h hook) checkTool(ctx context.Context) []byte {
	ask := h.ask()
	if h.reportStep(ctx, source.Step(ask)) {
		output := hookfile.PermissionOutput("deny", stopped)
		output["continue"], output["stopReason"] = false, stopped
		return wire.Marshal(output)
	}
	checked := wire.Checked{Action: wire.CheckPass}
	if ask.Kind == wire.KindApproval {
		checked = h.adapter.Gate(ctx, ask)
	}
	neverAsks := h.Mode == "bypassPermissions" || h.Mode == "dontAsk"
	switch {
	case checked.Action == wire.CheckDeny:
		return hookfile.Permission("deny", source.Refusal(checked))
	case checked.Action != wire.CheckAsk || neverAsks && !checked.Binding:
		h.session.beginCall(h.call, "")
		return nil
	case unattended() || h.Mode == "dontAsk":
		// Here "ask" would end as a refusal, with no permission request to put to the devices.
		if refusal := h.adapter.AskInstead(ctx, ask, checked); refusal != "" {
			return hookfile.Permission("deny", refusal)
		}
		return hookfile.Permission("allow", "Approved in Assent.")
	}
	h.session.beginCall(h.call, checked.Why)
	return hookfile.Permission("ask", source.Explain(checked))
}
