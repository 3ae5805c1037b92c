package wire

import "time"

// A list names at most MaxMissed requests that were missed, none of them older than MissedLife. The record has them all.
const (
	MaxMissed  = 100
	MissedLife = 7 * 24 * time.Hour
)

// Missed is a request that expired, or whose answer was never confirmed.
type Missed struct {
	ID   ID        `json:"id"`
	At   time.Time `json:"at"`
	Kind Kind      `json:"kind"`
	Asker
	// Text is the start of the Entry's text.
	Text    string  `json:"text"`
	Outcome Outcome `json:"outcome"`
	// Again says that this device can use Call.Again to make the source repeat the request.
	Again bool `json:"again,omitempty"`
}
