package claudecode

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"assent/internal/home"
	"assent/internal/process"
	"assent/source"
	"assent/wire"
)

// sessionsDir is the folder of sessions in the state folder.
const sessionsDir = "claude-code-sessions"

// The files of a session.
const (
	turnFile     = "turn"     // It has the latest turn.
	stopFile     = "stop"     // It exists once a device has stopped that turn.
	listenerFile = "listener" // It has the id of the process that takes orders.

	// A tool call's file is named ID.DIGEST.STATE. The state is "begun" at first, "asked-PID" while that process
	// shows the call's prompt on the devices, and "ran" once the tool has run.
	begun, asked, ran = "begun", "asked-", "ran"
)

// session is a folder through which the hooks of one Claude Code session tell each other what has happened.
// Nothing in it can approve a call. If it cannot be written, cards only close later, so its errors are ignored.
type session string

func digest(parts ...any) string {
	sum := wire.Sum(wire.Marshal(parts))
	return hex.EncodeToString(sum[:8])
}

func sessionOf(state home.Dir, id string) session {
	return session(filepath.Join(state.Path(sessionsDir), digest(id)))
}

func (s session) path(name string) string { return filepath.Join(string(s), name) }

// write replaces a file in one step. It does not sync the disk, since that would delay every tool call.
func (s session) write(name string, value any) error {
	draft := s.path("draft-" + strconv.Itoa(os.Getpid()))
	// This does not make the state folder, which an uninstall may have removed.
	_, _ = os.Mkdir(filepath.Dir(string(s)), 0o700), os.Mkdir(string(s), 0o700)
	if err := os.WriteFile(draft, wire.Marshal(value), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, s.path(name))
}

func readJSON[T any](path string) (value T) {
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &value)
	return value
}

func (s session) has(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

// openCall is a tool call that has not ended.
type openCall struct {
	Tool, Agent string
	// Step describes the call, masked. Why is the reason for which the check wants a person, if it does.
	Step, Why string
	At        time.Time

	// name and state are the two parts of the name of the call's file.
	name, state string
}

// digest is the same in every hook that runs for one call. It encodes the input again, since the order of its members varies.
func (c *call) digest() string {
	var input any
	_ = json.Unmarshal(wire.Marshal(c.Input), &input)
	return digest(c.Agent, c.Tool, input)
}

func (s session) beginCall(c *call, why string) {
	_ = s.write(digest(c.ID)+"."+c.digest()+"."+begun, openCall{Tool: c.Tool, Agent: c.Agent, Step: c.masked(source.Step(c.ask())), Why: why, At: time.Now()})
}

// calls returns the open calls, oldest first.
func (s session) calls() (calls []openCall) {
	files, _ := os.ReadDir(string(s))
	for _, file := range files {
		if at := strings.LastIndexByte(file.Name(), '.'); at > 0 {
			open := readJSON[openCall](s.path(file.Name()))
			open.name, open.state = file.Name()[:at+1], file.Name()[at+1:]
			calls = append(calls, open)
		}
	}
	slices.SortFunc(calls, func(a, b openCall) int { return a.At.Compare(b.At) })
	return calls
}

// mirrored reports whether a hook that still runs has put this call's prompt to the devices.
func (o openCall) mirrored() bool {
	pid, err := strconv.Atoi(strings.TrimPrefix(o.state, asked))
	return err == nil && process.Alive(pid)
}

// claimCall finds the call that a permission request is about: the oldest with the same input, or else the only
// one of that tool, since Claude Code adds to the input of some tools. A call that is not found has no name.
func (s session) claimCall(c *call) openCall {
	sameTool := slices.DeleteFunc(s.calls(), func(o openCall) bool { return o.state != begun || o.Tool != c.Tool || o.Agent != c.Agent })
	sameInput, state := "."+c.digest()+".", asked+strconv.Itoa(os.Getpid())
	for _, open := range sameTool {
		if (len(sameTool) == 1 || strings.HasSuffix(open.name, sameInput)) && os.Rename(s.path(open.name+begun), s.path(open.name+state)) == nil {
			open.state = state
			return open
		}
	}
	return openCall{}
}

// endCall notes that a call has its result. The hook that mirrors its prompt is told whether the tool ran.
func (s session) endCall(id string, hasRun bool) {
	for _, open := range s.calls() {
		switch {
		case !strings.HasPrefix(open.name, digest(id)) || open.state == ran:
		case hasRun && open.mirrored():
			_ = os.Rename(s.path(open.name+open.state), s.path(open.name+ran))
		default:
			_ = os.Remove(s.path(open.name + open.state))
		}
	}
}

// forgetLastTurn is called as a turn begins. It forgets what the last turn left, and the sessions that ended in a crash.
func (s session) forgetLastTurn() {
	_ = os.Remove(s.path(stopFile))
	for _, open := range s.calls() {
		if open.Agent == "" && !open.mirrored() {
			_ = os.Remove(s.path(open.name + open.state))
		}
	}
	all := filepath.Dir(string(s))
	others, _ := os.ReadDir(all)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > 2*wire.RunLife {
			_ = os.RemoveAll(filepath.Join(all, other.Name()))
		}
	}
}
