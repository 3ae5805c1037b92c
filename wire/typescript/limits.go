package main

import (
	"fmt"
	"go/constant"
	"go/types"
	"regexp"
	"strings"
	"time"
)

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// declareLimits returns every plain number and duration of the protocol. MaxName becomes MAX_NAME.
func (p *protocol) declareLimits() string {
	var text strings.Builder
	for _, limit := range exported[*types.Const](p) {
		value, whole := constant.Int64Val(constant.ToInt(limit.Val()))
		switch sort := limit.Type().String(); {
		case sort == "time.Duration":
			value = time.Duration(value).Milliseconds()
		case sort != "untyped int" || !whole:
			continue
		}
		name := strings.ToUpper(wordStart.ReplaceAllString(limit.Name(), "${1}_$2"))
		text.WriteString(p.export(limit.Name(), fmt.Sprintf("const %s = %d;", name, value)))
	}
	return text.String()
}
