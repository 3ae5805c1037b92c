package source

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"

	"assent/wire"
)

// Prompt is one of an agent's own prompts, for an adapter that keeps running. Either a device answers it or
// it ends at the computer, and never both. The zero value is an open prompt.
type Prompt struct {
	ending atomic.Pointer[wire.Close]
}

// End says that the prompt has ended at the computer. It returns false if the prompt had ended already, or a device has answered it.
func (p *Prompt) End(outcome wire.Outcome, detail string) bool {
	return p.ending.CompareAndSwap(nil, &wire.Close{Outcome: outcome, Detail: detail})
}

// Taken reports whether a device's answer has ended the prompt.
func (p *Prompt) Taken() bool {
	ending := p.ending.Load()
	return ending != nil && ending.Taken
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

// ProxyVariable is set by `assent acp` for its agent, and names a marker file in the state folder. An agent that asks
// through Assent by itself makes that file before its first turn. The proxy then only passes messages on.
const ProxyVariable = "ASSENT_ACP_MARKER"

// ProxyMarker returns the path of the marker file for a value of ProxyVariable.
func (a Adapter) ProxyMarker(name string) string { return a.State.Path("acp-" + filepath.Base(name)) }

// TellProxy makes the marker file, if the agent runs behind `assent acp`.
func (a Adapter) TellProxy() {
	if name := os.Getenv(ProxyVariable); name != "" {
		// Without the file, each prompt gets two cards.
		_ = os.WriteFile(a.ProxyMarker(name), nil, 0o600) //nolint:gosec // ProxyMarker uses only the last part of the name.
	}
}
