package program

import (
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
	"assent/wire"
)

// signs are what source that is not understood is searched for. They raise the risk, but do not make the safety net stop a command.
var signs = map[finding.Level][]string{
	finding.Danger: strings.Split(`rm -r,rm -f,'-rf',"-rf",rm_rf,remove-item,/dev/tcp,/bin/sh,/bin/bash,mkfs,of=/dev/,`+
		`drop table,drop database,delete from,truncate table,reset --hard,git clean -f,push --force,push -f`, ","),
	finding.NeedsPerson: append(strings.Fields(`keyring dotenv_values process.report`),
		agents.Each(agents.Administered, func(a *agents.Agent) string { return a.Administration.Module })...),
}

// deletionSigns count only where no deletion could be followed to its path.
var deletionSigns = map[finding.Level][]string{
	finding.Danger:      {"rmtree", "rmsync"},
	finding.NeedsPerson: {"os.remove", "unlink"},
}

var (
	// destructiveCall matches a call of a library that destroys what a service holds.
	destructiveCall = newSign("delete terminate purge destroy drop flush .clear", `(?i)[.:]((?:delete|terminate|purge|destroy|drop)_?(?:all|many|bucket|object|table|database|db|collection|index|instance|cluster|stack|`+
		`queue|topic|snapshot|volume|user|repo|secret|function|namespace|blob|container|project)\w*|flush_?all|flushdb|(?:queue|exchange|topic|index|bucket)_(?:purge|delete)|queue\.new\.clear|(?:all\(\)|filter\([^\n]{0,200}\)|query\(\w+\))\.delete|`+
		`(?:requests|httpx|axios|indices|bucket|repo|collection)\.delete)\b\s*(?:\(|$|;|['"])|\b((?:requests|httpx|axios)\.delete)\(|(\.drop\(\))|`+
		`\b(Delete(?:Bucket|Table|Objects|Stack)Command|TerminateInstancesCommand)\b`)
	// runsString and runsList match a call that starts a program, with its command line or its list of arguments.
	runsString = newSign("system popen run call check_output getoutput exec passthru terminal script", `\b(?:system|popen|run|call|check_output|check_call|Popen|getoutput|exec|execSync|shell_exec|passthru|terminal|shell script)\s*\(?\s*(?:command=)?[frb]?`+quotedText)
	runsList   = newSign("run call check_output popen spawn execfile command", `\b(?:run|call|check_output|check_call|Popen|spawn|spawnSync|execFile|execFileSync|Command)\s*\(\s*((?:[\[\s,]*(?:"[^"\n]*"|'[^'\n]*'))+)`)
	// runsStatement matches a call that gives a database a statement.
	runsStatement = newSign("exec query sql raw run text command prepare", `(?i)\b(?:execute\w*|exec|query|sql|raw\w*|run|text|command|prepare)\s*\(`)
	// sendsRequest matches a call that sends a request to an address, and deletingMethod the option that makes one a deletion.
	sendsRequest   = newSign(".post( .put( .patch(", `\.(post|put|patch)\(\s*f?(?:"(https?://[^"\n]*)"|'(https?://[^'\n]*)')`)
	deletingMethod = newSign("delete", `(?:fetch|Request|request)\([^\n]{0,200}method["']?\s*[:=]\s*["']DELETE`)
	statementWords = []string{"drop ", "truncate ", "delete ", "update ", "alter "}
	// removesTree matches a call that deletes a directory by a literal name.
	removesTree = newSign("rmtree rm_r remove_ removeall sync unlink", `\b(?:rmtree|rm_rf|rm_r|remove_tree|remove_dir_all|RemoveAll|rmSync|removeSync|rimrafSync|unlink glob|unlink)\s*\(?\s*`+quotedText)
	// application has the words of source that serves requests, runs tests or offers many commands. Running such source does not run all the code in it.
	application = strings.Split(`flask,fastapi,django.http,django.urls,django.views,express(,.listen(,createserver,http.server,streamlit,add_subparsers,`+
		`import click,import typer,commander,yargs,unittest,pytest,def test_,describe(',describe("`, ",")
	// inMemory matches source that works on a database in memory or in a temporary file.
	inMemory = lazy.Regexp(`:memory:|tempfile|test\w*\.(?:db|sqlite)|/tmp/`)
)

// skim looks for plain signs of danger in source that is not understood.
func (c *Call) skim(source word.Word) {
	c.findSigns(source, deletionSigns)
	for _, found := range newCode(source.Text).find(removesTree) {
		target := c.Files.ToolPath(strings.Join(found[1:], ""))
		if strings.Contains(target.Text, "*") {
			target.Kind = word.Glob
		}
		c.probe(func() { c.Files.Delete(target, !strings.HasPrefix(found[0], "unlink")) })
	}
	c.skimBesidesDeletions(source)
}

func (c *Call) skimBesidesDeletions(source word.Word) {
	c.guardCode(source)
	inFile := c.Files.Report.InScript()
	if !inFile || !newCode(source.Text).has(application) {
		c.findCalls(source, true)
		c.findSigns(source, signs)
	}
	for line := range strings.Lines(source.Text) {
		if !strings.Contains(line, "/") && !strings.Contains(line, ".env") {
			continue
		}
		// A program of the project reads its own credentials in order to use them.
		uses := strings.Contains(line, "dotenv") && !strings.Contains(line, "print") || inFile && !prints(line)
		for quoted := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("\"'` \n", r) }) {
			switch {
			case !strings.Contains(quoted, "/") && quoted != ".env":
			case uses:
				c.Files.Use(source.With(quoted))
			default:
				c.Files.Mention(source.With(quoted))
			}
		}
	}
}

// findCalls looks for calls that run a command, give a database a statement, or destroy what a service holds.
// In source that is understood, the commands have been followed already.
func (c *Call) findCalls(source word.Word, commands bool) {
	code := newCode(source.Text)
	if commands {
		c.findCommands(source, code)
	}
	database := *c
	if code.has(statementWords) && len(code.find(runsStatement)) > 0 {
		database.scratchDatabase = inMemory().MatchString(source.Text)
		for _, text := range code.strings() {
			if startsStatement().MatchString(text) {
				database.warnStatements(source.With(text))
			}
		}
	}
	for _, found := range code.find(sendsRequest) {
		c.judgeRequest(request{method: strings.ToUpper(found[1]), address: source.With(strings.Join(found[2:], ""))})
	}
	for _, found := range append(code.find(destructiveCall), code.find(deletingMethod)...) {
		at := strings.Index(source.Text, found[0])
		place, sentence := source.Part(at, at+len(found[0])), "Has “"+files.Shown(strings.Trim(found[0], ".:(;'\" \n"))+"” in its code, which suggests a loss."
		if localAppAddress().MatchString(source.Text) && !storePorts().MatchString(source.Text) {
			c.Files.Report.Add(finding.Danger, place, sentence)
		} else {
			c.Files.Found(finding.Danger, wire.DangerData, place, sentence)
		}
	}
	c.findPrintedSecrets(source)
}

func (c *Call) findCommands(source word.Word, code code) {
	for _, found := range code.find(runsString) {
		c.probeLine(source.With(strings.Join(found[1:], "")))
	}
	for _, found := range code.find(runsList) {
		var words []word.Word
		for _, text := range newCode(found[1]).strings() {
			words = append(words, c.Files.ToolPath(text))
		}
		c.probe(func() { c.Run(words) })
	}
}

var (
	localAppAddress = lazy.Regexp(`http://(?:localhost|127\.0\.0\.1)`)
	// printsVariable matches printing the environment, or one variable of it whole.
	printsVariable = newSign("env", `\b(?:print|pprint|puts|console\.log)[( ]\s*(?:f?["'][^"'\n]*(?:["'],\s*|\{))?(?:dict\(|json\.dumps\(|JSON\.stringify\()*`+
		`(?:os\.environ|os\.getenv|process\.env|\$?ENV)(?:\s*\)|(?:\.get)?[.(\[{]["']?(\w+)["']?[)\]}]?\s*[,)};])`)
)

// printsEach matches a loop that prints every variable with its value.
var printsEach = newSign("environ.items", `for \w+, ?\w+ in (?:sorted\()?os\.environ\.items\(\)\)?:\s*print\(`)

func (c *Call) findPrintedSecrets(source word.Word) {
	code := newCode(source.Text)
	if len(code.find(printsEach)) > 0 {
		c.ShowsEnvironment()
	}
	for _, found := range code.find(printsVariable) {
		if found[1] == "" {
			c.ShowsEnvironment()
		} else if c.ReadsVariable(found[1]) {
			c.Files.Secret(finding.Shown, c.At, "$"+found[1])
		}
	}
}

func (c *Call) findSigns(source word.Word, signs map[finding.Level][]string) {
	text := lowerASCII(source.Text)
	for level, fragments := range signs {
		for _, fragment := range fragments {
			if i := wordIndex(text, fragment); i >= 0 {
				end := i + len(fragment)
				c.Files.Report.Add(level, source.Part(i, end), "Has “"+source.Text[i:end]+"” in code that is not understood.")
			}
		}
	}
}

// wordIndex returns where fragment starts a word of text, or -1. A "#!" line only names an interpreter.
func wordIndex(text, fragment string) int {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], fragment)
		if i < 0 {
			return -1
		}
		from += i
		before := text[:from]
		inWord := from > 0 && text[from-1] >= 'a' && text[from-1] <= 'z' && fragment[0] >= 'a' && !strings.HasSuffix(before, `\n`)
		if !inWord && !strings.HasSuffix(before, "#!") {
			return from
		}
	}
}

// prints reports whether a line of source prints something.
func prints(line string) bool {
	return slices.ContainsFunc([]string{"print", "puts ", "echo ", "console.log", "stdout.write"}, func(name string) bool { return strings.Contains(line, name) })
}
