// Package redistest starts a real Redis for a test, on loopback.
package redistest

import (
	"context"
	"net"
	"os/exec"
	"testing"

	"github.com/redis/go-redis/v9"

	"assent/internal/testkit"
)

// Server is a running Redis. It ends with its test.
type Server struct {
	// Address is host and port, and URL what --redis takes.
	Address, URL string
	// Client is for looking in, and for commands to the server.
	Client *redis.Client
	// Dir holds whatever it saves.
	Dir string
	// Process is the server as it last started.
	Process *testkit.Process

	t    testing.TB
	args []string
}

// Start starts a Redis that saves nothing. args come first on its command line, and so may start with a config file.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	s := &Server{t: t, Address: testkit.FreeAddress(t), Dir: t.TempDir()}
	s.URL, s.Client = "redis://"+s.Address, redis.NewClient(&redis.Options{Addr: s.Address, MaxRetries: -1, DialerRetries: 1})
	t.Cleanup(func() { _ = s.Client.Close() })
	s.args = append(s.args, args...)
	s.args = append(s.args, "--bind", "127.0.0.1", "--port", Port(s.Address), "--dir", s.Dir, "--save", "")
	s.Restart()
	return s
}

// Port returns the port of an address.
func Port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// Kill is kill -9.
func (s *Server) Kill() { s.Process.Kill() }

// Restart starts the server again on its port, and returns once it answers.
func (s *Server) Restart() {
	s.t.Helper()
	if s.Process != nil {
		s.Kill()
	}
	s.Process = testkit.Launch(s.t, exec.CommandContext(context.Background(), testkit.Tool(s.t, "redis", "redis-server"), s.args...))
	testkit.Eventually(s.t, "Redis to answer", func() bool {
		if s.Process.Ended() {
			s.t.Fatalf("Redis ended: %s", s.Process.Output())
		}
		probe, err := new(net.Dialer).DialContext(context.Background(), "tcp", s.Address)
		if err != nil {
			return false // The client would log this.
		}
		_ = probe.Close()
		return s.Client.Ping(context.Background()).Err() == nil
	})
}
