package source

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"assent/internal/atomicfile"
	"assent/wire"
)

const (
	// maxFaults is how many different faults are kept for an agent, and faultLife for how long.
	maxFaults = 5
	faultLife = 24 * time.Hour
	// maxFaultText bounds one fault's sentence.
	maxFaultText = 300
)

// Fault is something that an adapter could not handle, and when that last happened.
type Fault struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// Fault keeps a sentence for `assent status`. The sentence goes in a file, since a hook has ended by then.
// It may name a message's type or field, but never the message's content.
func (a Adapter) Fault(format string, args ...any) {
	text := wire.Shorten(wire.Line(fmt.Sprintf(format, args...)), maxFaultText)
	faults := slices.DeleteFunc(a.Faults(), func(f Fault) bool { return f.Text == text })
	faults = append(faults[max(len(faults)+1-maxFaults, 0):], Fault{At: time.Now(), Text: text})
	_ = atomicfile.Write(a.faultFile(), wire.Marshal(faults), 0o600) // There is nowhere left to report this.
}

// Faults returns the agent's recent faults, oldest first.
func (a Adapter) Faults() (faults []Fault) {
	text, _ := os.ReadFile(a.faultFile())
	_ = json.Unmarshal(text, &faults)
	return slices.DeleteFunc(faults, func(f Fault) bool { return time.Since(f.At) > faultLife })
}

// ForgetFaults removes the kept faults. It is called when the agent is connected or disconnected.
func (a Adapter) ForgetFaults() { _ = os.Remove(a.faultFile()) }

func (a Adapter) faultFile() string { return a.State.Path(string(a.Source) + "-faults.json") }
