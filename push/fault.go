package push

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"assent/wire"
)

// Every error of Check and Send is one of these to errors.Is. Its text names the cause and the remedy.
var (
	// ErrDropped means that the service no longer knows the address: forget it, and keep the pairing.
	ErrDropped = errors.New("the push address is gone")
	// ErrOperator means that a setting is wrong: keep the address, and show the reason.
	ErrOperator = errors.New("a push setting is wrong")
	// ErrBug means that the service refused the push itself, so sending it again cannot help.
	ErrBug = errors.New("the push was malformed")
	// ErrUnavailable means that the service had not taken the push when the context ended.
	ErrUnavailable = errors.New("the push service is unavailable")
)

const (
	// maxReason bounds the service's own words in an error.
	maxReason = 200
	// secretLength is the length from which a part of a push address is removed from errors. Shorter parts are words such as "send".
	secretLength = 6
)

// fault is a failed attempt, and what to do about it.
type fault struct {
	kind error
	// The text is "what (reason): remedy". Only reason comes from outside.
	what, reason, remedy string
	// wait is the least pause before the next attempt.
	wait time.Duration
	// tooLarge asks for one more attempt without the banner.
	tooLarge bool
	// mended says that the sender has removed the likely cause, such as a stale token, so one more attempt is worthwhile.
	mended bool
	// ended is the context's error.
	ended error
}

func faultf(kind error, format string, args ...any) *fault {
	return &fault{kind: kind, what: fmt.Sprintf(format, args...)}
}

// refusal classifies an HTTP status as all three services use it. Each sender then refines that by its service's reasons.
func refusal(service string, status int, reason string) *fault {
	f := &fault{what: fmt.Sprintf("%s answered %d", service, status), reason: reason}
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= 500:
		f.kind = ErrUnavailable
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status < 400:
		f.kind = ErrOperator
	default:
		f.kind, f.remedy = ErrBug, "this is a fault in Assent"
		f.tooLarge = status == http.StatusRequestEntityTooLarge
	}
	return f
}

// unreachable is the fault of a service that gave no answer.
func unreachable(service string, err error) *fault {
	// A url.Error spells out the address.
	if inner, ok := errors.AsType[*url.Error](err); ok {
		return unreachable(service, inner.Err)
	}
	return &fault{kind: ErrUnavailable, what: service + " cannot be reached", reason: err.Error()}
}

func (f *fault) as(kind error, remedy string) *fault {
	f.kind, f.remedy = kind, remedy
	return f
}

func (f *fault) dropped() *fault {
	return f.as(ErrDropped, "the address is gone, and the app makes a new one when it is next opened")
}

func (f *fault) temporary() bool { return errors.Is(f.kind, ErrUnavailable) }

func (f *fault) endedBy(err error) *fault {
	ended := *f
	ended.ended = err
	return &ended
}

// redacted returns f with a reason that is fit to show: short, on one line, and free of sub's address.
func (f *fault) redacted(sub wire.Subscription) *fault {
	clean, secrets := *f, sub.Token+" "+sub.Installation
	if endpoint, err := url.Parse(sub.Endpoint); err == nil {
		secrets += " " + endpoint.RequestURI() + " " + endpoint.Path
	}
	for _, run := range strings.FieldsFunc(secrets, separates) {
		if len(run) >= secretLength {
			clean.reason = strings.ReplaceAll(clean.reason, run, "…")
		}
	}
	clean.reason = wire.Shorten(wire.Line(strings.Join(strings.Fields(clean.reason), " ")), maxReason)
	return &clean
}

func separates(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
}

func (f *fault) Error() string {
	text := f.what
	if f.reason != "" {
		text += " (" + f.reason + ")"
	}
	if f.remedy != "" {
		text += ": " + f.remedy
	}
	return text
}

func (f *fault) Is(target error) bool { return errors.Is(f.kind, target) || errors.Is(f.ended, target) }

// retryAfter reads the header of that name, which holds seconds or a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), wire.MaxWait)
	}
	return 0
}
