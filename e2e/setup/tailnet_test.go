//go:build linux && builtin_address

package setup

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
	"tailscale.com/derp/derpserver"
	"tailscale.com/ipn/store/mem"
	"tailscale.com/net/stun/stuntest"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"
	"tailscale.com/tstest/integration/testcontrol"
	"tailscale.com/types/key"
	"tailscale.com/types/logger"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/internal/testkit"
)

// isolated reports whether the test runs where only loopback can be reached. If it does not, this
// runs it again in such a network namespace, with a name server on loopback, and takes over its result.
func isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv("ISOLATED_TEST") == t.Name() {
		socket := must.Get(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0))
		loopback := must.Get(unix.NewIfreq("lo"))
		loopback.SetUint16(unix.IFF_UP)
		testkit.Check(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
		resolver := filepath.Join(t.TempDir(), "resolv.conf")
		testkit.Check(t, os.WriteFile(resolver, []byte("nameserver 127.0.0.1\n"), 0o600))
		testkit.Check(t, unix.Mount(resolver, "/etc/resolv.conf", "", unix.MS_BIND, ""))
		return true
	}
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), must.Get(os.Executable()), "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "ISOLATED_TEST="+t.Name(), "ASSENT_TEST_BINARY="+rig.Binary(t), "TS_ASSUME_NETWORK_UP_FOR_TEST=1")
	// With Unshareflags, Go also makes the mounts private to the new namespace.
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Skipf("this system allows no network namespace, and Tailscale is never run outside one: %v", err)
	}
	t.Logf("%s", output)
	testkit.Check(t, err)
	return false
}

const (
	tailnetDomain = "tailnet.test"
	builtInName   = "assent." + tailnetDomain
)

// controlServer starts Tailscale's own test control server and a DERP server, and points the computer at them.
func (c *computer) controlServer(control *testcontrol.Server) *testcontrol.Server {
	derp := httptest.NewTLSServer(derpserver.Handler(derpserver.New(key.NewNode(), logger.Discard)))
	stun, stopSTUN := stuntest.Serve(c.t)
	c.t.Cleanup(stopSTUN)
	c.t.Cleanup(derp.Close)
	control.DERPMap = &tailcfg.DERPMap{Regions: map[int]*tailcfg.DERPRegion{1: {RegionID: 1, RegionCode: "local", Nodes: []*tailcfg.DERPNode{{
		Name: "local", RegionID: 1, HostName: "127.0.0.1", IPv4: "127.0.0.1", IPv6: "none", InsecureForTests: true,
		DERPPort: derp.Listener.Addr().(*net.TCPAddr).Port, STUNPort: stun.Port, STUNTestIP: "127.0.0.1",
	}}}}}
	control.DNSConfig, control.MagicDNSDomain, control.Logf = &tailcfg.DNSConfig{Proxied: true}, tailnetDomain, logger.Discard
	control.OnSetDNS = func(*tailcfg.SetDNSRequest) error { return nil }
	control.HTTPTestServer = httptest.NewServer(control)
	c.t.Cleanup(control.HTTPTestServer.Close)
	c.Env = append(c.Env, "TS_CONTROL_URL="+control.HTTPTestServer.URL, "TS_ASSUME_NETWORK_UP_FOR_TEST=1")
	return control
}

// assentNode returns Assent's node in the tailnet, or nil.
func assentNode(control *testcontrol.Server) *tailcfg.Node {
	for _, node := range control.AllNodes() {
		if node.Hostinfo.Hostname() == "assent" {
			return node
		}
	}
	return nil
}

// ingress plays Tailscale's public servers: a peer in the tailnet that passes each visitor's bytes to Assent's node.
func (c *computer) ingress(control *testcontrol.Server) {
	t := c.t
	peer := &tsnet.Server{Dir: t.TempDir(), ControlURL: control.BaseURL(), Hostname: "ingress", Store: new(mem.Store), Ephemeral: true, AuthKey: control.RequireAuthKey, UserLogf: logger.Discard}
	t.Cleanup(func() { _ = peer.Close() })
	local := must.Get(peer.LocalClient())
	rig.Eventually(t, "the ingress peer", func() bool {
		status := must.Get(local.Status(t.Context()))
		if status.AuthURL != "" {
			control.CompleteAuth(status.AuthURL)
		}
		return status.BackendState == "Running"
	})
	pass := func(visitor net.Conn) {
		defer visitor.Close()
		node := assentNode(control)
		for _, service := range node.Hostinfo.Services().All() {
			if service.Proto != tailcfg.PeerAPI4 {
				continue
			}
			peerAPI := fmt.Sprintf("%s:%d", node.Addresses[0].Addr(), service.Port)
			conn, err := peer.Dial(t.Context(), "tcp", peerAPI)
			if err != nil {
				return
			}
			defer conn.Close()
			fmt.Fprintf(conn, "POST /v0/ingress HTTP/1.1\r\nHost: %s\r\nContent-Length: 0\r\nTailscale-Ingress-Src: 192.0.2.7:1234\r\nTailscale-Ingress-Target: %s:443\r\n\r\n", peerAPI, builtInName)
			from := bufio.NewReader(conn)
			for line := "start"; strings.TrimSpace(line) != ""; {
				line, _ = from.ReadString('\n')
			}
			go func() {
				_, _ = io.Copy(conn, visitor)
				_ = conn.Close()
			}()
			_, _ = io.Copy(visitor, from)
			return
		}
	}
	public := must.Get(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = public.Close() })
	go func() {
		for visitor, err := public.Accept(); err == nil; visitor, err = public.Accept() {
			go pass(visitor)
		}
	}()
	c.net.names.Store(builtInName+":443", public.Addr().String())
}
