package codex

import (
	"bytes"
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
	"time"

	"github.com/gorilla/websocket"

	"assent/agent/jsonrpc"
)

// promptless are the commands and flags with which Codex shows no prompts from this computer, so the launcher simply runs it.
var promptless = strings.Fields(`exec e review login logout mcp plugin app-server remote-control completion update doctor sandbox
	debug queue archive delete unarchive migrate-rollouts migrate-nfs-db exec-server features help --remote --cloud`)

// settingFlags take a value, and are for the app server as well as the terminal. otherValueFlags are the other flags that take a value.
var (
	settingFlags    = strings.Fields("-c --config --enable --disable")
	otherValueFlags = strings.Fields("-i --image -m --model --local-provider -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval --env --remote-auth-token-env")
)

// readArgs returns the arguments for the app server, and whether Codex will show prompts at all.
func readArgs(args []string) (server []string, prompts bool) {
	server = []string{"app-server"}
	// Only the first word that is neither a flag nor a flag's value can be a command.
	commandSeen := false
	for len(args) > 0 && args[0] != "--" {
		name, _, _ := strings.Cut(args[0], "=")
		isFlag, length := strings.HasPrefix(name, "-"), 1
		if slices.Contains(promptless, name) && (isFlag || !commandSeen) {
			return nil, false
		}
		if slices.Contains(settingFlags, args[0]) || slices.Contains(otherValueFlags, args[0]) {
			length = min(2, len(args))
		}
		if slices.Contains(settingFlags, name) || strings.HasPrefix(name, "-c") {
			server = append(server, args[:length]...)
		}
		args, commandSeen = args[length:], commandSeen || !isFlag
	}
	return server, true
}

// Launch runs Codex with args on this program's terminal, and returns its exit status.
func (a Agent) Launch(ctx context.Context, args []string) (status int, err error) {
	program, err := exec.LookPath("codex")
	if err != nil {
		return 0, errors.New("there is no `codex` on PATH: install Codex first")
	}
	if serverArgs, prompts := readArgs(args); prompts {
		socket, stop, err := a.listen(ctx, program, serverArgs)
		if err != nil {
			return 0, fmt.Errorf("cannot make a socket for Codex: %w", err)
		}
		defer stop()
		args = append([]string{"--remote", "unix://" + socket}, args...)
	}
	terminal := jsonrpc.Command(ctx, program, args...)
	terminal.Stdin, terminal.Stdout, terminal.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := terminal.Run(); terminal.ProcessState == nil {
		return 0, err
	}
	return jsonrpc.ExitStatus(terminal.ProcessState), nil
}

// listen makes a socket in a private folder. Only its first connection, which is the terminal's, can answer a prompt.
// The app server starts only then, so no command of the agent can connect first. Any other connection can only ask.
func (a Agent) listen(ctx context.Context, program string, serverArgs []string) (socket string, stop func(), err error) {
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
		server := jsonrpc.Command(ctx, program, serverArgs...)
		server.Env = append(os.Environ(), socketVariable+"="+socket)
		if err := b.join(w, r, server); err != nil && ctx.Err() == nil {
			b.adapter.Fault("Codex's app server failed: %v", err)
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return socket, func() {
		cancel()
		_ = server.Close()
		if taken.Swap(true) {
			<-ended
			// As it quits, Codex suggests a command with this socket in it, which would no longer work.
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
	b.terminal.Open(terminalWriter{terminal})
	b.server.Open(input)
	defer context.AfterFunc(b.life, func() { _ = output.Close() })()
	go func() {
		defer input.Close()
		for {
			_, message, err := terminal.ReadMessage()
			if err != nil {
				return
			}
			b.fromTerminal(append(message, '\n'))
		}
	}()
	jsonrpc.EachLine(output, b.fromServer)
	return server.Wait()
}

// terminalWriter sends each line as one WebSocket message, without its line break.
type terminalWriter struct{ conn *websocket.Conn }

func (w terminalWriter) Write(line []byte) (int, error) {
	return len(line), w.conn.WriteMessage(websocket.TextMessage, bytes.TrimSuffix(line, []byte("\n")))
}
