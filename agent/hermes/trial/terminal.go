package trial

import (
	"context"
	"io"

	"assent/agent/scripted"
)

// Terminal starts Hermes with args, and returns once it waits for a message. It ends with ctx, or with Close.
func (h *Home) Terminal(ctx context.Context, args ...string) (*Terminal, error) {
	t, err := scripted.StartTerminal(h.Command(ctx, args...), io.Discard)
	if err != nil {
		return nil, err
	}
	if err := t.Await(ctx, 0, "❯"); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}
