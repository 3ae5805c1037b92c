//go:build linux

// Package relay_test measures `assent relay` as a process of its own, on Linux. See .make/relay.mk.
package relay_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/internal/must"
)

const token = "token of the benchmark"

// lastLine is printed after everything else.
var lastLine string

func TestMain(m *testing.M) {
	m.Run()
	fmt.Print(lastLine)
}

// server is a process that listens on address.
type server struct {
	*rig.Process
	address string
}

func launch(b *testing.B, address string, cmd *exec.Cmd) server {
	b.ReportMetric(0, "ns/op")                                         // Each benchmark prints figures of its own.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // A panic in the load runs no cleanup.
	s := server{rig.Launch(b, cmd), address}
	rig.Eventually(b, "the server", func() bool {
		if s.Ended() {
			b.Fatal(s.Output())
		}
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return s
}

func startAssent(b *testing.B, args ...string) server {
	return startAssentAt(b, rig.NewHome(b), rig.FreeAddress(b), args...)
}

func startAssentAt(b *testing.B, home *rig.Home, address string, args ...string) server {
	return launch(b, address, home.Command(append([]string{"relay", "--listen", address, "--token", token, "--hosts-per-token", "0"}, args...)...))
}

// startNtfy turns off its cache, which is its fastest, and lifts the limits that would refuse the load.
func startNtfy(b *testing.B) server {
	address := rig.FreeAddress(b)
	return launch(b, address, exec.Command(tools.Path(b, "ntfy", "ntfy"), "serve", "--config", os.DevNull, "--listen-http", address,
		"--cache-duration", "0", "--log-level", "error", "--global-topic-limit", "1000000",
		"--visitor-subscription-limit", "1000000", "--visitor-request-limit-exempt-hosts", "127.0.0.0/8"))
}

// startNATS serves WebSockets without TLS, and otherwise keeps its defaults.
func startNATS(b *testing.B) server {
	address, config := rig.FreeAddress(b), filepath.Join(b.TempDir(), "nats.conf")
	must.Do(os.WriteFile(config, fmt.Appendf(nil, "listen: %q\nwebsocket { listen: %q, no_tls: true }\n", rig.FreeAddress(b), address), 0o600))
	return launch(b, address, exec.Command(tools.Path(b, "nats", "nats-server"), "--config", config))
}

func startForwarder(b *testing.B) server {
	address := rig.FreeAddress(b)
	return launch(b, address, exec.Command(filepath.Join(filepath.Dir(rig.Binary(b)), "forwarder"), address))
}

func (s server) proc(file string, field int) float64 {
	text := must.Get(os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.Cmd.Process.Pid, file)))
	return must.Get(strconv.ParseFloat(strings.Fields(string(text))[field], 64))
}

// residentKB is in units of 1,024 bytes.
func (s server) residentKB() float64 { return s.proc("statm", 1) * float64(os.Getpagesize()) / 1024 }

// mappedKB is the part of residentKB that the kernel can take back: pages of the program and of the store's file.
func (s server) mappedKB() float64 { return s.proc("statm", 2) * float64(os.Getpagesize()) / 1024 }

// cpu is the time that servers have spent, in user code and in the kernel.
func cpu(servers []server) (spent time.Duration) {
	for _, s := range servers {
		spent += time.Duration(s.proc("stat", 13)+s.proc("stat", 14)) * 10 * time.Millisecond
	}
	return spent
}

// systemCalls is how many reads and writes servers have made.
func systemCalls(servers []server) (calls float64) {
	for _, s := range servers {
		calls += s.proc("io", 5) + s.proc("io", 7)
	}
	return calls
}

// each calls job for 0 to n-1, a few at a time.
func each(n int, job func(i int)) {
	const workers = 8
	var working sync.WaitGroup
	for first := range workers {
		working.Go(func() {
			for i := first; i < n; i += workers {
				job(i)
			}
		})
	}
	working.Wait()
}
