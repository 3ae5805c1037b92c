// Package shell follows shell text as a shell would, without running it.
package shell

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/grammar"
	"assent/review/internal/program"
	"assent/review/internal/word"
	"assent/wire"
)

const (
	// maxDepth bounds commands within commands, however they nest.
	maxDepth = 64
	// Loops and variables can multiply a short text, so the work is bounded: a step for each command
	// or word, and a step for each bytesPerStep of text that is built or parsed again.
	baseSteps    = 20_000
	stepsPerByte = 2
	bytesPerStep = 8
	// stepsPastDeadline take a few milliseconds, and are enough for any short command whose loops and variables do not multiply the work.
	stepsPastDeadline = 10_000
)

// TooSlow is why a command was not read by its deadline.
const TooSlow = "it is too large to read in time"

// analysis is the state that all shells of one command share.
type analysis struct {
	ctx          context.Context
	report       *finding.Report
	shared       *program.Shared
	depth, steps int
}

// walker follows one shell.
type walker struct {
	*analysis
	scope
	// source is the text that this shell runs.
	source    word.Word
	stdin     word.Stream
	functions map[string]*function
}

// Walk adds to the view's report what the text would do there. With pastDeadline, the walk is bounded by a
// small number of steps and not by time, so that a busy computer gives the same result as an idle one.
func Walk(ctx context.Context, text string, view files.View, pastDeadline bool) {
	a := newAnalysis(ctx, len(text), view, pastDeadline)
	source := word.Word{Text: text, At: wire.Span{End: len(text)}, Exact: true}
	// An agent may show a script as a here-document without escaping it, so a line "PY" may be Python or the end.
	if code, isScript := strings.CutPrefix(text, "execute_code <<'PY'"); isScript && strings.Contains(code, "\nPY\n") {
		a.report.Unread("it is not clear where the script ends")
	}
	a.newWalker(view, source, word.Stream{}).run(syntax.LangBash)
}

// NewCall returns a call that no shell makes, for a subject of this size: an agent's tool, or an edit.
func NewCall(ctx context.Context, size int, view files.View, pastDeadline bool) program.Call {
	return program.Call{Shared: newAnalysis(ctx, size, view, pastDeadline).shared, Files: view}
}

func newAnalysis(ctx context.Context, size int, view files.View, pastDeadline bool) *analysis {
	a := &analysis{ctx: ctx, report: view.Report, steps: baseSteps + stepsPerByte*size}
	if pastDeadline {
		a.steps = stepsPastDeadline
	}
	a.shared = &program.Shared{Shell: a}
	return a
}

func (a *analysis) newWalker(view files.View, source word.Word, stdin word.Stream) *walker {
	return &walker{analysis: a, scope: scope{view: view, vars: map[string]word.Word{}}, source: source, stdin: stdin}
}

// Descend implements [program.Shell].
func (a *analysis) Descend(step func()) {
	if a.depth >= maxDepth {
		a.giveUp(grammar.ErrTooDeep.Error())
	} else if a.spend(0) {
		a.depth++
		step()
		a.depth--
	}
}

// WithOwnBudget implements [program.Shell].
func (a *analysis) WithOwnBudget(size int, step func()) {
	left := a.steps
	if left >= 0 {
		a.steps = min(left, baseSteps) + stepsPerByte*size
		step()
		a.steps = left
	}
}

// spend takes a step that handles size bytes, and reports whether the work may go on.
func (a *analysis) spend(size int) bool {
	if a.steps < 0 {
		return false
	}
	a.steps -= 1 + size/bytesPerStep
	if a.steps < 0 {
		a.giveUp("it expands into too much")
	} else if a.ctx.Err() != nil {
		a.giveUp(TooSlow)
	}
	return a.steps >= 0
}

func (a *analysis) giveUp(why string) {
	a.steps = -1
	a.report.GiveUp(why)
}

// bashOnly is syntax that a plain sh reads as something else, and runs.
var bashOnly = []string{"$'", "&>", "[[", "((", "$[", "<<<", "function"}

// zshOnly matches what is plain text to bash, and an expansion to zsh.
var zshOnly = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\w+[:\[]|\$[=~^+]|\*\*\*|<\d*-\d*>`) })

// Nested implements [program.Shell].
func (a *analysis) Nested(c *program.Call, shell string, source word.Word, params []word.Word) {
	if source.Kind != word.Literal {
		c.RunsComputed(source)
	}
	dialects := []syntax.LangVariant{syntax.LangBash}
	if shell != "bash" && shell != "zsh" && slices.ContainsFunc(bashOnly, func(s string) bool { return strings.Contains(source.Text, s) }) {
		dialects = append(dialects, syntax.LangPOSIX)
	}
	if (shell == "zsh" || shell == "ksh") && zshOnly().MatchString(source.Text) {
		a.report.Add(finding.Unknown, source.At, "Has syntax that "+shell+" reads in its own way.")
	}
	for _, dialect := range dialects {
		// The commands inside share the input, and each may take a part of it.
		w := a.newWalker(c.Files, source, word.Stream{Piped: c.Stdin.Piped})
		if input, seen := c.Stdin.Seen(); seen && input.Text != source.Text {
			w.stdin.Hint = &input
		}
		for i, param := range params {
			// After a word that may become several, the places of the rest are not known.
			if param.Kind != word.Literal {
				break
			}
			w.vars[strconv.Itoa(i)] = param
		}
		if a.report.InScript() && len(params) > 0 {
			w.setParameters(params[1:], true)
		}
		w.run(dialect)
	}
}

// asLetters replaces two characters that are letters to a shell. The parser would take a carriage return for a blank, and skip a NUL.
var asLetters = strings.NewReplacer("\r", "_", "\x00", "_")

func (w *walker) run(dialect syntax.LangVariant) {
	if !w.spend(len(w.source.Text)) {
		return
	}
	text := asLetters.Replace(w.source.Text)
	file, err := grammar.Parse(w.ctx, text, dialect)
	_, invalid := errors.AsType[syntax.ParseError](err)
	_, foreign := errors.AsType[syntax.LangError](err)
	switch {
	case dialect == syntax.LangPOSIX && (invalid || foreign):
		w.report.Add(finding.NeedsPerson, w.source.At, "Gives sh syntax that only bash reads as it seems.")
	case invalid || foreign:
		w.report.Unread("it is not valid shell")
	case errors.Is(err, grammar.ErrTooDeep):
		w.giveUp(err.Error())
	case err != nil:
		w.giveUp(TooSlow)
	}
	w.comments(file.Last)
	w.list(file.Stmts)
}

func (w *walker) comments(comments []syntax.Comment) {
	for _, comment := range comments {
		if w.source.Exact {
			w.report.Comments = append(w.report.Comments, w.span(&comment))
		}
		if !w.report.InScript() {
			w.report.CommentTexts = append(w.report.CommentTexts, finding.Comment{Text: "#" + comment.Text, At: w.span(&comment)})
		}
	}
}

func (w *walker) span(node syntax.Node) wire.Span {
	return w.source.Part(int(node.Pos().Offset()), min(int(node.End().Offset()), len(w.source.Text)))
}

// raw returns the source between two offsets.
func (w *walker) raw(start, end syntax.Pos) string {
	to := min(int(end.Offset()), len(w.source.Text))
	return w.source.Text[min(int(start.Offset()), to):to]
}

func (w *walker) call(node syntax.Node) *program.Call {
	return &program.Call{Shared: w.shared, Files: w.view, Stdin: w.stdin, At: w.span(node)}
}

func (w *walker) unknown(node syntax.Node, sentence string) {
	w.report.Add(finding.Unknown, w.span(node), sentence)
}
