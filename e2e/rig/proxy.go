package rig

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Proxy forwards TCP on loopback, and fails in the ways that networks do.
type Proxy struct {
	// Address is where it listens.
	Address string
	// Accepted counts its connections.
	Accepted atomic.Int64
	// BytesPerSecond, unless it is zero, slows each direction of each connection.
	BytesPerSecond atomic.Int64

	mu    sync.Mutex
	down  bool
	pipes []*pipe
}

type pipe struct {
	near, far net.Conn
	frozen    atomic.Bool
}

// NewProxy forwards to target. If idle is not zero, it closes a connection once either side has sent nothing for that long.
func NewProxy(t testing.TB, target string, idle time.Duration) *Proxy {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Address: listener.Addr().String()}
	t.Cleanup(func() { _ = listener.Close(); p.SetDown(true) })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			p.Accepted.Add(1)
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
			if c := (&pipe{near: near, far: far}); err != nil {
				_ = near.Close()
			} else if p.add(c) {
				go c.carry(near, slowed{far, p}, idle)
				go c.carry(far, slowed{near, p}, idle)
			}
		}
	}()
	return p
}

type slowed struct {
	io.Writer
	proxy *Proxy
}

func (s slowed) Write(data []byte) (int, error) {
	if speed := s.proxy.BytesPerSecond.Load(); speed > 0 {
		time.Sleep(time.Duration(len(data)) * time.Second / time.Duration(speed))
	}
	return s.Writer.Write(data)
}

func (p *Proxy) add(c *pipe) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pipes = append(p.pipes, c)
	if p.down {
		c.close()
	}
	return !p.down
}

// SetDown closes every connection and each new one, until it is called with false.
func (p *Proxy) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
	if down {
		for _, c := range p.pipes {
			c.close()
		}
	}
}

// Freeze discards all traffic on the open connections without closing them. New connections still work.
func (p *Proxy) Freeze() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.pipes {
		c.frozen.Store(true)
	}
}

func (c *pipe) close() {
	_ = c.near.Close()
	_ = c.far.Close()
}

func (c *pipe) carry(from net.Conn, to io.Writer, idle time.Duration) {
	data := make([]byte, 32<<10)
	for {
		if idle > 0 {
			_ = from.SetReadDeadline(time.Now().Add(idle))
		}
		n, err := from.Read(data)
		if frozen := c.frozen.Load(); frozen && err != nil {
			return
		} else if frozen {
			continue
		}
		if _, writeErr := to.Write(data[:n]); err != nil || writeErr != nil {
			c.close()
			return
		}
	}
}
