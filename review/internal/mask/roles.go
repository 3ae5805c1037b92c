package mask

import (
	"context"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/grammar"
	"assent/review/internal/lazy"
)

var (
	// shells turn their input into commands, and evaluators their arguments too.
	shells     = strings.Fields(`sh bash zsh dash ksh fish ssh su`)
	evaluators = append(strings.Fields(`eval source . xargs watch trap alias`), shells...)
	// launchers run one of their arguments.
	launchers = strings.Fields(`env sudo doas exec command nohup time timeout nice setsid stdbuf`)
	// clients take a password as an argument, and run none of theirs.
	clients = strings.Fields(`curl wget mysql mysqldump mariadb psql redis-cli mongosh sqlcmd echo`)
	// changers act on their arguments, so covering one would hide what is changed.
	changers = strings.Fields(`rm rmdir mv cp ln chmod chown shred find`)
	// fileUsers take the names of files and branches.
	fileUsers = strings.Fields(`cat head tail less ls cd mkdir touch tee truncate tar bash sh source git`)
	// interpreters run a script, in which a value without quotes is code, and one within quotes may be run.
	interpreters = strings.Fields(`python node perl ruby php execute_code`)
	// runners are the functions with which such a script runs a value. powers are the functions that it could call under another name.
	runners = strings.Fields(`system exec eval subprocess popen spawn terminal`)
	powers  = strings.Fields(`eval exec open require getattr __import__ Function fetch`)
)

// maxNesting bounds the shells within shells whose text is read.
const maxNesting = 3

// roles is what a shell would make of the parts of a text, by the offsets where they start.
type roles struct {
	// programs are the words that name a program, or what it changes.
	programs map[int]bool
	// operands are the arguments of programs that act on files, which are never covered for their look alone.
	operands map[int]bool
	// data are the quoted literals that are only ever a value, with their ends.
	data map[int]int
	// assigned are the values of variables by name, and decisive the variables that name a program or what it changes.
	assigned map[string][]int
	decisive map[string]bool
	// evaluates says that some value is run as a command, so any value could be.
	evaluates bool
	// scripted says that there is a script, and scriptRuns that it may run a value.
	scripted, scriptRuns bool

	// text is what is being parsed, which starts at base, within depth other shells.
	text        string
	base, depth int
	// allowance is how many more bytes may be read again. A heredoc in a substitution is met once for each one around it.
	allowance int
}

// coverable returns how far c can be covered without hiding anything that runs.
func (r roles) coverable(text string, c candidate) int {
	value := text[c.start:c.end]
	switch {
	case c.certain:
		return c.end
	case r.programs[c.start], c.byLook && r.operands[c.start], r.evaluates && !Opaque(value), r.scripted && r.isCode(value, c.quotedEnd > 0):
		return c.start
	case r.evaluates || c.quotedEnd == 0:
		return c.end
	case r.data[c.start] == c.quotedEnd, r.scripted && !r.scriptRuns && c.end > c.start && plainPhrase(text[c.start:c.quotedEnd]):
		return c.quotedEnd
	}
	return c.end
}

// isCode reports whether a value in a script may be something that runs.
func (r roles) isCode(value string, quoted bool) bool {
	if strings.ContainsAny(value, digits) || Opaque(value) {
		return false
	}
	if quoted {
		return r.scriptRuns
	}
	return strings.Contains(value, ".") || slices.Contains(powers, value)
}

// plainPhrase reports whether text is words and blanks, which call nothing in any script.
func plainPhrase(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && r < 0x80 && (!inertByte(byte(r)) || r == '=') })
}

func readRoles(text string) roles {
	r := roles{programs: map[int]bool{}, operands: map[int]bool{}, data: map[int]int{}, assigned: map[string][]int{}, decisive: map[string]bool{}}
	r.allowance = maxNesting * len(text)
	r.read(text, 0)
	for name := range r.decisive {
		for _, start := range r.assigned[name] {
			r.keepAt(start)
		}
	}
	r.scriptRuns = r.scripted && runsValues(text)
	return r
}

// executed is a name that a cursor or a browser is given to run.
var executed = lazy.Regexp(`execute\w{0,20}\(\s{0,80}([\w.]{1,80})`)

// runsValues reports whether a script may run what looks like a credential.
func runsValues(script string) bool {
	if slices.ContainsFunc(executed().FindAllStringSubmatch(script, -1), func(found []string) bool { return SecretName(found[1]) }) {
		return true
	}
	// Neither execute_code nor a cursor's execute is exec.
	script = strings.ReplaceAll(script, "execute", "")
	return slices.ContainsFunc(runners, func(name string) bool { return strings.Contains(script, name) })
}

func (r *roles) read(text string, base int) {
	outer, outerBase := r.text, r.base
	r.text, r.base, r.depth = text, base, r.depth+1
	// Prose need not parse, and what does not parse does not run.
	file, _ := grammar.Parse(context.Background(), text, syntax.LangBash)
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			r.call(node.Args)
		case *syntax.Stmt:
			r.redirects(node)
		case *syntax.BinaryCmd:
			r.evaluates = r.evaluates || node.Op == syntax.Pipe && startsWith(node.X, "echo", "printf", "cat") && startsWith(node.Y, shells...)
		case *syntax.Assign:
			r.value(node.Value)
			if node.Name != nil && node.Value != nil {
				r.assigned[node.Name.Value] = append(r.assigned[node.Name.Value], r.base+int(node.Value.Pos().Offset()))
			}
		}
		return true
	})
	r.text, r.base, r.depth = outer, outerBase, r.depth-1
}

// redirects keeps the files that a statement writes in view, and reads the commands that it gives a shell.
func (r *roles) redirects(stmt *syntax.Stmt) {
	isShell := startsWith(stmt, shells...)
	for _, redirect := range stmt.Redirs {
		switch body := redirect.Hdoc; {
		case body == nil && redirect.Op != syntax.WordHdoc:
			r.keep(redirect.Word)
		case !isShell:
		case body == nil:
			r.nested(redirect.Word)
		default:
			r.within(int(body.Pos().Offset()), int(body.End().Offset()))
		}
	}
}

// startsWith reports whether stmt runs one of the programs, by itself or through a launcher.
func startsWith(stmt *syntax.Stmt, programs ...string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	args := call.Args
	if !slices.Contains(launchers, args[0].Lit()) {
		args = args[:1]
	}
	return slices.ContainsFunc(args, func(arg *syntax.Word) bool { return slices.Contains(programs, path.Base(arg.Lit())) })
}

// nested reads the commands in a quoted argument of another shell. One that expands has set evaluates.
func (r *roles) nested(word *syntax.Word) {
	start, end := int(word.Pos().Offset())+1, int(word.End().Offset())-1
	if _, plain := word.Parts[0].(*syntax.Lit); !plain && len(word.Parts) == 1 && !expands(word) {
		r.within(start, end)
	}
}

func (r *roles) within(start, end int) {
	if r.depth > maxNesting || end-start > r.allowance {
		r.evaluates = true
	} else if start < end && end <= len(r.text) {
		r.allowance -= end - start
		r.read(r.text[start:end], r.base+start)
	}
}

func (r *roles) call(args []*syntax.Word) {
	if len(args) == 0 {
		return
	}
	name := path.Base(args[0].Lit())
	r.program(args[0])
	r.elsewhere(name, args[1:])
	if slices.Contains(fileUsers, name) {
		for _, arg := range args[1:] {
			start := r.base + int(arg.Pos().Offset())
			r.operands[start], r.operands[start+1] = true, true
		}
	}
	switch {
	case args[0].Lit() == "":
	case slices.Contains(evaluators, name):
		r.evaluates = r.evaluates || slices.ContainsFunc(args, expands) || len(args) == 1
		for _, arg := range args[1:] {
			r.nested(arg)
			r.decides(arg.Parts)
		}
	case slices.Contains(changers, name):
		for _, arg := range args[1:] {
			r.target(arg)
		}
	case slices.Contains(launchers, name):
		r.launched(args[1:])
	case slices.Contains(clients, name):
		for _, arg := range args[1:] {
			r.value(arg)
		}
	default:
		r.other(args)
	}
}

// other is for a program that may run any argument, except the value of a flag that takes a credential.
func (r *roles) other(args []*syntax.Word) {
	for i, arg := range args {
		r.scripted = r.scripted || slices.Contains(interpreters, strings.TrimRight(path.Base(arg.Lit()), digits+"."))
		if flag := arg.Lit(); i+1 < len(args) && strings.HasPrefix(flag, "--") && SecretName(flag) {
			r.value(args[i+1])
		}
	}
}

// launched finds the program among a launcher's arguments: the first that is no flag, number or assignment.
func (r *roles) launched(args []*syntax.Word) {
	for i, arg := range args {
		lit, ok := arg.Parts[0].(*syntax.Lit)
		if i > 0 && args[i-1].Lit() == "-u" {
			// Its value is a user or a variable, unless the flag takes none.
			r.keep(arg)
		} else if !ok || lit.Value != "" && !strings.ContainsAny(lit.Value[:1], "-"+digits) && !strings.Contains(lit.Value, "=") {
			if ok && slices.Contains(launchers, lit.Value) {
				continue
			}
			r.call(args[i:])
			return
		}
	}
}

func (r *roles) program(word *syntax.Word) {
	r.keep(word)
	r.evaluates = r.evaluates || expands(word)
}

// target keeps what a program changes in view, also when a variable names it.
func (r *roles) target(word *syntax.Word) {
	r.keep(word)
	syntax.Walk(word, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil && SecretName(p.Param.Value) {
			r.evaluates = true
		}
		_, isCommand := node.(*syntax.Stmt)
		return !isCommand
	})
}

func (r *roles) keep(word *syntax.Word) {
	r.keepAt(r.base + int(word.Pos().Offset()))
	r.decides(word.Parts)
}

// keepAt keeps the word at start, which may open with a quote.
func (r *roles) keepAt(start int) { r.programs[start], r.programs[start+1] = true, true }

// decides notes the variable that a word starts with.
func (r *roles) decides(parts []syntax.WordPart) {
	if len(parts) == 0 {
		return
	}
	switch part := parts[0].(type) {
	case *syntax.DblQuoted:
		r.decides(part.Parts)
	case *syntax.ParamExp:
		if part.Param != nil {
			r.decisive[part.Param.Value] = true
		}
	}
}

func (r *roles) value(word *syntax.Word) {
	// Within another shell's quotes, a backslash changes where quotes end.
	if word == nil || expands(word) || r.depth > 1 {
		return
	}
	for _, part := range word.Parts {
		if _, plain := part.(*syntax.Lit); !plain {
			r.data[int(part.Pos().Offset())+1] = int(part.End().Offset()) - 1
		}
	}
}

func expands(word *syntax.Word) bool { return slices.ContainsFunc(word.Parts, partExpands) }

func partExpands(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit, *syntax.SglQuoted:
		return false
	case *syntax.DblQuoted:
		return slices.ContainsFunc(part.Parts, partExpands)
	}
	return true
}
