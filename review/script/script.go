package script

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// The limits of an analysis. Past any of them a program is not understood.
const (
	// MaxSize is the longest source, in bytes.
	MaxSize = 128 << 10
	// maxPasses bounds the walks over a program. Its values must stop changing within that many.
	maxPasses = 12
	// baseSteps and stepsPerByte bound the work, and so keep it linear.
	baseSteps    = 200_000
	stepsPerByte = 40
	// maxFindings bounds each list of a report.
	maxFindings = 500
)

// Python analyses the source of a Python 3 program.
func Python(src string) Report { return analyse(src, readPython) }

// JavaScript analyses the source of a Node.js program.
func JavaScript(src string) Report { return analyse(src, readJavaScript) }

// analysis follows values through a program. It walks the whole program again
// and again until no cell grows, and only the last walk's findings count.
//
// It rests on one rule: whatever can reach outside the process is followed
// exactly, and may never escape into a place that is not followed. All other
// values are data, and calling data or handing it on is harmless.
type analysis struct {
	report  Report
	at      Span // what is being looked at
	pass    int
	changed bool
	steps   int // left to spend
	boxes   map[site]*box
	scopes  map[any]*scope
	names   map[string]bool // attributes that the program defines itself
	// metOpaque says that a value could not be followed. The report then gets an Unknown, even if no step has added one.
	metOpaque bool
}

// tooIntricate is the panic that abandons an analysis.
type tooIntricate struct{}

// analyse parses with read, which returns one walk or why there is none.
func analyse(src string, read func(*analysis, string) (walk func(), refusal Unknown)) (report Report) {
	whole := Span{0, len(src)}
	if len(src) > MaxSize {
		return Report{Unknown: []Unknown{{whole, "is too long to analyse"}}}
	}
	defer func() {
		if r := recover(); r != nil {
			reason := internalFault
			if r == (tooIntricate{}) {
				reason = "is too intricate to follow"
			}
			report = Report{Unknown: []Unknown{{whole, reason}}}
		}
	}()
	a := &analysis{steps: baseSteps + stepsPerByte*len(src), boxes: map[site]*box{}, scopes: map[any]*scope{}, names: map[string]bool{}}
	walk, refusal := read(a, src)
	if walk == nil {
		return Report{Unknown: []Unknown{refusal}}
	}
	a.walkUntilStable(walk)
	a.at = whole
	if a.metOpaque && a.report.Understood() {
		a.refuse("uses a value that could not be followed")
	}
	a.refuseRunningItsOwnWrites()
	return Report{
		Effects: inOrder(a.report.Effects, func(e Effect) int { return e.Span.Start }),
		Unknown: inOrder(a.report.Unknown, func(u Unknown) int { return u.Span.Start }),
	}
}

// internalFault is the reason given for a panic: a bug here must neither
// approve a program nor end the host.
const internalFault = "could not be analysed"

func (a *analysis) walkUntilStable(walk func()) {
	for a.changed = true; a.changed; {
		a.pass++
		if a.pass > maxPasses {
			panic(tooIntricate{})
		}
		a.changed, a.report = false, Report{}
		walk()
	}
}

func (a *analysis) spend(steps int) {
	a.steps -= steps
	if a.steps < 0 {
		panic(tooIntricate{})
	}
}

// raise sets a flag that earlier parts of the program may depend on.
func (a *analysis) raise(flag *bool) {
	if !*flag {
		*flag, a.changed = true, true
	}
}

func (a *analysis) define(attribute string) {
	if !a.names[attribute] {
		a.names[attribute], a.changed = true, true
	}
}

func (a *analysis) effect(e Effect) {
	if len(a.report.Effects) == maxFindings {
		a.refuse("does too many things to list")
		return
	}
	e.Span = a.at
	a.report.Effects = append(a.report.Effects, e)
}

// refuse records that the current part is not understood.
func (a *analysis) refuse(reason string) value {
	if len(a.report.Unknown) < maxFindings {
		a.report.Unknown = append(a.report.Unknown, Unknown{a.at, reason})
	}
	return opaqueValue
}

func (a *analysis) refuseName(name string) value {
	return a.refuse("uses " + brief(name) + ", which is not known to be harmless")
}

// brief makes a name from the program fit to stand in a reason.
func brief(name string) string {
	const longest = 60
	if len(name) > longest {
		name = name[:longest] + "..."
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, name)
}

// refuseRunningItsOwnWrites covers what the caller cannot see on disk, because
// the program has yet to put it there.
func (a *analysis) refuseRunningItsOwnWrites() {
	runs := slices.ContainsFunc(a.report.Effects, func(e Effect) bool { return e.Kind == Run || e.Required })
	imports := slices.ContainsFunc(a.report.Effects, func(e Effect) bool { return e.Kind == Import })
	for _, e := range a.report.Effects {
		if e.Kind != Write && e.Kind != Delete {
			continue
		}
		module := path.Ext(e.Target) != "" && ShadowsPython(path.Base(e.Target)) || strings.HasPrefix(path.Base(e.Target), "__init__.")
		a.at = e.Span
		if runs || imports && module {
			a.refuse("changes files that it may then run")
		}
	}
}

func inOrder[T comparable](list []T, start func(T) int) []T {
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(start(a), start(b)) })
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
