// Package tailscale gives a local port an HTTPS address through the tailscale command.
//
// Assent takes a whole HTTPS port that nothing else uses. A path on a shared port would share its
// origin, and so the phone's keys, and Funnel would publish its neighbours too.
package tailscale

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"time"
)

// ErrMissing says that the command is not on this computer.
var ErrMissing = errors.New("there is no Tailscale on this computer: install it from https://tailscale.com/download and sign in")

// ports are those that Funnel allows.
var ports = []string{"443", "8443", "10000"}

// Node is this computer in its tailnet.
type Node struct {
	// Name is its DNS name, such as "desk.tail1234.ts.net".
	Name    string
	program string
}

// Route is one HTTPS port of a node, which leads to a local address.
type Route struct {
	Name, Port string
	// Target is such as "http://127.0.0.1:8080".
	Target string
	// Public is Funnel. Without it only the tailnet gets in.
	Public bool
}

// URL returns the address of the route.
func (r Route) URL() string {
	return "https://" + strings.TrimSuffix(net.JoinHostPort(r.Name, r.Port), ":443") + "/"
}

// Find returns the node, if Tailscale is installed, running and signed in.
func Find(ctx context.Context) (*Node, error) {
	node := &Node{}
	for _, name := range []string{"tailscale", "/Applications/Tailscale.app/Contents/MacOS/Tailscale", `C:\Program Files\Tailscale\tailscale.exe`} {
		if path, err := exec.LookPath(name); err == nil && node.program == "" {
			node.program = path
		}
	}
	if node.program == "" {
		return nil, ErrMissing
	}
	var status struct {
		BackendState string
		Self         struct{ DNSName string }
	}
	if err := node.query(ctx, &status, "status", "--json"); err != nil {
		return nil, err
	}
	if status.BackendState != "Running" {
		return nil, fmt.Errorf("this computer is not on its tailnet (%s): run `tailscale up`", status.BackendState)
	}
	node.Name = strings.TrimSuffix(status.Self.DNSName, ".")
	if node.Name == "" {
		return nil, errors.New("this computer has no name in its tailnet: turn on MagicDNS at https://login.tailscale.com/admin/dns")
	}
	return node, nil
}

// served is the output of `tailscale serve status --json`.
type served struct {
	TCP map[string]json.RawMessage
	Web map[string]struct {
		Handlers map[string]struct{ Proxy string }
	}
	AllowFunnel map[string]bool
	Foreground  map[string]served
}

func (s *served) uses(port string) bool {
	for _, session := range s.Foreground {
		if session.uses(port) {
			return true
		}
	}
	return s.TCP[port] != nil
}

func (n *Node) served(ctx context.Context) (s served, err error) {
	err = n.query(ctx, &s, "serve", "status", "--json")
	return s, err
}

// Current returns the route that leads to target, or nil.
func (n *Node) Current(ctx context.Context, target string) (*Route, error) {
	s, err := n.served(ctx)
	for _, port := range ports {
		if place := net.JoinHostPort(n.Name, port); s.Web[place].Handlers["/"].Proxy == target {
			return &Route{Name: n.Name, Port: port, Target: target, Public: s.AllowFunnel[place]}, nil
		}
	}
	return nil, err
}

// Plan returns the route that Open would make: on the port that leads to target, or else on a free one.
func (n *Node) Plan(ctx context.Context, target string, public bool) (Route, error) {
	s, err := n.served(ctx)
	if err != nil {
		return Route{}, err
	}
	route := Route{Name: n.Name, Target: target, Public: public}
	for _, port := range ports {
		place := net.JoinHostPort(n.Name, port)
		handlers := s.Web[place].Handlers
		if handlers["/"].Proxy == target && (len(handlers) == 1 || s.AllowFunnel[place] == public) {
			route.Port = port
			return route, nil
		}
		if route.Port == "" && !s.uses(port) {
			route.Port = port
		}
	}
	if route.Port == "" {
		return route, errors.New("ports 443, 8443 and 10000 all serve something else: free one (see `tailscale serve status`)")
	}
	return route, nil
}

// Open makes a route, which lasts across restarts. If the tailnet has yet to allow that,
// Tailscale writes a link to notices, and may wait until it has been followed.
func (n *Node) Open(ctx context.Context, route Route, notices io.Writer) error {
	// The command drops the brackets of an IPv6 address. The route would lead nowhere, and Close could not find it.
	if strings.Contains(route.Target, "[") {
		return fmt.Errorf("%s is an IPv6 address, which Tailscale cannot forward to: give --listen an IPv4 address, such as 127.0.0.1:8743", route.Target)
	}
	verb := "serve"
	if route.Public {
		verb = "funnel"
	}
	said, err := n.run(ctx, notices, verb, "--bg", "--yes", "--https="+route.Port, route.Target)
	if err != nil {
		return err
	}
	// The command also exits with 0 when it has done nothing.
	if now, err := n.Current(ctx, route.Target); err != nil || now != nil && *now == route {
		return err
	}
	return errors.New(strings.TrimSpace("Tailscale did not turn " + verb + " on: do as it says, and try again\n" + said))
}

// Close takes away the route that leads to target, if there is one, and nothing else.
func (n *Node) Close(ctx context.Context, target string) error {
	route, err := n.Current(ctx, target)
	if route == nil {
		return err
	}
	// Without the path, "off" takes every handler of the port.
	_, err = n.run(ctx, io.Discard, "serve", "--yes", "--https="+route.Port, "--set-path=/", "off")
	return err
}

func (n *Node) query(ctx context.Context, result any, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var out bytes.Buffer
	if _, err := n.run(ctx, &out, args...); err != nil {
		return err
	}
	if err := json.Unmarshal(out.Bytes(), result); err != nil {
		return fmt.Errorf("cannot read the output of `tailscale %s`: %w", strings.Join(args, " "), err)
	}
	return nil
}

// run returns what the command wrote to standard error.
func (n *Node) run(ctx context.Context, out io.Writer, args ...string) (string, error) {
	var said strings.Builder
	cmd := exec.CommandContext(ctx, n.program, args...)
	// The Mac app is the command too, and opens its window unless told otherwise.
	cmd.Env = append(cmd.Environ(), "TAILSCALE_BE_CLI=1")
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, &said, time.Second
	if err := cmd.Run(); err != nil {
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("`tailscale %s` failed (%v)\n%s", strings.Join(args, " "), err, said.String())))
	}
	return said.String(), nil
}
