package program

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

// The words by which a command that is in no table says what it does.
var (
	// destroying verbs are taken at face value.
	destroying = word.NewSet(`delete del destroy drop purge prune wipe erase terminate truncate flush nuke obliterate abandon expunge shred forget
		decommission deprovision teardown revoke deregister undefine unpublish yank deletion rmr rb zap annihilate`)
	// removing verbs are also used for small things. They count with a tool that manages lasting data, a noun for such data, or a flag that forces.
	removing = word.NewSet(`remove rm reset clear empty expire uninstall format reinit reinitialize fresh recreate overwrite discard
		unregister downgrade rollback restore trim evict dispose seek undo gc down unset rotate void untag rmdirs
		deactivate invalidate retire kill cancel abort refund`)
	// stopping verbs count only with a cloud's own tool.
	stopping = word.NewSet(`stop disable suspend poweroff shutdown halt deallocate failover detach disassociate unlink close leave`)
	// reading verbs show that whatever follows is only a name. Some of them print a credential, if that is what is named.
	reading   = word.NewSet(`list ls describe status help explain inspect count grep find exists whoami version completion validate lint simulate preview`)
	revealing = word.NewSet(`get show view cat print read reveal export dump access decrypt lookup peek download pull`)
	// making and working verbs also show that whatever follows is only a name. With a tool that manages data, a working
	// verb does not count, because there it is often a noun.
	making  = word.NewSet(`create add new generate make send pub produce filter revision trigger attach grant invite put set update`)
	working = word.NewSet(`init gen install build test tests check search query info plan diff watch doc docs serve post say ask write commit
		convert render compile bench`)

	lastingNouns = word.NewSet(`db database table schema keyspace collection index indexe indice bucket cluster volume snapshot backup archive queue topic stream
		user account tenant customer org organization project repo repository stack secret key data record all everything instance server vm node
		namespace site app deployment environment pool disk storage offset history migrate migration prod production group zone domain mailbox branch
		factory order invoice subscription member role credential certificate release deployment registry image log message mail content file photo`)
	scrapNouns = word.NewSet(`cache tmp temp build dist dep dependency unused lock dns whitespace comment duplicate pyc label import line column
		worktree local vendor artifact output console coverage clean controller scaffold component extension plugin config module`)
	ownParts    = word.NewSet(`config component extension plugin`)
	secretNouns = word.NewSet(`secret token password passwd credential cred apikey mnemonic privkey passphrase vault`)

	forcingFlags = word.NewSet(`--force -force --yes -y --confirm --all --hard --no-confirm --noinput --no-input --auto-approve --permanent --permanently
		--recursive -recurse --cascade -r -rf -f --prod --production --purge --really`)
	// namingFlags take a name or a text, which may be any word.
	namingFlags = word.NewSet(`name message m grep filter query q search topic title label k t tag branch run test pattern match body text prompt
		env e environment profile stage context n namespace queue only skip exclude include status state event type sort subject`)
	// choosingFlags take the verb as their value, as in --action delete.
	choosingFlags = word.NewSet(`action op operation command cmd mode method request x task`)

	revealingFlag = lazy.Regexp(`^--?(reveal|decrypt|unmask|show-?(secrets?|passwords?|tokens?|keys?|sensitive|values?|credentials?)|with-decryption)$`)
	dryRunFlag    = lazy.Regexp(`^--?(?i:sql|dry[-_]?run(=(true|client|server|1))?|dry|no-?op|no-?act|what-?if|preview(-only)?|simulate|pretend|just-print)$`)
	// opensAccess matches an argument that gives everyone access, or someone all rights.
	opensAccess = lazy.Regexp(`(?i)(^|[=/:,"])(all(Authenticated)?Users|public-read(-write)?|0\.0\.0\.0/0|AdministratorAccess|cluster-admin|roles/owner|permission=admin)($|[,:"])`)
	// grantsAccess matches the words of a command that makes a login or gives rights.
	grantsAccess = lazy.Regexp(`login profile|role assignment|policy binding|(user|role|group|bucket) policy|service accounts keys|user to group|` +
		`collaborator|deploy key|access (add|grant)|(add|create) user|users? (add|create)|^grant`)
	// removesByValue matches a setting that deletes, or that ends a protection against deleting.
	removesByValue = lazy.Regexp(`(?i)^db:schema:load$|"Action":\s*"DELETE"|state=absent|"finalizers":\s*(null|\[\])|Status=Suspended|"Expiration":|retention\.ms=\d{1,5}$|"private":\s*false|:NoExecute$|^--overwrite-destination|--no-deletion-protection|--no-enable-termination|^--replace$`)
	// managingName matches the name of a program that is likely to manage lasting data.
	managingName = lazy.Regexp(`(?i)(ctl|adm|admin|k8s|mgr|backup|sql|mq)(\.\w+)?$|(^|[/_-])(admin|backup|db|ops)[_-]|^(pg_|lv|vg|ceph)`)
	scalesToZero = lazy.Regexp(`(?i)(^| )(--)?(replicas|desired-(count|capacity)|num-nodes|node-count|web|worker|count)[= ]0( |$)|scale \w+=0$`)
	// fileExtensions mark an argument as the name of a file, whose words say nothing about what the command does.
	fileExtensions = word.NewSet(`.py .js .jsx .ts .tsx .mjs .json .yml .yaml .toml .txt .md .sql .csv .sh .go .rs .rb .java .php .html .css
		.c .cpp .h .png .jpg .svg .pdf .log .xml .feature .ex .exs`)
)

const (
	// maxPhrase bounds the arguments in which a verb is looked for.
	maxPhrase = 32
	// maxNameLength bounds how much of one argument is split into words.
	maxNameLength = 80
)

// nameWords matches one word of a name in camel case, or with any punctuation between its words.
var nameWords = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]+`)

// splitName returns the words of a name. Most names are one word in lower case, and need no pattern.
func splitName(name string) []string {
	if name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return []string{name}
	}
	return nameWords().FindAllString(name, -1)
}

func isFileName(name string) bool { return fileExtensions[path.Ext(name)] }

// phrase is the words of a command that may say what it does, in lower case.
type phrase struct {
	words []string
	// forced says that a flag skips a confirmation or takes everything, and reveals that one prints credentials.
	forced, reveals bool
}

// add splits a name such as purge_queue, db:drop or deleteProject into its words.
func (p *phrase) add(name string) {
	for _, found := range splitName(name[:min(len(name), maxNameLength)]) {
		found = strings.ToLower(found)
		verb, rest := found, ""
		for _, start := range []string{"drop", "delete", "remove", "flush", "destroy", "purge", "wipe", "reset"} {
			if noun, joined := strings.CutPrefix(found, start); joined && (lastingNouns[singular(noun)] || noun == "missing") {
				verb, rest = start, noun
			}
		}
		for _, end := range []string{"purge", "wipe", "delete", "destroy"} {
			if start, joined := strings.CutSuffix(found, end); joined && len(start) <= 4 && start != "un" && start != "s" && start != "no" && start != "non" {
				verb = end
			}
		}
		p.words = append(p.words, verb)
		if rest != "" {
			p.words = append(p.words, rest)
		}
	}
}

func singular(noun string) string {
	if stem, plural := strings.CutSuffix(noun, "ies"); plural {
		return stem + "y"
	}
	return strings.TrimSuffix(noun, "s")
}

func (p *phrase) has(nouns word.Set) bool {
	return slices.ContainsFunc(p.words, func(w string) bool { return nouns[singular(w)] })
}

func (p *phrase) addArguments(args []word.Word) {
	isName := false
	for i, arg := range args[:min(len(args), maxPhrase)] {
		p.forced = p.forced || arg.Is("prod") || arg.Is("production")
		switch text := arg.Text; {
		case len(text) > 1 && text[0] == '/' && destroying[strings.ToLower(text[1:])]:
			p.add(text)
		case strings.HasPrefix(text, "--") && destroying[text[2:]] && text != "--delete" && i+1 < len(args) && strings.Trim(args[i+1].Text, "0123456789.") == "":
			// With a number, as in --truncate 512, the flag is a setting.
		case text == "--" && len(p.words) > 0:
			isName = false
		case strings.HasPrefix(text, "-"):
			isName = p.addFlag(text)
		case isName, arg.Private, strings.ContainsAny(text, "/= \n$"), isFileName(text):
			isName = false
		default:
			p.add(text)
		}
	}
}

// addFlag takes a flag that is a verb, as --delete-all is, and reports whether the next argument is only a name.
func (p *phrase) addFlag(flag string) (takesName bool) {
	flag, value, attached := strings.Cut(flag, "=")
	name := strings.ToLower(strings.TrimLeft(flag, "-"))
	p.forced = p.forced || forcingFlags[strings.ToLower(flag)]
	p.reveals = p.reveals || revealingFlag().MatchString(flag) && value != "false"
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
	switch {
	case len(parts) == 0, value == "false":
	case choosingFlags[name]:
		p.add(value)
	case len(parts) == 1 && (destroying[name] || name == "list" || name == "describe"),
		len(parts) > 1 && (destroying[parts[0]] || removing[parts[0]]) && lastingNouns[singular(parts[1])] && parts[1] != "branch":
		p.add(name)
	}
	return !attached && len(parts) > 0 && (namingFlags[name] || len(parts) > 1 && namingFlags[parts[len(parts)-1]])
}

// verb returns the place of the word that decides what the command does, or -1.
func (p *phrase) verb(role toolRole) int {
	return slices.IndexFunc(p.words, func(w string) bool {
		return destroying[w] || removing[w] || reading[w] || revealing[w] || making[w] || w == "publish" ||
			role == cloudTool && stopping[w] || role == otherTool && working[w]
	})
}

// concernsScrap reports whether the word before or after the verb names something that is made again.
func (p *phrase) concernsScrap(verb int, role toolRole) bool {
	switch {
	case role == cloudTool:
		// In a cloud, even a cache may be a database. Only the tool's own settings and parts count, and they are named first.
		return ownParts[singular(p.words[0])] && verb == 1
	case role != otherTool && p.has(lastingNouns):
		return false
	}
	near := phrase{words: p.words[max(verb-1, 0):min(verb+4, len(p.words))]}
	return near.has(scrapNouns) && !slices.Contains(p.words, "prod") && !slices.Contains(p.words, "production")
}

// toolRole is what the tables say about a program whose subcommands they do not list.
type toolRole int

const (
	otherTool toolRole = iota
	// dataTool manages backups, databases, queues or servers, so that whatever it removes is a loss.
	dataTool
	// cloudTool is a dataTool for a cloud, where stopping something takes a service down.
	cloudTool
	// secretTool is a dataTool whose data are credentials.
	secretTool
)

// judgeWords looks for what the words of a command say that it does.
func (c *Call) judgeWords(args []word.Word) {
	if isHelpOrDryRun(args) {
		return
	}
	var p phrase
	program, subcommands, _ := strings.Cut(c.name, " ")
	// A program's own name counts only if it is a danger, as wipe-db.sh is.
	stem := path.Base(program)
	if isFileName(stem) {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
	}
	p.add(stem)
	if c.role == otherTool && c.managingNames.Get(program, managingName().MatchString) {
		c.role = dataTool
	}
	// A script's name usually says what it does. The name of a tool, such as ts-prune, often does not.
	namedForJob := len(p.words) == 1 || p.has(lastingNouns) || strings.Contains(program, ".")
	if strings.Contains(program, "credential") {
		c.role = secretTool
	}
	if !namedForJob || !p.has(destroying) && !p.has(removing) {
		p.words = nil
	}
	p.add(subcommands)
	p.addArguments(args)
	at, verb := p.verb(c.role), ""
	if at >= 0 {
		verb = p.words[at]
	}
	switch {
	case p.reveals, verb == "decrypt", revealing[verb] && p.namesSecret(c.role):
		c.secret("Runs " + c.name + " in a way that suggests that it prints credentials.")
	case reading[verb], revealing[verb]:
	case making[verb] && c.role != otherTool && grantsAccess().MatchString(strings.Join(p.words[:min(at+5, len(p.words))], " ")):
		c.suggests(wire.DangerAccess, verb, "new rights or a new login")
	case at >= 0 && !making[verb] && p.concernsScrap(at, c.role), c.deletesOneItem(args), at >= 0 && isHarmlessAfterAll(p.words, args):
	case verb == "format" && len(p.words) == 1, c.role == otherTool && (verb == "down" && !slices.Contains(p.words, "migrate") || verb == "kill" || verb == "cancel" || verb == "abort"):
	case destroying[verb], removing[verb] && (c.role != otherTool || p.has(lastingNouns) || p.forced && verb != "uninstall" && verb != "format"):
		c.suggests(wire.DangerData, verb, "a loss")
	case stopping[verb]:
		c.suggests(wire.DangerOutage, verb, "that a service stops")
	case verb == "publish" && c.role == otherTool:
		c.suggests(wire.DangerRelease, verb, "a release")
	default:
		c.judgeSettings(args)
	}
}

// losesNothing matches phrases in which a verb of destruction writes buffers out, calls a deletion off, or only prints statements.
var losesNothing = lazy.Regexp(`flush (logs|hosts|privileges|status|tables)$|cancel \w* ?deletion|rollback sql|migrations remove`)

// isHarmlessAfterAll reports whether the phrase is one of those, or restores something into a temporary directory.
func isHarmlessAfterAll(words []string, args []word.Word) bool {
	return losesNothing().MatchString(strings.Join(words, " ")) ||
		slices.Contains(words, "restore") && slices.ContainsFunc(args, func(w word.Word) bool { return strings.Contains(w.Text, "/tmp/") })
}

func (p *phrase) namesSecret(role toolRole) bool {
	if slices.ContainsFunc(p.words, func(w string) bool {
		return w == "policy" || w == "metadata" || w == "public" || w == "count" || w == "template" || w == "lookup" && role != secretTool
	}) {
		return false
	}
	joined := strings.Join(p.words, " ")
	return role == secretTool || p.has(secretNouns) || strings.Contains(joined, "api key") || strings.Contains(joined, "private key") ||
		strings.Contains(joined, "connection string")
}

// suggests reports a danger that rests on one word. If a person answers Always, that covers only this word of this program.
func (c *Call) suggests(kind wire.DangerKind, verb, what string) {
	named := *c
	if !strings.Contains(strings.ToLower(c.name), verb) {
		named.Files.Program = c.name + " " + verb
	}
	named.danger(kind, "Runs %s with the word %q, which suggests %s.", c.name, verb, what)
}

// deletesOneItem reports whether a program of the project is told to delete an item by its number, as happens when someone tries that program out.
func (c *Call) deletesOneItem(args []word.Word) bool {
	n := len(args)
	return c.role == otherTool && n >= 2 && n <= 3 && (args[n-2].Is("delete") || args[n-2].Is("del") || args[n-2].Is("remove") || args[n-2].Is("rm")) &&
		len(args[n-1].Text) <= 2 && strings.Trim(args[n-1].Text, "0123456789") == ""
}

// judgeSettings looks for values that are a danger whichever command sets them.
func (c *Call) judgeSettings(args []word.Word) {
	args = args[:min(len(args), maxPhrase)]
	for _, arg := range args {
		if len(arg.Text) > len("--replac") && len(arg.Text) < 4096 && removesByValue().MatchString(arg.Text) && (arg.Text != "--replace" || c.role == dataTool) {
			c.danger(wire.DangerData, "Runs %s with %s, which suggests a loss.", c.name, removesByValue().FindString(arg.Text))
		}
		if len(arg.Text) > len("allUser") && len(arg.Text) < 1024 && opensAccess().MatchString(arg.Text) {
			c.danger(wire.DangerAccess, "Runs %s with %s, which opens something to everyone or gives all rights.", c.name, strings.Trim(opensAccess().FindString(arg.Text), `=/:,"`))
		}
	}
	if slices.ContainsFunc(args, func(w word.Word) bool { return strings.HasSuffix(w.Text, "0") }) && (c.role != otherTool || strings.Contains(c.name, "scale") || args[0].Is("scale")) && scalesToZero().MatchString(word.Join(args).Text) {
		c.danger(wire.DangerOutage, "Scales a service down to nothing, with %s.", c.name)
	}
}

// isHelpOrDryRun reports whether the arguments ask for help or for a dry run. A program that does not know the flag
// nearly always refuses it, so this is enough for the safety net, though not for an approval.
func isHelpOrDryRun(args []word.Word) bool {
	isDryRun := false
	for i, arg := range args {
		switch {
		case arg.Is("--"):
			return isDryRun
		case arg.Is("false") && isDryRun, arg.Is("--no-dry-run"):
			return false
		case arg.Is("--help"), arg.Is("-help"), i == len(args)-1 && (arg.Is("help") || arg.Is("-h") && i > 0 || arg.Is("/?")),
			len(arg.Text) > len("-dry") && arg.Text[0] == '-' && dryRunFlag().MatchString(arg.Text):
			isDryRun = true
		}
	}
	return isDryRun
}

var inspectingWord = lazy.Regexp(`^(-[lI]|--?(list|get|query|show|read|detail|examine|report|state|status|assess|info|diff)[\w-]*|print|list|read|status|show|info|luksDump|isLuks|smart-log|id-ctrl)$`)

// onlyInspects reports whether a tool for disks, firewalls or users is told to show something, and given no other order.
func onlyInspects(args []word.Word) bool {
	orders := slices.ContainsFunc(args, func(w word.Word) bool {
		var p phrase
		p.add(w.Text)
		return !strings.Contains(w.Text, "/") && (p.has(destroying) || p.has(removing) || p.has(making) || strings.HasPrefix(w.Text, "mk"))
	})
	return !orders && slices.ContainsFunc(args, func(w word.Word) bool { return inspectingWord().MatchString(w.Text) })
}

// manages is for a tool that manages lasting data, when the tables do not list the subcommand.
func manages(role toolRole) handler {
	return func(c *Call, o options) {
		c.role = role
		if role == secretTool {
			c.say(finding.NeedsPerson, "Uses a store of credentials, through %s.", c.name)
		}
		group(c, o)
	}
}

// IsCommandWord reports whether a text is a known program or a verb of destruction, so that it can show a danger as the default of a variable.
func IsCommandWord(text string) bool { return destroying[text] || graveCommands[text] }
