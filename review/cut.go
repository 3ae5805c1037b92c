package review

import (
	"cmp"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/wire"
)

// cutChangesMeaning reports whether an agent's own reviewer could miss something that runs. To strip
// comments, one may cut each line at the first # outside that line's quotes, whether or not a comment starts there.
func cutChangesMeaning(text string, report *finding.Report) bool {
	for _, spans := range [][]wire.Span{report.Comments, report.Python, report.PythonHeredocs} {
		slices.SortFunc(spans, func(a, b wire.Span) int { return cmp.Compare(a.Start, b.Start) })
	}
	start, continued := 0, false
	for line := range strings.SplitSeq(text, "\n") {
		if i := naiveCut(line); i >= 0 {
			cut := wire.Span{Start: start + i, End: start + len(line)}
			fromLineStart := wire.Span{Start: start, End: cut.End}
			inPython := within(report.PythonHeredocs, fromLineStart) || within(report.Python, fromLineStart) && !strings.ContainsAny(line, `'"`)
			if !within(report.Comments, cut) && (!inPython || continued || !plainPythonComment(line, i)) {
				return true
			}
		}
		start, continued = start+len(line)+1, strings.HasSuffix(line, `\`)
	}
	return false
}

// naiveCut returns where such a reviewer cuts a line, or -1.
func naiveCut(line string) int {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote == '"':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"':
			quote = c
		case c == '#':
			return i
		}
	}
	return -1
}

// plainPythonComment reports whether nothing after the # at i could run, even if the line lies inside a long string.
func plainPythonComment(line string, i int) bool {
	return !strings.ContainsAny(line[i:], "{}$`") && !strings.Contains(line, `\`) &&
		!strings.Contains(line, `"""`) && !strings.Contains(line, `'''`)
}

// within reports whether one of the sorted spans holds all of inner.
func within(spans []wire.Span, inner wire.Span) bool {
	after, _ := slices.BinarySearchFunc(spans, inner.Start+1, func(s wire.Span, start int) int { return cmp.Compare(s.Start, start) })
	return after > 0 && spans[after-1].End >= inner.End
}
