//go:build !builtin_address

package builtin

import (
	"context"
	"errors"
	"net"
)

// A plain `go build` leaves Tailscale's library out, as it is slow to compile and large without its own build tags.
var errAbsent = errors.New("this program was built without it: build it with `make`")

// tailnet is never made in this build.
type tailnet struct{}

func join(Options) (*tailnet, error) { return nil, errAbsent }

func (*tailnet) State(context.Context) State               { return State{} }
func (*tailnet) RequestSignIn(context.Context) error       { return errAbsent }
func (*tailnet) HowToAllow(context.Context) (string, bool) { return "", false }
func (*tailnet) Certify(context.Context, string) error     { return errAbsent }
func (*tailnet) listen() (net.Listener, error)             { return nil, errAbsent }
func (*tailnet) signOut(context.Context) error             { return errAbsent }
func (*tailnet) leave()                                    {}
