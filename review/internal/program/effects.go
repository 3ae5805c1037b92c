package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// handler reports what a call does, where a level and a sentence are not enough.
type handler func(c *Call, o options)

// levels are the effects that need only a sentence.
var levels = map[string]finding.Level{
	"change": finding.Changes, "run": finding.Changes, "check": finding.Changes, "send": finding.ChangesRemotely,
	"hold": finding.NeedsPerson, "danger": finding.Danger, "publish": finding.Danger, "ruin": finding.Catastrophic,
}

// runsProject are the effects of programs that load the project's code, whatever their arguments.
var runsProject = word.NewSet(`run check build manage manage-cloud manage-secrets`)

// handlers are the other effects, by their names in the tables.
// They are set in init because they run other commands, and so refer back to this map.
var handlers map[string]handler

func init() {
	handlers = map[string]handler{
		"look": look, "bare": bare, "query": query, "read": read, "filter": filter, "tree": tree, "group": group,
		"assent": assent, "agent": agentCommand, "look-up": lookUp, "package": runsPackage,
		"schedules": schedules, "starts": startsElsewhere, "starts-after": startsAfter, "line-or-words": lineOrWords,
		"screen": screen, "tmux": tmux, "tmux-runs": tmuxRuns, "tmux-types": tmuxTypes,
		"launch": launch, "uv-run": uvRun, "processes": processes,
		"wrap": wrap, "wrap-after": wrapAfter, "root": asRoot, "remote": remote, "env": env, "xargs": xargs, "line": line, "ssh": ssh,
		"shell": shell, "python": python, "node": node, "execute-code": executeCode, "interpreter": interpreter,
		"echo": echo, "printf": printf, "test": test, "date": date, "printenv": printenv, "ps": ps, "kill": kill,
		"grep": grep, "ripgrep": ripgrep, "sed": sed, "awk": awk, "jq": jq, "find": find,
		"delete": remove, "create": create, "write": write, "tee": tee, "copy": copyFiles, "move": move, "link": link,
		"chmod": chmod, "chown": chown, "dd": dd, "tar": tar, "sync": syncFiles, "curl": curl, "wget": wget,
		"git-look": gitLook, "git-list": gitList, "git-config": gitConfig, "git-push": gitPush, "git-fetch": gitFetch,
		"git-remote": gitRemote, "git-checkout": gitCheckout, "git-reset": gitReset, "git-restore": gitRestore,
		"git-clean": gitClean, "git-remove": gitRemove, "git-works": gitWorks, "git-rebase": gitRebase,
		"manage": manages(dataTool), "manage-cloud": manages(cloudTool), "manage-secrets": manages(secretTool),
		"redis": redis, "redis-delete": redisDelete, "drop-database": dropsDatabase, "httpie": httpie, "windows": windowsShell, "evaluates-input": evaluatesInput,
		"erase-disk": eraseDisk, "ssh-keygen": sshKeygen, "shows-settings": showsSettings, "remove-packages": removePackages,
		"build": build, "mktemp": mktemp, "kubectl-delete": kubectlDelete, "remove-containers": removeContainers, "push-image": pushImage,
		"pip-install": pipInstall, "npm-install": npmInstall, "sql": sql, "sqlite": sqlite,
		"cloud": cloud, "aws": aws, "kubectl-get": kubectlGet, "api": api, "container": container, "service": service,
	}
}

// readsOwnArguments are the effects of programs whose arguments are not flags and operands.
var readsOwnArguments = word.NewSet(`echo printf test find assent`)

func (c *Call) apply(e *entry, o options) {
	if e.effect == "any" {
		look(c, o)
		return
	}
	if o.doubtful != nil && !readsOwnArguments[e.effect] && levels[e.effect] == 0 {
		c.unknownArgument(*o.doubtful)
		if o.undeclared != nil {
			c.mentions()
		}
	}
	// A call is approved as a dry run only if it surely is one. A likely dry run only passes the safety net.
	dryRun, likely := o.isDryRun() && !e.open, e.isLikelyDryRun(o, c.args)
	for _, f := range o.flags {
		c.applyFlag(e, f, o, dryRun, likely)
	}
	level, plain := levels[e.effect]
	switch {
	case (dryRun || likely && e.open) && e.effect == "publish":
		c.say(finding.Changes, "Publishes nothing, but may run the project's build, whose steps were not read.")
		c.mentions()
	case dryRun && c.name == "command":
		lookUp(c, o)
	case dryRun:
		c.mentions()
		look(c, o)
		if isGit(c.name) {
			c.gitSettings()
		}
	case likely && (level >= finding.Danger || e.effect == "secret"):
		c.say(finding.NeedsPerson, "Runs %s with a flag for help or for a dry run.", c.name)
	case level >= finding.Danger && e.inspects && onlyInspects(c.args):
		c.say(finding.NeedsPerson, "Runs %s in a way that seems only to show something.", c.name)
	case level >= finding.Danger:
		c.Files.Found(level, e.dangerKind(), c.At, c.sentence(e, o))
		c.mentions()
	case e.effect == "run" && c.runsRecipe():
		c.inspectArguments(e.effect)
	case plain:
		c.say(level, "%s", c.sentence(e, o))
		c.inspectArguments(e.effect)
	case e.effect == "secret":
		c.secret(cmp.Or(e.sentence, "Prints credentials") + ".")
	default:
		handlers[cmp.Or(e.effect, "group")](c, o)
	}
}

// inspectArguments searches the arguments of a command that the tables describe with a sentence alone.
func (c *Call) inspectArguments(effect string) {
	switch effect {
	case "send":
		c.downloads = true
		c.sends("the network")
		c.judgeTexts(c.args)
		if c.name == "grpcurl" && len(c.args) > 0 {
			c.judgeWords([]word.Word{{Text: path.Base(strings.ReplaceAll(c.args[len(c.args)-1].Text, ".", "/"))}})
		}
	case "check":
		c.Files.Report.Opaque()
		c.guardCode(word.Join(c.args))
	case "run":
		c.guardCode(word.Join(c.args))
		c.guess(c.args)
		c.runsAddress()
		return
	case "hold", "change":
		if !isGit(c.name) && !isHelpOrDryRun(c.args) {
			c.judgeSettings(c.args)
		}
	}
	c.mentions()
}

// isLikelyDryRun reports whether a call asks for help or for a dry run. Some publishers ignore a flag for a dry
// run, so for them only one that the tables list counts.
func (e *entry) isLikelyDryRun(o options, args []word.Word) bool {
	listed := slices.ContainsFunc(o.flags, func(f flag) bool { return f.role.has("~") }) && !slices.ContainsFunc(o.operands, func(w word.Word) bool { return w.Is("false") })
	if e.dangerKind() == wire.DangerRelease {
		return listed && o.doubtful == nil || o.has("--help")
	}
	return listed || isHelpOrDryRun(args)
}

func (c *Call) applyFlag(e *entry, f flag, o options, dryRun, likely bool) {
	switch {
	case f.role.has("!") && !dryRun && likely:
		c.say(finding.NeedsPerson, "Runs %s with a flag for help or for a dry run.", c.name)
	case f.role.has("!") && !dryRun:
		c.danger(e.dangerKind(), "%s", strings.TrimSuffix(c.sentence(e, o), ".")+" ("+f.name+").")
	case f.role.has("$"):
		c.secret("Prints credentials (" + c.name + " " + f.name + ").")
	case f.role.has("^"):
		if f.hasValue && loadsCredentials().MatchString(f.name) {
			c.Files.Use(f.value)
		}
		c.unknown("Passes %s to %s, which changes what it reads, writes or runs.", f.name, c.name)
		if f.role.has(">") && f.hasValue {
			c.Files.Write(f.value, files.Replace)
		}
	case !f.hasValue:
	case f.role.has("<"):
		c.Files.Read(f.value)
	case f.role.has(">") && !f.value.Is("-"):
		c.Files.Write(f.value, files.Replace)
	}
}

// sentence is the entry's own, with % standing for the operands.
func (c *Call) sentence(e *entry, o options) string {
	text := e.sentence
	switch {
	case text != "":
		operands := list(o.operands)
		if operands == "" && !strings.HasSuffix(text, ": %") {
			operands = "something"
		}
		text = strings.Replace(text, "%", operands, 1)
	case e.effect == "run", e.effect == "check":
		text = "Runs code that was not read, through " + c.name
	case e.effect == "danger":
		text = "Runs " + c.name + ", which can destroy data"
	default:
		text = "Makes changes with " + c.name
	}
	return strings.TrimRight(text, " :") + "."
}

func look(c *Call, _ options) { c.say(finding.ReadOnly, "Runs %s, which changes nothing.", c.name) }

// bare is for a command that only reports until it is given an operand.
func bare(c *Call, o options) {
	if len(o.operands) > 0 {
		group(c, o)
		return
	}
	look(c, o)
}

// group is for a subcommand that the tables do not list.
func group(c *Call, o options) {
	c.unknownSubcommand(o)
	c.guess(c.args)
}

func (c *Call) unknownSubcommand(o options) {
	c.unknown("Runs %s, which is not understood.", strings.TrimSpace(c.name+" "+list(o.operands[:min(1, len(o.operands))])))
}

// query is for asking another computer something. The question itself can carry data out.
func query(c *Call, o options) {
	c.downloads = true
	c.mentions()
	c.jqFilters(o.values("--jq", "-q"))
	if slices.ContainsFunc(c.args, func(w word.Word) bool { return w.Kind != word.Literal }) {
		c.unknown("Sends the network a question that is known only when it runs.")
		c.sends("the network")
	}
	look(c, o)
}

func read(c *Call, o options) {
	for _, f := range o.flags {
		if f.hasValue {
			c.Files.Mention(f.value)
		}
	}
	for _, operand := range o.operands {
		// A pager runs what follows a +, and other tools take flags from the file after an @.
		if strings.HasPrefix(operand.Text, "+") || strings.HasPrefix(operand.Text, "@") {
			c.unknownArgument(operand)
		}
		c.Files.Read(operand)
	}
	if c.name == "cat" && len(c.args) == 1 && len(o.operands) == 1 && !o.operands[0].Is("-") {
		c.out.File = &o.operands[0]
	}
	if c.name == "cat" && len(c.args) == 0 && c.Stdin.Piped {
		c.out = c.Stdin
	}
	if (c.name == "head" || c.name == "tail" || c.name == "sort") && len(o.operands) == 0 && !o.has("-c", "--bytes") {
		c.out.Paths = c.Stdin.Paths
	}
	look(c, o)
}

// filter is for a program that reads its first operand and writes its second.
func filter(c *Call, o options) {
	for i, operand := range o.operands {
		if i == 0 {
			c.Files.Read(operand)
		}
		if i > 0 || operand.Kind != word.Literal {
			c.Files.Write(operand, files.Replace)
		}
	}
	look(c, o)
}

// tree is for a program that reads whole directories.
func tree(c *Call, o options) {
	for _, operand := range o.operands {
		c.Files.ReadTree(operand, files.Search{})
	}
	look(c, o)
}
