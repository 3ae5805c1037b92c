package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/files"
	"assent/review/internal/program"
	"assent/review/internal/word"
)

var gap = word.Word{Text: word.Gap, Kind: word.Computed}

// expansion follows what an expansion runs, and returns what is known of its value.
func (w *walker) expansion(part syntax.WordPart) word.Word {
	value := gap
	w.Descend(func() {
		switch part := part.(type) {
		case *syntax.ParamExp:
			value = w.parameter(part)
		case *syntax.CmdSubst:
			value = w.substitution(part)
		case *syntax.ProcSubst:
			value.Origin = w.shared.Trace(func() { w.subshell(part.Stmts, part.Op != syntax.CmdIn) })
			// The program gets a pipe, whose content has just been judged.
			value.Text = "/dev/stdin"
			if part.Op == syntax.CmdIn {
				value.Kind = word.Literal
			}
		case *syntax.ArithmExp:
			w.arithmetic(part.X)
			value.Text = number
		default:
			w.opaque(part)
		}
	})
	if !w.spend(len(value.Text)) {
		return gap
	}
	return value
}

// subshell follows commands whose output becomes part of another.
func (w *walker) subshell(stmts []*syntax.Stmt, piped bool) (out word.Stream) {
	stdin := w.stdin
	w.stdin = word.Stream{Piped: piped || stdin.Piped}
	w.inSubshell(func() { out = w.list(stmts) })
	if !stdin.Early {
		w.stdin = stdin
	}
	return out
}

func (w *walker) substitution(s *syntax.CmdSubst) word.Word {
	raw := w.raw(s.Pos(), s.End())
	if s.TempFile || s.ReplyVar || s.Backquotes && strings.ContainsAny(raw, `\#`) {
		w.unknown(s, "Has a substitution that shells read in different ways.")
	}
	var out word.Stream
	unseen := gap
	unseen.Origin = w.shared.Capture(w.report, func() { out = w.subshell(s.Stmts, false) })
	switch {
	case raw == "$(pwd)" || raw == "`pwd`":
		return w.variable("PWD")
	case out.Text != nil && (out.Heredoc || out.Sure):
		return out.Text.With(strings.TrimRight(out.Text.Text, "\n"))
	case out.Text != nil:
		// Any danger in the text is still found, but a command that builds its words this way is not approved.
		return out.Text.As(word.Computed)
	}
	return unseen
}

func (w *walker) variable(name string) word.Word {
	// The shell itself sets _ after every command.
	if value, set := w.vars[name]; set && name != "_" {
		return value
	}
	switch {
	case name == "HOME":
		return word.Word{Text: w.view.Home}
	case name == "PWD" && !w.view.Lost && path.IsAbs(w.view.Dir):
		return word.Word{Text: w.view.Dir}
	case name == "?" || name == "$" || name == "#" || name == "!" || name == "RANDOM":
		return word.Word{Text: number, Kind: word.Computed}
	}
	return word.Word{Text: "$" + name, Kind: word.Computed}
}

func (w *walker) parameter(p *syntax.ParamExp) word.Word {
	if isList(p) {
		if list, set := w.vars[p.Param.Value+"[@]"]; set {
			w.unknown(p, "Uses a list of arguments, which is followed only roughly.")
			return list
		}
	}
	if p.Param == nil || p.Excl || p.Index != nil || p.Names != 0 || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps {
		// These evaluate a value as a name or as a prompt, and so run what is in it.
		w.opaque(p)
		return gap
	}
	name := p.Param.Value
	value := w.variable(name)
	onlyTests := p.Length || p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	own, set := w.vars[name]
	if (!set || own.Kind == word.Computed) && !onlyTests && w.call(p).ReadsVariable(name) && !set {
		value.Secret = "$" + files.Shown(name)
	}
	// A few characters of a credential, as in ${KEY:0:4}, only tell which one it is.
	if onlyTests || p.Slice != nil && p.Slice.Length != nil && len(w.raw(p.Slice.Length.Pos(), p.Slice.Length.End())) == 1 {
		value.Secret = ""
	}
	switch {
	case p.Length:
		return word.Word{Text: number, Kind: word.Computed}
	case p.Slice != nil:
		w.arithmetic(p.Slice.Offset)
		w.arithmetic(p.Slice.Length)
	case p.Repl != nil:
		w.values([]*syntax.Word{p.Repl.Orig, p.Repl.With})
	case p.Exp != nil:
		// A default that leads to Assent's own files is taken to apply.
		if fallback := w.operand(p); w.view.LeadsToAssent(fallback) {
			value = fallback
		} else if isDefault(p) && w.report.InScript() && value.Kind == word.Literal {
			if value.Text == "" {
				return fallback
			}
			return value
		} else if isDefault(p) && !set && value.Secret == "" && program.IsCommandWord(fallback.Text) {
			value = fallback
		}
	default:
		return value
	}
	// The variable's old text can still show a danger, but the result must not be taken for a number or for an empty word.
	if value.Text == "" || strings.Contains(value.Text, number) {
		return gap
	}
	return value.As(word.Computed)
}

// isList reports whether an expansion is that of all arguments, or of all items of an array.
func isList(part syntax.WordPart) bool {
	p, ok := part.(*syntax.ParamExp)
	if !ok || p.Param == nil || p.Length || p.Excl || p.Exp != nil || p.Slice != nil || p.Repl != nil {
		return false
	}
	index, indexed := p.Index.(*syntax.Word)
	return indexed && index.Lit() == "@" || p.Index == nil && p.Param.Value == "@"
}

func isDefault(p *syntax.ParamExp) bool {
	return p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull
}

// operand follows the word in ${name:-word} and the expansions like it.
func (w *walker) operand(p *syntax.ParamExp) (operand word.Word) {
	w.maybeRun(func() { operand = w.value(p.Exp.Word) })
	// Inside double quotes a shell takes single quotes here for letters, and runs what is between them.
	if p.Exp.Word != nil && strings.Contains(w.raw(p.Exp.Word.Pos(), p.Exp.Word.End()), "'") {
		w.unknown(p, "Has quotes that shells read in different ways.")
	}
	if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
		w.call(p).Assign(p.Param.Value)
		w.forget(p.Param.Value)
	}
	return operand
}

func isNumber(value word.Word) bool {
	if value.Kind == word.Computed {
		return value.Text == number
	}
	return value.Kind == word.Literal && value.Text != "" && strings.Trim(value.Text, "0123456789") == ""
}

// arithmetic accepts only numbers. Any other value is evaluated in turn, and can run a command from a subscript.
func (w *walker) arithmetic(expr syntax.ArithmExpr) {
	w.Descend(func() {
		switch expr := expr.(type) {
		case nil:
		case *syntax.ParenArithm:
			w.arithmetic(expr.X)
		case *syntax.UnaryArithm:
			if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
				w.arithmeticSets(expr.X)
			}
			w.arithmetic(expr.X)
		case *syntax.BinaryArithm:
			if op := expr.Op.String(); strings.HasSuffix(op, "=") && op != "==" && op != "!=" && op != "<=" && op != ">=" {
				w.arithmeticSets(expr.X)
			}
			w.arithmetic(expr.X)
			w.arithmetic(expr.Y)
		case *syntax.Word:
			w.numeric(expr)
		default:
			w.opaque(expr)
		}
	})
}

func (w *walker) arithmeticSets(target syntax.ArithmExpr) {
	w.unknown(target, "Sets a variable in arithmetic.")
	if name, ok := target.(*syntax.Word); ok {
		w.forget(name.Lit())
	}
}

func (w *walker) numeric(source *syntax.Word) {
	value := w.value(source)
	if value.Kind == word.Literal && syntax.ValidName(value.Text) {
		value = w.variable(value.Text)
	}
	if !isNumber(value) {
		w.unknown(source, "Does arithmetic on a value that could run a command.")
	}
}

func (w *walker) test(expr syntax.TestExpr) {
	w.Descend(func() {
		switch expr := expr.(type) {
		case *syntax.Word:
			w.value(expr)
		case *syntax.ParenTest:
			w.test(expr.X)
		case *syntax.UnaryTest:
			if expr.Op == syntax.TsVarSet || expr.Op == syntax.TsRefVar {
				w.unknown(expr, "Tests something that could run a command.")
			}
			w.test(expr.X)
		case *syntax.BinaryTest:
			for _, side := range []syntax.TestExpr{expr.X, expr.Y} {
				if operand, ok := side.(*syntax.Word); ok && numericTests[expr.Op.String()] {
					w.numeric(operand)
				} else {
					w.test(side)
				}
			}
		default:
			w.opaque(expr)
		}
	})
}

var numericTests = word.NewSet(`-eq -ne -lt -le -gt -ge`)
