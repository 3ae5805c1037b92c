package source

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"assent/wire"
)

// ParseWait reads a time to wait as people type it: "90", "90s", "5 m", "1H30M".
func ParseWait(text string) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait <= 0 || wait > wire.MaxWait {
		return 0, errors.New("give a time above zero and up to 24h, such as 30s or 5m")
	}
	return wait, nil
}

// AgentWaitVariable sets how long a card waits for an agent whose own prompt never times out.
const AgentWaitVariable = "ASSENT_AGENT_TIMEOUT"

// longestAgentWait is a little less than the day for which an agent lets a hook run. A card that nobody answers
// then expires before the agent ends the hook.
const longestAgentWait = wire.MaxWait - time.Minute

// agentWait returns the time in AgentWaitVariable. If the variable is unset or cannot be read, it returns longestAgentWait.
func agentWait() (time.Duration, error) {
	text := os.Getenv(AgentWaitVariable)
	if strings.TrimSpace(text) == "" {
		return longestAgentWait, nil
	}
	wait, err := ParseWait(text)
	if err != nil {
		return longestAgentWait, err
	}
	return min(wait, longestAgentWait), nil
}
