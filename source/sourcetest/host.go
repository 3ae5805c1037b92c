// Package sourcetest has a stand-in for the host, for the tests of sources.
package sourcetest

import (
	"encoding/json"
	"net"
	"testing"

	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

// Host listens on the socket of a state folder, and lets a test answer requests.
// It refuses checks and reports, so a source answers those by itself.
type Host struct {
	t     *testing.T
	State home.Dir
	asks  chan *Request
	runs  chan wire.RunReport
}

// Request is a request that a source has opened.
type Request struct {
	wire.Ask
	t      *testing.T
	ref    string
	conn   net.Conn
	closes chan wire.Close
}

// Start returns a host that listens until the test ends. Its state folder is new, unless state names one.
func Start(t *testing.T, state home.Dir) *Host {
	if state == "" {
		state = home.Dir(testkit.TempDir(t))
	}
	h := &Host{t: t, State: state, asks: make(chan *Request, 100), runs: make(chan wire.RunReport, 100)}
	listener := must.Get(new(net.ListenConfig).Listen(t.Context(), "unix", must.Get(state.Socket())))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go h.serve(conn)
		}
	}()
	return h
}

func (h *Host) serve(conn net.Conn) {
	defer conn.Close()
	var open *Request
	for lines := json.NewDecoder(conn); ; {
		var line wire.SourceLine
		if lines.Decode(&line) != nil {
			return
		}
		reply := wire.HostLine{Ref: line.Ref}
		switch {
		case line.Hello != nil:
			reply.State = &wire.HostState{Paired: true}
		case line.Ask != nil:
			open = &Request{Ask: *line.Ask, t: h.t, ref: line.Ref, conn: conn, closes: make(chan wire.Close, 1)}
			h.asks <- open
			continue
		case line.Close != nil:
			// A host that goes away after a confirmation leaves the answer standing, so no outcome is needed then.
			if !line.Close.Taken {
				_, _ = conn.Write(wire.Marshal(wire.HostLine{Ref: line.Ref, Ended: &wire.Result{Outcome: line.Close.Outcome}}))
			}
			open.closes <- *line.Close
			return
		case line.Run != nil:
			h.runs <- *line.Run
			reply.Noted = true
		default:
			reply.Error = wire.Errorf(wire.CodeMalformed, "the stand-in takes only requests and runs")
		}
		_, _ = conn.Write(wire.Marshal(reply))
	}
}

// Next waits for the next request.
func (h *Host) Next() *Request { return Receive(h.t, h.asks) }

// NextRun waits for the next report of a run.
func (h *Host) NextRun() wire.RunReport { return Receive(h.t, h.runs) }

// Hand gives a device's choice to the source.
func (r *Request) Hand(choice wire.Choice) {
	_, _ = r.conn.Write(wire.Marshal(wire.HostLine{Ref: r.ref, Answer: &wire.Handover{Choice: choice}}))
}

// Answer calls Hand, and returns how the source then closes the request.
func (r *Request) Answer(choice wire.Choice) wire.Close {
	r.Hand(choice)
	return Receive(r.t, r.closes)
}

// Receive waits for a value, and fails the test if none comes.
func Receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-testkit.Context(t).Done():
		t.Fatalf("no %T came", value)
	}
	return value
}
