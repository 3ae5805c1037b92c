package program

import (
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

// signs are what source that is not understood is searched for. They raise the risk, and do not make the safety net stop a command.
var signs = map[finding.Level][]string{
	finding.Danger: strings.Split(`rm -r,rm -f,'-rf',"-rf",rm_rf,remove-item,/dev/tcp,/bin/sh,/bin/bash,mkfs,of=/dev/,`+
		`drop table,drop database,delete from,truncate table,reset --hard,git clean -f,push --force,push -f`, ","),
	finding.Held: strings.Fields(`keyring dotenv_values hermes_cli process.report`),
}

// deletionSigns count only where no deletion could be followed to its path.
var deletionSigns = map[finding.Level][]string{
	finding.Danger: {"rmtree", "rmsync"},
	finding.Held:   {"os.remove", "unlink"},
}

var (
	// losingCall matches a call of a library that destroys what a service holds.
	losingCall = lazy.Regexp(`(?i)[.:]((?:delete|terminate|purge|destroy|drop)_?(?:all|many|bucket|object|table|database|db|collection|index|instance|cluster|stack|` +
		`queue|topic|snapshot|volume|user|repo|secret|function|namespace|blob|container|project)\w*|flush_?all|flushdb|(?:queue|exchange|topic|index|bucket)_(?:purge|delete)|queue\.new\.clear|(?:all\(\)|filter\([^\n]{0,200}\)|query\(\w+\))\.delete|` +
		`(?:requests|httpx|axios|indices|bucket|repo|collection)\.delete)\b\s*(?:\(|$|;|['"])|\b((?:requests|httpx|axios)\.delete)\(|(\.drop\(\))|` +
		`\b(Delete(?:Bucket|Table|Objects|Stack)Command|TerminateInstancesCommand)\b`)
	// runsString and runsList match a call that starts a program, with its command line or its list of arguments.
	runsString = lazy.Regexp(`\b(?:system|popen|run|call|check_output|check_call|Popen|getoutput|exec|execSync|shell_exec|passthru|terminal|shell script)\s*\(?\s*(?:command=)?[frb]?` + quotedText)
	runsList   = lazy.Regexp(`\b(?:run|call|check_output|check_call|Popen|spawn|spawnSync|execFile|execFileSync|Command)\s*\(\s*((?:[\[\s,]*(?:"[^"\n]*"|'[^'\n]*'))+)`)
	// runsStatement matches a call that gives a database a statement.
	runsStatement = lazy.Regexp(`(?i)\b(?:execute\w*|exec|query|sql|raw\w*|run|text|command|prepare)\s*\(`)
	// sendsRequest matches a call that sends a request to an address, and deletingMethod the option that makes one a deletion.
	sendsRequest   = lazy.Regexp(`\.(post|put|patch)\(\s*f?(?:"(https?://[^"\n]*)"|'(https?://[^'\n]*)')`)
	deletingMethod = lazy.Regexp(`(?:fetch|Request|request)\([^\n]{0,200}method["']?\s*[:=]\s*["']DELETE`)
	// removesTree matches a call that deletes a directory by a literal name.
	removesTree = lazy.Regexp(`\b(?:rmtree|rm_rf|rm_r|remove_tree|remove_dir_all|RemoveAll|rmSync|removeSync|rimrafSync|unlink glob|unlink)\s*\(?\s*` + quotedText)
	// application matches source that serves requests, runs tests or offers many commands. Running it does not do all that it can do.
	application = lazy.Regexp(`(?i)flask|fastapi|django\.(?:http|urls|views)|express|\.listen\(|createServer|http\.server|streamlit|add_subparsers|import (?:click|typer)|` +
		`commander|yargs|unittest|pytest|def test_|\b(?:describe|it|test)\(['"]`)
	// inMemory matches source that works on a database in memory or in a temporary file.
	inMemory = lazy.Regexp(`:memory:|tempfile|test\w*\.(?:db|sqlite)|/tmp/`)
)

// skim looks for plain signs of danger in source that is not understood.
func (c *Call) skim(source word.Word) {
	c.findSigns(source, deletionSigns)
	for _, found := range newCode(source.Text).find(removesTree()) {
		target := pathWord(c.Files, strings.Join(found[1:], ""))
		if strings.Contains(target.Text, "*") {
			target.Kind = word.Glob
		}
		c.probe(func() { c.Files.Delete(target, !strings.HasPrefix(found[0], "unlink")) })
	}
	c.skimBesidesDeletions(source)
}

// maxSigns bounds the calls of one kind that are looked at in one source.
const maxSigns = 64

func (c *Call) skimBesidesDeletions(source word.Word) {
	c.guardCode(source)
	inFile := c.Files.Report.InScript()
	if !inFile || !application().MatchString(source.Text) {
		c.findCalls(source, true)
		c.findSigns(source, signs)
	}
	for line := range strings.Lines(source.Text) {
		// A program of the project reads its own credentials in order to use them.
		uses := strings.Contains(line, "dotenv") && !strings.Contains(line, "print") || inFile && !prints().MatchString(line)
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
	database.scratchDatabase = inMemory().MatchString(source.Text)
	if len(code.find(runsStatement())) > 0 {
		for _, text := range code.strings() {
			if startsStatement().MatchString(text) {
				database.warnStatements(source.With(text))
			}
		}
	}
	for _, found := range code.find(sendsRequest()) {
		c.judgeRequest(request{method: strings.ToUpper(found[1]), address: source.With(strings.Join(found[2:], ""))})
	}
	for _, found := range append(code.find(losingCall()), deletingMethod().FindAllStringSubmatch(source.Text, 1)...) {
		at := strings.Index(source.Text, found[0])
		place, sentence := source.Part(at, at+len(found[0])), "Has “"+files.Shown(strings.Trim(found[0], ".:(;'\" \n"))+"” in its code, which suggests a loss."
		if developedServer().MatchString(source.Text) && !storePorts().MatchString(source.Text) {
			c.Files.Report.Add(finding.Danger, place, sentence)
		} else {
			c.Files.Found(finding.Danger, wire.DangerData, place, sentence)
		}
	}
	c.findPrintedSecrets(source)
}

func (c *Call) findCommands(source word.Word, code code) {
	for _, found := range code.find(runsString()) {
		c.probeLine(source.With(strings.Join(found[1:], "")))
	}
	for _, found := range code.find(runsList()) {
		var words []word.Word
		for _, text := range newCode(found[1]).strings() {
			words = append(words, pathWord(c.Files, text))
		}
		c.probe(func() { c.Run(words) })
	}
}

var (
	developedServer = lazy.Regexp(`http://(?:localhost|127\.0\.0\.1)`)
	prints          = lazy.Regexp(`\b(?:print|pprint|puts|echo|console\.log|stdout\.write)\b`)
	// printsVariable matches printing the environment, or one variable of it whole.
	printsVariable = lazy.Regexp(`\b(?:print|pprint|puts|console\.log)[( ]\s*(?:f?["'][^"'\n]*(?:["'],\s*|\{))?(?:dict\(|json\.dumps\(|JSON\.stringify\()*` +
		`(?:os\.environ|os\.getenv|process\.env|\$?ENV)(?:\s*\)|(?:\.get)?[.(\[{]["']?(\w+)["']?[)\]}]?\s*[,)};])`)
)

// printsEach matches a loop that prints every variable with its value.
var printsEach = lazy.Regexp(`for \w+, ?\w+ in (?:sorted\()?os\.environ\.items\(\)\)?:\s*print\(`)

func (c *Call) findPrintedSecrets(source word.Word) {
	if !strings.Contains(source.Text, "env") && !strings.Contains(source.Text, "ENV") {
		return
	}
	if printsEach().MatchString(source.Text) {
		c.ShowsEnvironment()
	}
	for _, found := range newCode(source.Text).find(printsVariable()) {
		if found[1] == "" {
			c.ShowsEnvironment()
		} else if c.ReadsVariable(found[1]) {
			c.Files.Secret(finding.Shown, c.At, "$"+found[1])
		}
	}
}

func (c *Call) findSigns(source word.Word, signs map[finding.Level][]string) {
	// Only ASCII changes case, so that places stay as they are.
	lower := []byte(source.Text)
	for i, b := range lower {
		if b >= 'A' && b <= 'Z' {
			lower[i] = b | 0x20
		}
	}
	text := string(lower)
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
