package wire

import (
	"regexp"
	"slices"
)

// A request has at most maxValueLimits limits, each with a pattern of at most MaxName bytes.
const maxValueLimits = 32

// ValueLimit describes values that would not reach their destination exactly as they were given.
// A device refuses such a value before it sends anything, and the host checks again.
type ValueLimit struct {
	// Pattern is a regular expression that finds what cannot be delivered. It must mean the same in Go and in JavaScript.
	Pattern string `json:"pattern"`
	// Reason tells the person, in whole sentences, why the value is refused.
	Reason string `json:"reason"`
	// Fields names the fields that the limit is for. With none, it is for every field.
	Fields []string `json:"fields,omitempty"`
}

// oneLine is the limit of sudo, ssh and git, which stop reading a password at the end of its first line.
var oneLine = ValueLimit{
	Pattern: `[\x00\n\r]`,
	Reason:  "The program that asks reads only one line of text, so the rest of this value would be lost.",
}

func (a *Ask) tidyValueLimits() error {
	readsOneLine := a.Kind == KindSudo || a.Source == SourceAskpass
	if readsOneLine && !slices.ContainsFunc(a.ValueLimits, func(l ValueLimit) bool { return l.Pattern == oneLine.Pattern }) {
		a.ValueLimits = append(a.ValueLimits, oneLine)
	}
	if len(a.ValueLimits) > maxValueLimits {
		return Errorf(CodeTooMany, "%d value limits are over the limit of %d", len(a.ValueLimits), maxValueLimits)
	}
	for i := range a.ValueLimits {
		limit := &a.ValueLimits[i]
		if limit.Pattern == "" || len(limit.Pattern) > MaxName || limit.Reason == "" {
			return Errorf(CodeMalformed, "value limit %d needs a reason, and a pattern of at most %d bytes", i+1, MaxName)
		}
		if _, err := regexp.Compile(limit.Pattern); err != nil {
			return Errorf(CodeMalformed, "value limit %d: %v", i+1, err)
		}
		limit.Reason = Shorten(limit.Reason, MaxContext)
	}
	return nil
}

// Wanted returns the fields that an answer must fill, for a request whose Kind is Sealed.
func (a *Ask) Wanted() []Field {
	if len(a.Fields) == 0 && a.Kind != KindMCP {
		return []Field{{Name: ValueField, Required: true, Secret: true}}
	}
	return a.Fields
}

// Fill returns the value of each wanted field, its default where none is given, and no others.
func (a *Ask) Fill(given Values) (Values, error) {
	values := Values{}
	for _, field := range a.Wanted() {
		value := given[field.Name]
		if err := a.checkValue(field.Name, value); err != nil {
			return nil, err
		}
		if value == "" {
			value = field.Default
		}
		if value != "" {
			values[field.Name] = value
		} else if field.Required {
			return nil, Errorf(CodeMalformed, "%s is empty: give it, or skip", field.Name)
		}
	}
	return values, nil
}

// checkValue refuses a value that cannot be delivered. The error never quotes the value.
func (a *Ask) checkValue(field, value string) error {
	if len(value) > MaxValue {
		return Errorf(CodeTooLarge, "%s has %d bytes, over the limit of %d", field, len(value), MaxValue)
	}
	for _, limit := range a.ValueLimits {
		if len(limit.Fields) > 0 && !slices.Contains(limit.Fields, field) {
			continue
		}
		// Tidy has checked that the pattern compiles.
		if found, _ := regexp.MatchString(limit.Pattern, value); found {
			return Errorf(CodeMalformed, "%s cannot be used. %s", field, limit.Reason)
		}
	}
	return nil
}
