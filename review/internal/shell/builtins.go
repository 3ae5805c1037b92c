package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/finding"
	"assent/review/internal/program"
	"assent/review/internal/word"
)

// simple follows one command with its assignments.
func (w *walker) simple(cmd *syntax.CallExpr) word.Stream {
	args := w.fields(cmd.Args)
	for _, a := range cmd.Assigns {
		switch {
		case len(args) == 0:
			w.assign(a, w.call(a).Assign)
		case a.Name.Value == "IFS" && args[0].Is("read"):
			w.value(a.Value)
		default:
			// Before some builtins an assignment lasts, and before other commands it does not.
			w.maybeRun(func() { w.assign(a, w.call(a).Export) })
		}
	}
	for len(args) > 1 && (args[0].Is("command") || args[0].Is("builtin")) && !strings.HasPrefix(args[1].Text, "-") {
		args = args[1:]
	}
	c := w.call(cmd)
	switch {
	case len(args) == 0:
	case args[0].Kind == word.Literal && w.functions[args[0].Text] != nil:
		w.callFunction(args)
		if !w.report.InScript() {
			return c.Run(args)
		}
	case args[0].Kind == word.Literal && builtins[args[0].Text]:
		c.Files.Program = args[0].Text
		w.view.Part(args, func() { w.builtin(c, args[0].Text, args[1:]) })
	default:
		return c.Run(args)
	}
	return word.Stream{Piped: true}
}

// assign follows an assignment. judge says whether setting that name matters.
func (w *walker) assign(a *syntax.Assign, judge func(name string)) {
	if a.Name == nil && a.Value != nil {
		w.unknown(a, "Sets variables that are known only when it runs.")
		w.value(a.Value)
		return
	}
	if a.Name == nil || a.Index != nil || a.Array != nil {
		w.opaque(a)
		if a.Name != nil {
			judge(a.Name.Value)
			w.forget(a.Name.Value)
			w.assignList(a)
		}
		return
	}
	name := a.Name.Value
	judge(name)
	if a.Naked {
		return
	}
	value := w.value(a.Value)
	if a.Append || strings.Contains(value.Text, ":~") {
		value = value.With(w.variable(name).Text + value.Text).As(word.Computed)
	}
	w.set(name, value)
}

// assignList notes the items of an array that is spelled out in plain words.
func (w *walker) assignList(a *syntax.Assign) {
	var items []string
	for i := 0; a.Array != nil && i < len(a.Array.Elems); i++ {
		if item := a.Array.Elems[i].Value; item != nil {
			items = append(items, cmp.Or(item.Lit(), strings.Trim(w.raw(item.Pos(), item.End()), `"'`)))
		}
	}
	if name := a.Name.Value + "[@]"; a.Array == nil || a.Append {
		w.forget(name)
	} else {
		w.set(name, word.Word{Text: strings.Join(items, " ")})
	}
}

func (w *walker) declare(decl *syntax.DeclClause) {
	c := w.call(decl)
	if !slices.ContainsFunc(decl.Args, func(a *syntax.Assign) bool { return a.Name != nil || !strings.HasPrefix(a.Value.Lit(), "-") }) {
		c.ShowsEnvironment()
	}
	if decl.Variant.Value != "export" || len(decl.Assigns) > 0 {
		if len(decl.Args) != 1 || len(decl.Assigns) > 0 {
			w.opaque(decl)
			return
		}
		w.unknown(decl, "Uses shell syntax that is not understood.")
	}
	// All values are expanded before any is set, so one that refers to another is not what it seems.
	follow := func() {
		for _, a := range decl.Args {
			w.assign(a, c.Export)
		}
	}
	if len(decl.Args) > 1 {
		w.maybeRun(follow)
	} else {
		follow()
	}
}

// builtins are the commands that change the shell itself.
var builtins = word.NewSet(`cd pushd popd eval source . set shift read unset trap alias`)

func (w *walker) builtin(c *program.Call, name string, args []word.Word) {
	switch name {
	case "cd", "pushd", "popd":
		w.changeDirectory(name, args)
	case "eval":
		w.eval(c, args)
	case "source", ".":
		w.view.Lost = w.view.Lost || len(args) == 0 || !strings.HasSuffix(args[0].Text, "/bin/activate")
		c.RunsFile(word.Join(args[:min(1, len(args))]))
	case "set":
		w.setOptions(c, args)
	case "read", "unset":
		w.overwrite(c, args)
	case "shift":
		w.setParameters(nil, false)
		w.report.Add(finding.Unknown, c.At, "Changes the shell's options or arguments.")
	case "trap", "alias":
		w.report.Add(finding.NeedsPerson, c.At, "Sets a command to run later, through "+name+".")
		for _, arg := range args[:min(1, len(args))] {
			_, body, _ := strings.Cut(arg.Text, "=")
			if name == "trap" {
				body = arg.Text
			}
			w.Descend(func() { w.inSubshell(func() { w.eval(c, []word.Word{arg.With(cmp.Or(body, arg.Text))}) }) })
		}
	}
}

func (w *walker) changeDirectory(name string, args []word.Word) {
	w.moves++
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	if len(args) == 0 && name == "cd" {
		args = []word.Word{w.variable("HOME")}
	}
	if len(args) != 1 || name == "popd" || args[0].Text == "" || strings.ContainsAny(args[0].Text[:1], "-+") {
		w.view.Lost = true
		return
	}
	var sure bool
	w.view, sure = w.view.Enter(args[0], false)
	w.assumesCdWorked = w.assumesCdWorked || !sure
}

func (w *walker) eval(c *program.Call, args []word.Word) {
	source := word.Join(args)
	if source.Kind != word.Literal {
		c.RunsComputed(source)
	}
	outer := w.source
	w.source, w.stdin = source, word.Stream{Piped: w.stdin.Piped}
	w.maybeRun(func() { w.run(syntax.LangBash) })
	w.source = outer
}

func (w *walker) setOptions(c *program.Call, args []word.Word) {
	if len(args) == 0 {
		c.ShowsEnvironment()
	}
	for i, arg := range args {
		switch {
		case i > 0 && strings.HasSuffix(args[i-1].Text, "o") && strings.ContainsAny(args[i-1].Text[:1], "-+"):
			c.ShellOption(arg)
		case arg.Kind != word.Literal || len(arg.Text) < 2 || arg.Text[0] != '-' && arg.Text[0] != '+' || strings.Trim(arg.Text[1:], "euxvEo") != "":
			w.report.Add(finding.Unknown, c.At, "Changes the shell's options or arguments.")
		}
	}
}

// overwrite follows read and unset, after which the named variables hold nothing that is known.
func (w *walker) overwrite(c *program.Call, args []word.Word) {
	w.forget("REPLY")
	for _, arg := range args {
		switch {
		case arg.Is("-r"):
		case arg.Kind == word.Literal && syntax.ValidName(arg.Text):
			c.Assign(arg.Text)
			w.forget(arg.Text)
		default:
			w.report.Add(finding.Unknown, c.At, "Sets a variable in a way that is not understood.")
		}
	}
}
