package wire

import (
	"fmt"
	"strings"
	"time"
)

// InWords says a length of time as a person would, to the second: "1 hour", "2 minutes 30 seconds".
func InWords(length time.Duration) string {
	var parts []string
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}} {
		count := length / unit.size
		length %= unit.size
		if count == 1 {
			parts = append(parts, "1 "+unit.name)
		} else if count != 0 {
			parts = append(parts, fmt.Sprintf("%d %ss", count, unit.name))
		}
	}
	if len(parts) == 0 {
		return "0 seconds"
	}
	return strings.Join(parts, " ")
}
