package relay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Listen opens an address as people type it. A bare port is on loopback.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	address = strings.Trim(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(address)), "http://"), "/")
	if _, err := strconv.Atoi(address); err == nil {
		address = "localhost:" + address
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("%q is no address to listen on: give one such as localhost:8080", address)
	}
	// The protocol has its own pings, so TCP's would only wake a phone's radio.
	listener, err := (&net.ListenConfig{KeepAlive: -1}).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the port of %s is already in use by another program: stop that one, or choose another port", address)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	return listener, nil
}

// Server returns an HTTP server that drops a client which never finishes its request, or never reads
// the response, and that bounds its connections.
func Server(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), ConnState: new(httpLobby).track,
		ReadTimeout: helloWithin, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
	}
}

// Serve serves the relay on public, and its metrics on metrics unless that is nil. When ctx ends, it drains and closes the
// relay. During the drain, "readyz" tells a load balancer to use another node.
func (r *Relay) Serve(ctx context.Context, public, metrics net.Listener) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	serve := func(listener net.Listener, handler http.Handler) *http.Server {
		server := Server(handler, r.log)
		go func() { fail(server.Serve(listener)) }()
		return server
	}
	if metrics != nil {
		defer serve(metrics, r.Metrics()).Close()
	}
	server := serve(public, r)
	<-ctx.Done()
	r.log.Info("draining")
	_ = r.Close()
	within, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer stop()
	if server.Shutdown(within) != nil {
		_ = server.Close()
	}
	if failure, failed := errors.AsType[*net.OpError](context.Cause(ctx)); failed {
		return failure
	}
	return nil
}
