package program

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
	"assent/review/script"
	"assent/wire"
)

// inline is a script that the command spells out.
type inline struct {
	language string
	source   word.Word
	// argv are its arguments, numbered as the script numbers them from 1.
	argv []word.Word
}

func python(c *Call, o options) {
	// What follows -c or -m is the script or the module, also when it looks like a flag.
	if at := slices.IndexFunc(o.flags, func(f flag) bool { return f.name == "-c" || f.name == "-m" }); at >= 0 && at < len(o.flags)-1 {
		c.unknown("Passes python its program in a way that is not understood.")
	}
	switch {
	case len(o.operands) == 0 && o.has("-V"):
		look(c, o)
	case o.has("-m") && len(o.operands) > 0:
		c.module(o.operands)
	case o.has("-c") && len(o.operands) > 0:
		c.python(o.operands[0], o.operands[1:], false)
	case len(o.operands) > 0 && !o.operands[0].Is("-"):
		c.runsScript(o.operands[0])
	case c.Stdin.Text != nil:
		c.python(*c.Stdin.Text, o.operands[min(1, len(o.operands)):], c.Stdin.Heredoc)
	default:
		c.runsInput()
	}
}

// runsScript judges an interpreter that runs a file, by the file and by the words of its name and its arguments.
func (c *Call) runsScript(file word.Word) {
	c.RunsFile(file)
	script := *c
	script.rename(files.Shown(path.Base(file.Text)))
	args := c.args[slices.Index(c.args, file)+1:]
	script.guess(args)
	if n := len(args); n > 2 && args[0].Is("migrate") && args[2].Is("zero") {
		script.danger(wire.DangerData, "Undoes every migration of %s, which drops its tables.", list(args[1:2]))
	}
}

// module judges python -m.
func (c *Call) module(words []word.Word) {
	name := words[0]
	top, _, _ := strings.Cut(name.Text, ".")
	c.unshadowed(top == "pip", top)
	for _, agent := range agents.Administered {
		if top == agent.Administration.Module {
			c.Run(append([]word.Word{name.With(agent.Program)}, words[1:]...))
			return
		}
	}
	switch {
	case name.Is("json.tool"), name.Is("pip"), name.Is("pytest"), name.Is("ruff"), name.Is("black"), name.Is("mypy"):
		c.Run(words)
	case name.Is("http.server"):
		c.say(finding.NeedsPerson, "Serves this directory to the network.")
	case c.downloads && c.Stdin.Piped && (top == "code" || top == "runpy" || top == "pdb" || top == "asyncio" || top == "pickle"):
		c.runsInput()
	default:
		c.say(finding.Changes, "Runs the Python module %s.", list(words[:1]))
		c.Files.Report.Opaque()
		c.probe(func() { c.Run(words) })
	}
}

func executeCode(c *Call, o options) {
	if c.Stdin.Text == nil {
		group(c, o)
		return
	}
	c.python(*c.Stdin.Text, nil, true)
}

func (c *Call) python(source word.Word, argv []word.Word, heredoc bool) {
	if report := c.Files.Report; source.Exact && heredoc {
		report.PythonHeredocs = append(report.PythonHeredocs, source.At)
	} else if source.Exact {
		report.Python = append(report.Python, source.At)
	}
	report := script.Python(source.Text)
	var modules []string
	for _, effect := range report.Effects {
		if effect.Kind == script.Import {
			modules = append(modules, effect.Target)
		}
	}
	c.unshadowed(report.Understood(), modules...)
	c.judgeScript(inline{"Python", source, argv}, report)
}

func node(c *Call, o options) {
	sources := o.values("-e", "--eval", "--print")
	if o.has("-p") && len(sources) == 0 && len(o.operands) > 0 {
		sources, o.operands = o.operands[:1], o.operands[1:]
	}
	switch {
	case len(sources) > 0:
		for _, source := range sources {
			c.judgeScript(inline{"JavaScript", source, o.operands}, script.JavaScript(source.Text))
			if o.has("-p", "--print") {
				c.findPrintedSecrets(source.With("console.log(" + source.Text + ")"))
			}
		}
		if slices.ContainsFunc(o.operands, func(w word.Word) bool { return strings.HasPrefix(w.Text, "-") }) {
			c.unknown("Passes node a flag that is not understood.")
		}
	case len(o.operands) == 0 && o.has("-v"):
		look(c, o)
	case len(o.operands) == 1 && o.has("-c", "--check"):
		read(c, o)
	case len(o.operands) > 0 && !o.operands[0].Is("-"):
		c.runsScript(o.operands[0])
	case c.Stdin.Text != nil:
		c.judgeScript(inline{"JavaScript", *c.Stdin.Text, o.operands}, script.JavaScript(c.Stdin.Text.Text))
	default:
		c.runsInput()
	}
}

// interpreter is for a language that is not analysed.
func interpreter(c *Call, o options) {
	sources := o.values("-e", "-E", "-c", "-r", "-Command")
	if len(sources) == 0 && len(o.operands) == 0 && c.Stdin.Text != nil {
		sources = append(sources, *c.Stdin.Text)
	}
	for _, source := range sources {
		c.unknown("Runs inline %s code, which is not analysed.", c.name)
		c.skim(source)
	}
	switch {
	case len(sources) > 0 && o.has("-i") && (c.name == "perl" || c.name == "ruby"):
		c.writeAll(o.operands, files.Edit)
	case len(sources) > 0:
		c.mentions()
	case len(o.operands) > 0 && !o.operands[0].Is("-"):
		c.runsScript(o.operands[0])
	default:
		c.runsInput()
	}
}

func (c *Call) judgeScript(s inline, report script.Report) {
	if s.source.Kind != word.Literal {
		c.RunsComputed(s.source)
	}
	if c.downloads && c.Stdin.Piped && c.Stdin.Text == nil {
		c.unknown("Feeds a download to a %s script.", s.language)
	}
	if at := slices.IndexFunc(s.argv, func(w word.Word) bool { return w.Kind != word.Literal }); at >= 0 {
		// A pattern or an unknown word shifts the arguments after it.
		s.argv = s.argv[:at+1]
	}
	for _, unknown := range report.Unknown {
		at := s.source.Part(unknown.Span.Start, unknown.Span.End)
		c.Files.Report.Add(finding.Unknown, at, "The "+s.language+" script "+files.Shown(unknown.Reason)+".")
	}
	switch {
	case report.Understood():
		c.findCalls(s.source, false)
	case slices.ContainsFunc(report.Effects, func(e script.Effect) bool { return e.Kind == script.Delete }):
		c.skimBesidesDeletions(s.source)
	default:
		c.skim(s.source)
	}
	// The paths of the effects start at the working directory only if the script stays there.
	c.Files.Lost = c.Files.Lost || !report.Understood() && strings.Contains(s.source.Text, "chdir")
	for _, effect := range report.Effects {
		step := *c
		step.At = s.source.Part(effect.Span.Start, effect.Span.End)
		c.Shell.Descend(func() { step.judgeEffect(s, effect) })
	}
	c.say(finding.ReadOnly, "Runs a %s script that changes nothing.", s.language)
}

func (c *Call) judgeEffect(s inline, effect script.Effect) {
	target := s.path(effect, c.Files, c.At)
	switch effect.Kind {
	case script.Read:
		mark := c.Files.Report.SecretCount()
		c.Files.Read(target)
		// A program of the project reads its own credentials in order to use them.
		if c.Files.Report.InScript() && !strings.HasPrefix(target.Text, "/") && !prints(s.lineAt(effect.Span.Start)) {
			c.Files.Report.Capture(mark)
		}
		if effect.Required && !c.Files.IsPlainFile(target) {
			c.unknown("The script requires %s, for which Node could load code.", files.Shown(target.Text))
		}
	case script.Write:
		c.Files.Write(target, files.Replace)
	case script.Delete:
		if target.Text == word.Gap && usesTemporaries().MatchString(s.source.Text) {
			target.Text = "$tmp"
		}
		c.Files.Delete(target, effect.Recursive)
	case script.Run:
		c.scriptRuns(s, effect.Target)
	case script.Network:
		c.downloads = true
		host := "the network"
		if effect.Target != "" {
			host = hostOf(effect.Target)
		}
		c.say(finding.ChangesRemotely, "The %s script contacts %s.", s.language, host)
		if !isLoopback(host) {
			c.sends(host)
		}
	case script.Env:
		c.scriptReadsVariable(s, effect.Target)
	case script.Eval:
		c.scriptEvaluates(s)
	case script.List, script.Stdin, script.Argv, script.Import:
	default:
		c.unknown("The %s script does something that is not understood.", s.language)
	}
}

var (
	usesTemporaries = lazy.Regexp(`tempfile|mkdtemp|tmpdir|tmp_path`)
	// signsIn matches source that puts a credential where credentials go, and sendsEnvironment source that sends all variables.
	signsIn          = lazy.Regexp(`(?i)authorization|bearer|api[_-]?key['"]?\s*[:=]|(?:auth|password|token)\s*[:=]|headers|login\(`)
	sendsEnvironment = lazy.Regexp(`(?:data|json|body)\s*[:=][^\n]{0,40}(?:os\.environ|process\.env)\s*[),}]`)
)

// scriptReadsVariable judges reading a variable, or any if the name is empty. Most scripts read a credential in order to sign in with it.
func (c *Call) scriptReadsVariable(s inline, name string) {
	switch {
	case name == "":
		c.say(finding.NeedsPerson, "Reads the whole environment, which may hold credentials.")
		if sendsEnvironment().MatchString(s.source.Text) {
			c.Files.Secret(finding.Passed, c.At, "the environment")
		}
	case c.ReadsVariable(name):
		if c.Files.Report.InScript() {
			return
		}
		var hosts []string
		for _, address := range webAddress().FindAllString(s.source.Text, maxSigns) {
			hosts = append(hosts, hostOf(address))
		}
		if own, _ := belongsTo(name, hosts); !own && !signsIn().MatchString(s.source.Text) && !addressVariable().MatchString("$"+name) {
			c.Files.Secret(finding.Passed, c.At, "$"+files.Shown(name))
		}
	}
}

var webAddress = lazy.Regexp(`https?://[\w.-]+`)

// lineAt returns the line of the source that holds an offset.
func (s inline) lineAt(offset int) string {
	offset = min(offset, len(s.source.Text))
	line, _, _ := strings.Cut(s.source.Text[strings.LastIndexByte(s.source.Text[:offset], '\n')+1:], "\n")
	return line
}

// decoders turn text that nobody can read, or that comes from elsewhere, into code.
var decoders = strings.Fields(`b64decode base64 fromhex unhexlify atob decompress urlopen requests. httpx. fetch(`)

func (c *Call) scriptEvaluates(s inline) {
	if c.downloads || slices.ContainsFunc(decoders, func(name string) bool { return strings.Contains(s.source.Text, name) }) {
		if c.Files.Report.InScript() && newCode(s.source.Text).has(application) {
			return
		}
		c.danger(wire.DangerHidden, "The %s script runs code that cannot be seen in the command.", s.language)
	} else {
		c.say(finding.NeedsPerson, "The %s script runs code that is built at run time.", s.language)
	}
}

func (c *Call) scriptRuns(s inline, command string) {
	if command == "" {
		c.say(finding.NeedsPerson, "The %s script runs a command that is known only when it runs.", s.language)
		return
	}
	// The script may give the command any input.
	c.Stdin = word.Stream{Piped: true}
	c.Shell.Nested(c, "sh", word.Word{Text: command, At: c.At}, nil)
}

func (s inline) path(effect script.Effect, view files.View, at wire.Span) word.Word {
	target := word.Word{Text: view.Tilde(effect.Target), At: at}
	switch {
	case effect.Arg > 0 && effect.Arg <= len(s.argv):
		return s.argv[effect.Arg-1]
	case effect.Target == "":
		return target.With(word.Gap).As(word.Computed)
	case effect.Glob:
		target.Follows = true
		return target.As(word.Search)
	case target.Text == "-":
		return target.With("./-")
	}
	return target
}
