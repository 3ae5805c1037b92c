package agent

import (
	"strings"

	"assent/source"
)

// WarnOfFaults adds what an agent's adapter has lately been unable to handle.
func (f *Findings) WarnOfFaults(adapter source.Adapter) {
	for _, fault := range adapter.Faults() {
		f.Warn("messages", strings.TrimSuffix(fault.Text, ".")+fault.At.Local().Format(" (last on Jan 2 at 15:04)"),
			"If "+adapter.Bot+" has been updated, update Assent too.")
	}
}
