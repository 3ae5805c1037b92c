package wire

import (
	"errors"
	"fmt"
)

// Code names a kind of refusal. Codes are stable; messages are for people.
type Code string

// The catalogue of refusals.
const (
	CodeMalformed   Code = "malformed"    // it cannot be read, or breaks a rule of its type
	CodeVersion     Code = "version"      // the two sides share no protocol version
	CodeTooLarge    Code = "too_large"    // past a limit of size
	CodeTooMany     Code = "too_many"     // past a limit of number or rate
	CodeForged      Code = "forged"       // a signature or a seal does not hold
	CodeToken       Code = "token"        // the relay does not admit this host
	CodeAddress     Code = "address"      // the hello is signed for an address that is not the relay's
	CodeReplaced    Code = "replaced"     // another computer is connected with this host's keys
	CodeUnknownHost Code = "unknown_host" // the relay has no such host
	CodeHostAway    Code = "host_away"    // the host is not connected to the relay
	CodeInvitation  Code = "invitation"   // used, too old or never made
	CodeNotPaired   Code = "not_paired"   // the host does not know this device, or an owner turned it down
	CodeNotAllowed  Code = "not_allowed"  // the device's role, or a setting, forbids it
	CodeGone        Code = "gone"         // the host knows no such request
	CodeChanged     Code = "changed"      // the digest is not that of the request
	CodeChoice      Code = "choice"       // the request does not offer this choice
	CodeTaken       Code = "taken"        // another answer came first
	CodePasskey     Code = "passkey"      // a passkey is needed, or its assertion does not hold
	CodeStale       Code = "stale"        // the token for a change is spent; the reply has a new one
	CodeStorage     Code = "storage"      // the record or a setting cannot be written
	CodeFailed      Code = "failed"       // anything else
)

// Error is a refusal that the app and the commands show as it is.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Errorf makes an Error. The message names the cause and, where there is one, the remedy.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// AsError returns err as a refusal, with CodeFailed if it has no code, and nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Code: CodeFailed, Message: err.Error()}
}

// CodeOf returns the code of err, and "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}
