// Package process says whether another program still runs.
package process

import (
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

// Alive reports whether a process exists and has not ended. A zombie process counts as ended.
func Alive(pid int) bool {
	p, err := process.NewProcess(int32(pid))
	if err != nil {
		return false
	}
	status, _ := p.Status()
	return !slices.Contains(status, process.Zombie)
}
