package claudecode

import (
	"context"
	"errors"
	"io"
	"time"

	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// wait ends before the timeout that Connect gives the hook, so that silence is recorded as expired.
const wait = wire.MaxWait - time.Minute

// Hook holds the tool call on input to the owners' rules, or puts the permission request on input to the devices.
// It returns the decision to print. Without one, Claude Code goes on as it would have.
func Hook(ctx context.Context, state home.Dir, input io.Reader) ([]byte, error) {
	c, err := readCall(input)
	if err != nil {
		return nil, err
	}
	if c.Event == eventToolUse {
		return c.applyRules(ctx, state)
	}
	prompt := watchTerminal(c)
	response, err := source.Ask(ctx, state, source.Question{
		Ask: c.ask(), Timeout: wait,
		Unpaired: func() error { return source.ErrUnpaired },
		Settled:  prompt.settled,
	})
	switch {
	case response.Answer != nil:
		return c.output(response.Answer), nil
	case errors.Is(err, source.ErrNotRunning) || errors.Is(err, source.ErrUnpaired) || ctx.Err() != nil:
		return nil, nil //nolint:nilerr // These are no faults, and Claude Code would show an error at every prompt.
	}
	return nil, err
}
