package source

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"assent/wire"
)

// Prompt is one of an agent's own prompts, for an adapter that keeps running. Either a device answers it or
// it ends at the computer, and never both. The zero value is an open prompt.
type Prompt struct {
	ending atomic.Pointer[wire.Close]
}

// End says that the prompt has ended at the computer. It reports false if it had ended already, or a device came first.
func (p *Prompt) End(outcome wire.Outcome, detail string) bool {
	return p.ending.CompareAndSwap(nil, &wire.Close{Outcome: outcome, Detail: detail})
}

// Taken reports whether a device came first.
func (p *Prompt) Taken() bool {
	ending := p.ending.Load()
	return ending != nil && ending.Taken
}

// Approval is the detail of a prompt that was approved at the computer, such as "approved always in the editor".
func Approval(choice wire.Choice, where string) string {
	return "approved " + map[wire.Choice]string{wire.ChoiceSession: "for this session ", wire.ChoiceAlways: "always "}[choice] + where
}

// Mirror keeps the prompt on the devices until it ends, also if the host starts later. deliver gives a
// device's answer to the agent, and reports whether the agent took it. Only then is the answer confirmed.
func (p *Prompt) Mirror(ctx context.Context, adapter Adapter, ask wire.Ask, deliver func(*wire.Handover) bool) {
	adapter.Mirror(ctx, Question{Ask: ask, AwaitHost: true, Settled: p.ending.Load, Deliver: func(answer *wire.Handover) *wire.Close {
		if !p.ending.CompareAndSwap(nil, &wire.Close{Taken: true}) {
			return p.ending.Load()
		}
		if !deliver(answer) {
			return &wire.Close{Outcome: wire.Elsewhere}
		}
		return nil
	}})
}

// WithReason adds to a request why its check has stopped the call, unless that was a rule, which a card names by itself.
func WithReason(ask wire.Ask, checked wire.Checked) wire.Ask {
	if checked.Action == wire.CheckAsk && checked.Rule == "" {
		ask.Why = strings.TrimSpace(checked.Why + ". " + ask.Why)
	}
	return ask
}

// ProxyVariable is set by `assent acp` for its agent. It names a file in the state folder, which an agent
// that asks through Assent by itself makes before its first turn. The proxy then only passes messages on.
const ProxyVariable = "ASSENT_ACP_MARKER"

// TellProxy makes the file of ProxyVariable, if the agent runs behind `assent acp`.
func (a Adapter) TellProxy() {
	if name := os.Getenv(ProxyVariable); name != "" {
		_ = os.WriteFile(a.State.Path("acp-"+filepath.Base(name)), nil, 0o600) // Without it, a prompt has two cards.
	}
}

// ReplyHeading goes before an owner's message to a run. Agents take a message that starts with "/", "!" or "$" for a command.
const ReplyHeading = "Message from the user's phone:\n"
