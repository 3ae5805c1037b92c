package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/word"
)

// maxRounds bounds a loop whose rounds are followed one by one.
const maxRounds = 32

// list follows statements in turn, and returns what is known of their output.
func (w *walker) list(stmts []*syntax.Stmt) word.Stream {
	out := word.Stream{Piped: true}
	for _, stmt := range stmts {
		if printed := w.statement(stmt); len(stmts) == 1 {
			out = printed
		}
		w.doubtDirectory()
	}
	return out
}

func (w *walker) statement(stmt *syntax.Stmt) word.Stream {
	out := word.Stream{Piped: true}
	w.comments(stmt.Comments)
	w.Descend(func() {
		follow := func() { out = w.redirected(stmt) }
		if stmt.Background || stmt.Coprocess || stmt.Disown {
			w.inSubshell(follow)
		} else {
			follow()
		}
	})
	if stmt.Negated {
		w.doubtDirectory()
	}
	return out
}

func (w *walker) command(cmd syntax.Command) word.Stream {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.simple(cmd)
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return w.pipeline(cmd)
		}
		w.chain(cmd)
	case *syntax.Subshell:
		w.comments(cmd.Last)
		w.inSubshell(func() { w.list(cmd.Stmts) })
	case *syntax.Block:
		w.comments(cmd.Last)
		w.list(cmd.Stmts)
	case *syntax.IfClause:
		w.conditional(cmd)
	case *syntax.WhileClause:
		w.comments(cmd.DoLast)
		if cmd.Until || len(cmd.Cond) != 1 || !calls(cmd.Cond[0], "read") {
			w.unknown(cmd, "Has a loop that may never end.")
		}
		w.repeatedly(func() { w.list(cmd.Cond); w.list(cmd.Do) })
	case *syntax.ForClause:
		w.loop(cmd)
	case *syntax.CaseClause:
		w.choose(cmd)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.statement(cmd.Stmt)
		}
	case *syntax.DeclClause:
		w.declare(cmd)
	case *syntax.TestClause:
		w.test(cmd.X)
	case *syntax.ArithmCmd:
		w.arithmetic(cmd.X)
	case *syntax.FuncDecl:
		w.define(cmd)
	default:
		w.opaque(cmd)
	}
	return word.Stream{Piped: true}
}

// opaque reports syntax that is not followed, and still looks at the commands inside it.
func (w *walker) opaque(node syntax.Node) {
	w.unknown(node, "Uses shell syntax that is not understood.")
	syntax.Walk(node, func(inner syntax.Node) bool {
		stmt, isStmt := inner.(*syntax.Stmt)
		if isStmt {
			w.maybeRun(func() { w.statement(stmt) })
		}
		return !isStmt && w.spend(0)
	})
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// link is one command of a chain or a pipeline, with the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

// links flattens operators of one kind. The tree leans left, as deep as the chain is long.
func (w *walker) links(cmd *syntax.BinaryCmd) []link {
	var links []link
	for {
		links = append(links, link{cmd.Op, cmd.Y})
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(cmd) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			links = append(links, link{stmt: cmd.X})
			slices.Reverse(links)
			return links
		}
		w.comments(cmd.X.Comments)
		cmd = left
	}
}

func (w *walker) pipeline(cmd *syntax.BinaryCmd) word.Stream {
	stdin, links, mark := w.stdin, w.links(cmd), w.report.SecretCount()
	for i, l := range links {
		stage := func() { w.stdin = w.statement(l.stmt) }
		if l.op == syntax.PipeAll {
			w.stdin = word.Stream{Piped: true}
		}
		w.stdin.Early = w.stdin.Early || i > 0
		// Zsh runs the last stage in the shell itself, and bash does not.
		if i == len(links)-1 {
			w.maybeRun(stage)
		} else {
			w.inSubshell(stage)
		}
		if w.stdin.Conceals {
			w.report.Conceal(mark)
		}
	}
	out := w.stdin
	w.stdin = stdin
	return out
}

// chain follows && and ||. Within a run of &&, each command knows that those before it have succeeded.
func (w *walker) chain(cmd *syntax.BinaryCmd) {
	links := w.links(cmd)
	w.statement(links[0].stmt)
	for links = links[1:]; len(links) > 0; {
		run := 1
		for links[0].op == syntax.AndStmt && run < len(links) && links[run].op == syntax.AndStmt {
			run++
		}
		switch {
		case links[0].op == syntax.OrStmt && exits(links[0].stmt):
			w.assumesCdWorked = false
		case links[0].op == syntax.OrStmt:
			w.doubtDirectory()
		}
		w.maybeRun(func() {
			for _, l := range links[:run] {
				w.statement(l.stmt)
			}
		})
		links = links[run:]
	}
}

func exits(stmt *syntax.Stmt) bool {
	call, _ := stmt.Cmd.(*syntax.CallExpr)
	return calls(stmt, "exit") && len(stmt.Redirs) == 0 && len(call.Args) <= 2
}

func calls(stmt *syntax.Stmt, name string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && !stmt.Negated && len(call.Args) > 0 && call.Args[0].Lit() == name
}

func (w *walker) conditional(clause *syntax.IfClause) {
	w.list(clause.Cond)
	w.comments(clause.ThenLast)
	if !w.neverHolds(clause.Cond) {
		w.maybeRun(func() { w.list(clause.Then) })
	}
	if clause.Else != nil {
		w.maybeRun(func() { w.Descend(func() { w.conditional(clause.Else) }) })
	}
}

func (w *walker) loop(clause *syntax.ForClause) {
	w.comments(clause.DoLast)
	over, ok := clause.Loop.(*syntax.WordIter)
	if !ok || clause.Select {
		w.opaque(clause)
		return
	}
	name := over.Name.Value
	w.call(over).Assign(name)
	items := w.fields(over.Items)
	if !over.InPos.IsValid() || len(items) > maxRounds {
		unknown := word.Word{Text: "$" + name, Kind: word.Computed}
		if len(items) > 0 && !slices.ContainsFunc(items, func(item word.Word) bool { return !isNumber(item) }) {
			unknown.Text = number
		}
		items = []word.Word{unknown}
	}
	for _, item := range items {
		round := func() { w.list(clause.Do) }
		w.maybeRun(func() {
			w.set(name, item)
			// A pattern or an unknown item may mean many rounds, so the body is followed a second time if it sets a variable.
			if w.maybeRun(round) && item.Kind != word.Literal {
				w.maybeRun(round)
			}
		})
	}
}
