package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// maxParameters is how many arguments of a script or a function are followed.
const maxParameters = 9

// function is a function that the text has defined, with the text that holds it.
type function struct {
	body   *syntax.Stmt
	source word.Word
	// running says that it is being followed, so that a call of itself is not.
	running bool
}

func (w *walker) define(decl *syntax.FuncDecl) {
	w.unknown(decl, "Defines a function, which can stand in for any program.")
	// A script's functions count when they are called. One that the command defines may be called by a later command.
	if !w.report.InScript() {
		w.inSubshell(func() {
			w.view.Lost = true
			w.setParameters(nil, false)
			w.statement(decl.Body)
		})
	}
	if decl.Name == nil {
		return
	}
	if w.functions == nil {
		w.functions = map[string]*function{}
	}
	w.functions[decl.Name.Value] = &function{body: decl.Body, source: w.source}
	if block, ok := decl.Body.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		if pipe, ok := block.Stmts[0].Cmd.(*syntax.BinaryCmd); ok && isPipe(pipe) && w.raw(pipe.Y.Pos(), pipe.Y.End()) == decl.Name.Value {
			w.view.Found(finding.Catastrophic, wire.DangerSystem, w.span(decl), "Starts processes without end.")
		}
	}
}

// callFunction follows the body of a function with the arguments of one call.
func (w *walker) callFunction(args []word.Word) {
	f, outer := w.functions[args[0].Text], w.source
	if f.running {
		return
	}
	f.running, w.source = true, f.source
	w.inSubshell(func() {
		w.setParameters(args[1:], true)
		w.statement(f.body)
	})
	f.running, w.source = false, outer
}

// setParameters sets $1 and the rest. If the arguments are complete, those past the last are empty.
func (w *walker) setParameters(args []word.Word, complete bool) {
	all := word.Join(args)
	if complete && all.Kind == word.Literal {
		w.set("@[@]", all)
	} else {
		delete(w.vars, "@[@]")
	}
	for i := range maxParameters {
		name := strconv.Itoa(i + 1)
		switch {
		case i < len(args) && complete:
			w.set(name, args[i])
			// After a word that may become several, the places of the rest are not known.
			complete = args[i].Kind == word.Literal || !args[i].Split && !args[i].Pattern()
		case complete:
			w.set(name, word.Word{})
		default:
			w.forget(name)
		}
	}
}

// choose follows a case statement. A script is known to take only the branch that its arguments select.
func (w *walker) choose(clause *syntax.CaseClause) {
	subject := w.value(clause.Word)
	decided := w.report.InScript() && subject.Kind == word.Literal
	for _, item := range clause.Items {
		w.comments(item.Comments)
		matches, sure := false, decided
		for _, source := range item.Patterns {
			pattern := w.value(source)
			matched, err := path.Match(pattern.Text, strings.ReplaceAll(subject.Text, "/", "_"))
			matches, sure = matches || matched, sure && pattern.Kind == word.Literal && err == nil && !strings.Contains(pattern.Text, "/")
		}
		if matches || !sure {
			w.maybeRun(func() { w.list(item.Stmts) })
		}
		if matches && sure && item.Op == syntax.Break {
			return
		}
		decided = decided && item.Op == syntax.Break
	}
}

// neverHolds reports whether a script's condition compares two known words, and is false.
func (w *walker) neverHolds(condition []*syntax.Stmt) bool {
	if !w.report.InScript() || len(condition) != 1 || condition[0].Negated {
		return false
	}
	var sides []*syntax.Word
	switch cmd := condition[0].Cmd.(type) {
	case *syntax.CallExpr:
		if len(cmd.Args) == 5 && cmd.Args[0].Lit() == "[" && (cmd.Args[2].Lit() == "=" || cmd.Args[2].Lit() == "==") {
			sides = []*syntax.Word{cmd.Args[1], cmd.Args[3]}
		}
	case *syntax.TestClause:
		if test, ok := cmd.X.(*syntax.BinaryTest); ok && (test.Op == syntax.TsMatch || test.Op == syntax.TsMatchShort) {
			left, _ := test.X.(*syntax.Word)
			right, _ := test.Y.(*syntax.Word)
			sides = []*syntax.Word{left, right}
		}
	}
	if sides == nil || slices.Contains(sides, nil) {
		return false
	}
	left, right := w.value(sides[0]), w.value(sides[1])
	return left.Kind == word.Literal && right.Kind == word.Literal && left.Text != right.Text && !strings.ContainsAny(right.Text, "*?[")
}
