package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// softMemoryLimit is the size at which a host starts to collect garbage sooner. With the program's code, the process then stays under 150 MiB.
const softMemoryLimit = 88 << 20

// limitMemory keeps garbage from doubling the memory of a host under a flood. After each collection the limit
// follows what is really in use, so that a host which needs more does not spend its time collecting.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(softMemoryLimit, int64(live[0].Value.Uint64()+live[1].Value.Uint64())*4/3))
	runtime.AddCleanup(new(*byte), func(struct{}) { limitMemory() }, struct{}{})
}
