// Package wire is Assent's protocol: its types, limits and validation, with no I/O.
//
// One request travels like this:
//
//	source → host    a line "ask" on the Unix socket                 source.go
//	host   → relay   a TypeRequest Envelope for each device          envelope.go
//	relay  → device  that envelope, and a push if it is not seen     control.go, banner.go
//	device           opens it and shows the Card                     request.go
//	device → host    a TypeAnswer Envelope holding an Answer         answer.go
//	host   → source  a line "answer", confirmed by a line "close"    source.go
//	host   → device  a TypeOutcome Envelope holding a Result         outcome.go
//
// Whatever else a device wants of the host is a Call (call.go). Bodies are
// JSON, in which bytes are unpadded base64url, durations are milliseconds and
// unknown fields are ignored.
package wire

//go:generate go run ./typescript

import (
	"bytes"
	"encoding/json"
	"time"
)

// Version is the protocol that this build speaks to sources.
const Version = 1

// RelayVersion is the protocol between a relay and its clients.
const RelayVersion = 2

// Millis is a duration in milliseconds.
type Millis int64

// ToMillis rounds d up, so that time left is zero only when none is.
func ToMillis(d time.Duration) Millis {
	return Millis((max(d, 0) + time.Millisecond - 1) / time.Millisecond)
}

// Duration converts m, which it caps at MaxWait.
func (m Millis) Duration() time.Duration {
	return time.Duration(min(max(m, 0), ToMillis(MaxWait))) * time.Millisecond
}

// Marshal encodes a value of this package as one line of JSON, without its newline.
// It leaves <, > and & alone, which would otherwise grow sixfold.
func Marshal(v any) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err) // Only a type that JSON cannot hold fails, and the protocol has none.
	}
	return buf.Bytes()[:buf.Len()-1]
}
