package claudecode

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// terminal learns that Claude Code's own prompt was answered. Claude Code ends the hook after a plain No,
// but not after Yes, or No with a comment, and a card left open would then record a decision that counts
// for nothing. So this watches two of its files. If they cannot be read, the card stays.
type terminal struct {
	call *call
	// status is the session's file, and waited says that it has shown a prompt while no other call was open.
	status string
	waited bool
	// read is how much of the transcript is known.
	read int64
	// open has the calls of the model's latest message that have no result: true for each that is just like this one.
	message string
	open    map[string]bool
}

func watchTerminal(c *call) *terminal {
	t := &terminal{call: c, status: statusFile(c.Session), read: -1, open: map[string]bool{}}
	// Results that are already written belong to earlier uses.
	t.hasResult()
	return t
}

// settled says how the card ends, or nil while it should stay.
func (t *terminal) settled() *wire.Close {
	switch {
	case t.hasResult():
		return &wire.Close{Outcome: wire.Elsewhere, Detail: "answered in Claude Code"}
	case t.promptGone():
		// The prompt that ended may have been a subagent's, so this claims no answer.
		return &wire.Close{Outcome: wire.Withdrawn, Detail: "Claude Code stopped waiting"}
	}
	return nil
}

type status struct{ SessionID, Status string }

func readStatus(path string) (s status) {
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &s)
	return s
}

// statusFile returns a session's newest file. A crash leaves an older one behind when the session is resumed.
func statusFile(session string) (newest string) {
	dir, _ := configDir()
	files, _ := os.ReadDir(filepath.Join(dir, "sessions"))
	var written time.Time
	for _, file := range files {
		path := filepath.Join(dir, "sessions", file.Name())
		if filepath.Ext(path) != ".json" || session == "" || readStatus(path).SessionID != session {
			continue
		}
		if info, err := file.Info(); err == nil && info.ModTime().After(written) {
			newest, written = path, info.ModTime()
		}
	}
	return newest
}

// promptGone is true at once, also while an approved command runs. The status is the whole session's,
// so it counts for nothing while several calls are open.
func (t *terminal) promptGone() bool {
	now := readStatus(t.status).Status
	t.waited = len(t.open) <= 1 && (t.waited || now == "waiting")
	return t.waited && now != "waiting" && now != ""
}

// hasResult reads on in the transcript, and reports whether the tool has ended or was refused.
// A hook is not told its call's id, so of identical calls it waits for the last.
func (t *terminal) hasResult() (found bool) {
	for line := range bytes.Lines(t.newLines()) {
		var entry struct {
			Message struct {
				ID      string
				Content []struct {
					Type, ID, Name string
					Input          any
					Use            string `json:"tool_use_id"`
				}
			}
		}
		_ = json.Unmarshal(line, &entry) // Most lines have another shape.
		for _, block := range entry.Message.Content {
			switch block.Type {
			case "tool_use":
				if entry.Message.ID != t.message { // What is still open was cut off, and never gets a result.
					t.message = entry.Message.ID
					clear(t.open)
				}
				t.open[block.ID] = block.Name == t.call.Tool && t.sameInput(block.Input)
			case "tool_result":
				same := t.open[block.Use]
				delete(t.open, block.Use)
				found = found || same && !slices.Contains(slices.Collect(maps.Values(t.open)), true)
			}
		}
	}
	return found
}

func (t *terminal) sameInput(input any) bool {
	var own any
	return json.Unmarshal(wire.Marshal(t.call.Input), &own) == nil && reflect.DeepEqual(own, input)
}

// newLines returns the whole lines that the transcript has gained. At first that is only its end, as it may be huge.
func (t *terminal) newLines() []byte {
	path := t.call.Transcript
	if t.call.Agent != "" {
		path = filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents", "agent-"+t.call.Agent+".jsonl")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if t.read < 0 {
		size, _ := file.Seek(0, io.SeekEnd)
		t.read = max(size-wire.MaxText, 0)
	}
	text, _ := io.ReadAll(io.NewSectionReader(file, t.read, wire.MaxOpenBytes))
	lines := text[:bytes.LastIndexByte(text, '\n')+1]
	if t.read += int64(len(lines)); len(lines) == 0 && len(text) == wire.MaxOpenBytes {
		t.read += wire.MaxOpenBytes // A line this long is passed over. Its end is not JSON, and is ignored.
	}
	return lines
}
