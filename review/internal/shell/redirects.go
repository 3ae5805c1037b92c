package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/files"
	"assent/review/internal/word"
)

// redirected follows a statement's redirections, then its command.
func (w *walker) redirected(stmt *syntax.Stmt) word.Stream {
	stdin, diverted, mark := w.stdin, false, w.report.SecretCount()
	// output is the file that gets what the command prints.
	var output *word.Word
	for _, r := range stmt.Redirs {
		if r.N != nil && strings.HasPrefix(r.N.Value, "{") {
			w.unknown(r, "Opens a file under a variable's name.")
		}
		input, isInput := w.redirect(r)
		if !isInput && input.File != nil && (r.N == nil || r.N.Value == "1") {
			output = input.File
		}
		if isInput && (r.N == nil || r.N.Value == "0") {
			w.stdin = input
		} else if r.N != nil && strings.Trim(r.N.Value, "0") == "" {
			w.stdin = word.Stream{Piped: true}
		}
		diverted = diverted || !isInput && (r.N == nil || r.N.Value != "2" || r.Op == syntax.DplOut)
	}
	if _, isSimple := stmt.Cmd.(*syntax.CallExpr); !isSimple && w.stdin.Piped {
		// Several commands share this input, and each may take a part of it.
		if binary, ok := stmt.Cmd.(*syntax.BinaryCmd); !ok || !isPipe(binary) {
			w.stdin = word.Stream{Piped: true}
		}
	}
	out := w.commandInto(stmt, output)
	if out.Conceals {
		w.report.Conceal(mark)
	}
	w.stdin = stdin
	if diverted {
		return word.Stream{Piped: true, Conceals: out.Conceals}
	}
	return out
}

// commandInto follows a statement's command, and notes what it puts into the output file, if there is one.
func (w *walker) commandInto(stmt *syntax.Stmt, output *word.Word) word.Stream {
	var out word.Stream
	var origin word.Origin
	follow := func() { out = w.command(stmt.Cmd) }
	if output != nil && !w.stdin.Piped {
		follow = func() { origin = w.shared.Trace(func() { out = w.command(stmt.Cmd) }) }
	}
	if slices.ContainsFunc(stmt.Redirs, mayFail) {
		w.maybeRun(follow)
	} else {
		follow()
	}
	if output != nil {
		if text, seen := out.Seen(); seen {
			w.call(stmt).RecordWrittenText(*output, text)
		} else if origin.Fetched {
			w.call(stmt).Downloads(*output)
		}
		out.Conceals = out.Conceals || w.view.KeepsCredentials(*output)
	}
	return out
}

// mayFail reports whether a redirection could keep its command from running.
func mayFail(r *syntax.Redirect) bool {
	target := r.Word.Lit()
	return target != "/dev/null" && (r.Op != syntax.DplOut || target != "1" && target != "2")
}

func (w *walker) redirect(r *syntax.Redirect) (input word.Stream, isInput bool) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		body := w.heredoc(r)
		return word.Stream{Piped: true, Text: &body, Heredoc: true}, true
	case syntax.WordHdoc:
		text := w.value(r.Word)
		return word.Stream{Piped: true, Text: &text}, true
	}
	isInput = r.Op == syntax.RdrIn || r.Op == syntax.DplIn || r.Op == syntax.RdrInOut
	for _, file := range w.fields([]*syntax.Word{r.Word}) {
		duplicates := (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && file.Kind == word.Literal && strings.Trim(file.Text, "0123456789-") == ""
		if file.Is("-") {
			file = file.With("./-")
		}
		if !duplicates {
			input.File = &file
		}
		switch {
		case duplicates && strings.Contains(file.Text, "-"):
			w.unknown(r, "Closes a stream, after which commands fail in ways that are not followed.")
		case duplicates:
		case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
			w.view.Read(file)
		case r.Op == syntax.RdrInOut:
			w.view.Read(file)
			w.view.Write(file, files.Edit)
		case r.Op == syntax.AppOut || r.Op == syntax.AppAll:
			w.view.Write(file, files.Edit)
		default:
			w.view.Write(file, files.Replace)
		}
	}
	input.Piped = true
	return input, isInput
}

func (w *walker) heredoc(r *syntax.Redirect) word.Word {
	delimiter := w.raw(r.Word.Pos(), r.Word.End())
	quoted := strings.ContainsAny(delimiter, `'"\`)
	lines := w.raw(r.Word.End(), r.ClosePos)
	// Shells and the parser differ on where a document ends after such a delimiter, or a continued line.
	if !w.spend(len(lines)) || !r.ClosePos.IsValid() || strings.ContainsAny(delimiter, "$`\n") || !quoted && strings.Contains(lines, "\\\n") {
		w.unknown(r.Word, "Has a here-document whose end is not certain.")
	}
	if r.Hdoc == nil {
		return word.Word{At: w.span(r.Word)}
	}
	var body word.Word
	if quoted {
		body.Text = r.Hdoc.Lit()
	} else {
		var b builder
		w.quoted(&b, r.Hdoc.Parts, "$`\\")
		body = b.word()
	}
	if r.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(body.Text) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.Text = stripped.String()
	}
	return w.place(body, r.Hdoc)
}
