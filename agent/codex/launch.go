package codex

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gorilla/websocket"
)

// socketVariable tells the hook where the launcher listens.
const socketVariable = "ASSENT_CODEX_SOCKET"

// quitWithin is how long a process of Codex has to end by itself.
const quitWithin = 5 * time.Second

// withoutTerminal are the commands and flags with which Codex shows no prompts of this computer's, and is simply run.
var withoutTerminal = strings.Fields(`exec e review login logout mcp plugin app-server remote-control completion update doctor sandbox
	debug queue archive delete unarchive migrate-rollouts migrate-nfs-db exec-server features help --remote --cloud`)

// settingFlags take a value, and are for the app server as well as the terminal.
var settingFlags = []string{"-c", "--config", "--enable", "--disable"}

func serverArgs(args []string) []string {
	server := []string{"app-server"}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch flag, _, joined := strings.Cut(args[i], "="); {
		case !slices.Contains(settingFlags, flag):
		case joined:
			server = append(server, args[i])
		case i+1 < len(args):
			server = append(server, flag, args[i+1])
			i++
		}
	}
	return server
}

// Launch runs Codex with args on this program's terminal, and returns its exit status.
func (a Agent) Launch(ctx context.Context, args []string) (status int, err error) {
	program, err := exec.LookPath("codex")
	if err != nil {
		return 0, errors.New("there is no `codex` on PATH: install Codex first")
	}
	if !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(withoutTerminal, strings.Split(arg, "=")[0]) }) {
		socket, stop, err := a.listen(ctx, program, args)
		if err != nil {
			return 0, fmt.Errorf("cannot make a socket for Codex: %w", err)
		}
		defer stop()
		args = append([]string{"--remote", "unix://" + socket}, args...)
	}
	terminal := command(ctx, program, args)
	terminal.Stdin, terminal.Stdout, terminal.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := terminal.Run(); terminal.ProcessState == nil {
		return 0, err
	}
	return terminal.ProcessState.ExitCode(), nil
}

func command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, quitWithin
	return cmd
}

// listen makes a socket in a private folder. Only its first connection, which is the terminal's, can answer a prompt.
// The app server does not exist before that, so the agent is too late. Any other connection can only ask.
func (a Agent) listen(ctx context.Context, program string, args []string) (socket string, stop func(), err error) {
	dir, err := os.MkdirTemp("", "assent-")
	if err != nil {
		return "", nil, err
	}
	socket = filepath.Join(dir, "codex.sock")
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	ctx, cancel := context.WithCancel(ctx)
	b := newBridge(ctx, a.adapter())
	var taken atomic.Bool
	ended := make(chan struct{})
	mux := http.NewServeMux()
	mux.HandleFunc("POST /ask", b.serveHook)
	mux.HandleFunc("GET /rpc", func(w http.ResponseWriter, r *http.Request) {
		if taken.Swap(true) {
			http.Error(w, "this socket serves one terminal", http.StatusForbidden)
			return
		}
		defer close(ended)
		server := command(ctx, program, serverArgs(args))
		server.Env = append(os.Environ(), socketVariable+"="+socket)
		if err := b.join(w, r, server); err != nil && ctx.Err() == nil {
			b.assent.Fault("Codex's app server failed: %v", err)
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return socket, func() {
		cancel()
		_ = server.Close()
		if taken.Swap(true) {
			<-ended
			// Codex's own advice as it quits names the socket, which is now gone.
			fmt.Fprintln(os.Stderr, "To go on with a conversation, run: assent codex resume")
		}
		b.runs.Close()
		_ = os.RemoveAll(dir)
	}, nil
}

// join passes messages between the terminal and an app server, until either ends.
func (b *bridge) join(w http.ResponseWriter, r *http.Request, server *exec.Cmd) error {
	terminal, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return err
	}
	defer terminal.Close()
	input, inputErr := server.StdinPipe()
	output, outputErr := server.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, server.Start()); err != nil {
		return err
	}
	b.terminal.open(func(line []byte) error { return terminal.WriteMessage(websocket.TextMessage, line) })
	b.server.open(func(line []byte) error {
		_, err := input.Write(append(line, '\n'))
		return err
	})
	defer context.AfterFunc(b.life, func() { _ = output.Close() })()
	go func() {
		defer input.Close()
		for {
			_, line, err := terminal.ReadMessage()
			if err != nil {
				return
			}
			b.fromTerminal(line)
		}
	}()
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return server.Wait()
		}
		b.fromServer(line[:len(line)-1])
	}
}
