package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
	"assent/wire"
)

// vitalProcess matches what the owner needs in order to be asked, or to reach the computer at all.
var vitalProcess = lazy.Regexp(`(?i)` + strings.Join(agents.GuardedPrograms, "|") +
	`|^(python[\d.]*|sshd?|systemd|init|launchd|networking|NetworkManager|tailscaled|ufw|firewalld|auditd)(\.service)?$`)

func (c *Call) stopsVital(names []word.Word) {
	for _, name := range names {
		if vitalProcess().MatchString(name.Text) {
			c.danger(wire.DangerSystem, "Stops or changes %s, which can cut you off from this computer or its agent.", list([]word.Word{name}))
		}
	}
}

// seeks notes a name by which processes may be looked up, for a later kill.
func (c *Call) seeks(names []word.Word) {
	if at := slices.IndexFunc(names, func(w word.Word) bool { return vitalProcess().MatchString(w.Text) }); at >= 0 {
		c.soughtProcess = names[at : at+1]
	}
}

func processes(c *Call, o options) {
	c.seeks(o.operands)
	look(c, o)
}

func kill(c *Call, o options) {
	if c.name != "kill" {
		c.say(finding.Changes, "Ends every process that matches %s.", cmp.Or(list(o.operands), "its flags"))
		c.stopsVital(o.operands)
		if o.has("-u", "-U", "--user") || slices.ContainsFunc(o.operands, func(w word.Word) bool { return strings.Trim(w.Text, ".*^$") == "" }) {
			c.danger(wire.DangerSystem, "Ends all of a user's processes.")
		}
		return
	}
	targets := c.args
	if len(targets) > 0 && (targets[0].Is("-l") || targets[0].Is("-0") && !slices.ContainsFunc(targets[1:], startsWithDash)) {
		look(c, o)
		return
	}
	if len(targets) > 2 && (targets[0].Is("-s") || targets[0].Is("-n")) {
		targets = targets[2:]
	} else if len(targets) > 1 && strings.HasPrefix(targets[0].Text, "-") {
		targets = targets[1:]
	}
	if slices.ContainsFunc(targets, func(w word.Word) bool { return w.Is("-1") || w.Is("1") }) {
		c.Files.Found(finding.Catastrophic, wire.DangerSystem, c.At, "Ends every process that it can.")
	}
	if slices.ContainsFunc(targets, func(w word.Word) bool { return w.Is("0") || w.Text == "$PPID" }) {
		c.danger(wire.DangerSystem, "Ends the processes that started it.")
	}
	if slices.ContainsFunc(targets, func(w word.Word) bool { return w.Kind == word.Computed }) {
		c.stopsVital(c.soughtProcess)
	}
	c.say(finding.Changes, "Ends the process %s.", list(targets))
}

func startsWithDash(w word.Word) bool {
	return w.Kind != word.Literal || strings.HasPrefix(w.Text, "-")
}

// service is for starting, stopping or disabling the services that the operands name.
func service(c *Call, o options) {
	if c.name == "service" && len(o.operands) == 2 && o.operands[1].Is("status") && !strings.Contains(o.operands[0].Text, "/") {
		look(c, o)
		return
	}
	c.say(finding.Changes, "Changes a running service: %s %s.", c.name, list(o.operands))
	c.stopsVital(o.operands)
	verb := c.name[strings.LastIndexByte(c.name, ' ')+1:]
	if len(o.operands) > 0 && c.name == "launchctl" {
		verb = o.operands[0].Text
	}
	if startupVerbs[verb] && !isHelpOrDryRun(c.args) {
		c.danger(wire.DangerStartup, "Changes which services start by themselves: %s %s.", c.name, list(o.operands))
	}
}

var startupVerbs = word.NewSet(`enable disable mask load unload bootstrap bootout`)

// container is for starting a container, which can reach whatever is mounted into it.
func container(c *Call, o options) {
	c.say(finding.Changes, "Starts a container.")
	if first := len(c.args) - len(o.operands); o.undeclared != nil && len(o.operands) > 1 && first > 0 && c.args[first-1] == *o.undeclared {
		// The first operand may be the value of a flag that is not listed, with more flags after it.
		c.probe(func() {
			c.Run(append([]word.Word{{Text: "docker"}, {Text: "run"}}, slices.Concat(c.args[:first-1], o.operands[1:])...))
		})
	}
	// A container with no writable mount is a sandbox. A container that Compose starts has the volumes of its service.
	inside := c.elsewhere()
	lent := slices.ContainsFunc(o.values("-v", "--volume", "--mount", "--volumes-from"), func(w word.Word) bool { return !strings.HasSuffix(w.Text, ":ro") })
	inside.Files.Sandboxed = !lent && !strings.Contains(c.name, "compose")
	if len(o.operands) > 0 {
		inside.rename(path.Base(strings.Split(o.operands[0].Text, ":")[0]))
		if command := o.operands[1:]; len(command) > 0 && tables().child(command[0].Text) != nil {
			c.probe(func() { inside.Run(command) })
		} else {
			inside.guess(command)
		}
	}
	for _, file := range o.values("--env-file") {
		c.Files.Use(file)
	}
	for _, volume := range o.values("-v", "--volume", "--mount") {
		source, _, _ := strings.Cut(volume.Text, ":")
		if source == "/" || source == "/etc" || source == "~" || source == c.Files.Home || strings.Contains(volume.Text, "docker.sock") || strings.Contains(volume.Text, "=/,") {
			c.danger(wire.DangerSystem, "Gives a container control of this computer.")
		}
		c.Files.Use(volume.With(source))
	}
}

func kubectlGet(c *Call, o options) {
	outputs := o.values("-o", "--output", "--template")
	for _, output := range outputs {
		if strings.Contains(output.Text, "-file") {
			c.unknown("Has %s read a file.", c.name)
		}
	}
	secrets := slices.ContainsFunc(o.operands, func(w word.Word) bool { return strings.Contains(strings.ToLower(w.Text), "secret") })
	if secrets && slices.ContainsFunc(outputs, func(w word.Word) bool { return !w.Is("wide") && !w.Is("name") }) {
		c.secret("Prints the cluster's secrets.")
	} else if secrets && strings.HasSuffix(c.name, " describe") {
		c.say(finding.NeedsPerson, "Describes the cluster's secrets, which prints any token of a service account.")
	}
	query(c, o)
}

var (
	cloudReads = word.NewSet(`list ls show describe view get-iam-policy get-value get-instance-view logs read exists version info status`)
	// cloudGroups are the names of groups of commands that are not plurals.
	cloudGroups = word.NewSet(`account acr ad aks alpha app appservice artifacts auth beta billing blob cluster compute config container
		containerapp cosmosdb database db deployment devops disk dns docker functionapp group iam identity image keyvault kms lb log logging
		monitor network nic nodepool nsg policy postgres provider pubsub public-ip record-set redis repository resource role rule run
		scheduler server sp sql storage subnet tag user vm vmss vnet webapp zone assignment definition plan snapshot share queue table`)
	// cloudVerbs matches verbs that end in s, and so would be taken for plurals.
	cloudVerbs = lazy.Regexp(`^(access|.*ss|.*-as|(add|remove|set|update|delete|get|create|reset|rotate|clear|apply|list|start|stop|simulate|send|purge|import|export|copy|run|move|renew|regenerate|revoke|modify|change)-.*)$`)
	// cloudSecrets marks a command that prints credentials.
	cloudSecrets = lazy.Regexp(`(?i)secret|token|passw|credential|\bkeys?\b|connection-string|appsettings|publishing|login|authoriz|decrypt|\bsas\b`)
)

// cloud is for a tool whose commands are groups of any depth and then a verb.
func cloud(c *Call, o options) {
	c.role = cloudTool
	var groups []string
	for _, operand := range o.operands {
		// Past a flag that is not listed, an operand may be its value.
		if o.undeclared != nil && slices.Index(c.args, operand) > slices.Index(c.args, *o.undeclared) {
			break
		}
		name := strings.Join(append(groups, operand.Text), " ")
		// After a plural, gcloud has verbs such as "run" that are groups elsewhere.
		afterPlural := c.name == "gcloud" && len(groups) > 0 && strings.HasSuffix(groups[len(groups)-1], "s")
		isGroup := cloudGroups[operand.Text] && !afterPlural || strings.HasSuffix(operand.Text, "s") && !cloudVerbs().MatchString(operand.Text)
		switch {
		case cloudSecrets().MatchString(name) && !isGroup && !cloudListsNames[name]:
			c.say(finding.NeedsPerson, "Runs %s %s, which handles credentials.", c.name, files.Shown(name))
			c.Files.Secret(finding.Passed, c.At, "credentials")
			if cloudPrintsKeys().MatchString(word.Join(o.operands).Text) {
				c.secret("Prints credentials.")
			}
		case cloudReads[operand.Text] && (operand.Text != "logs" || c.name == "az"):
			query(c, o)
			return
		case isGroup && len(groups) < maxGroups:
			groups = append(groups, operand.Text)
			continue
		}
		break
	}
	c.rename(strings.Join(append([]string{c.name}, groups...), " "))
	rest := o.operands[len(groups):]
	c.say(finding.ChangesRemotely, "Runs %s %s, which may change cloud resources.", c.name, list(rest[:min(1, len(rest))]))
	if !strings.Contains(word.Join(o.operands).Text, "get-credentials") {
		c.guess(slices.DeleteFunc(slices.Clone(c.args), func(w word.Word) bool { return slices.Contains(o.operands[:len(groups)], w) }))
	}
}

const maxGroups = 6

// cloudPrintsKeys matches the commands whose verb does not show that they print credentials.
var cloudPrintsKeys = lazy.Regexp(`^(storage account|cosmosdb|cognitiveservices account|servicebus .*) keys list|list-keys|list-publishing|appsettings list|create-for-rbac|credential reset`)

var cloudListsNames = map[string]bool{"secrets list": true, "secrets describe": true, "keyvault list": true}

// aws names each operation for what it does. The service is the first operand.
func aws(c *Call, o options) {
	if len(o.operands) < 2 || o.undeclared != nil && slices.Index(c.args, *o.undeclared) < slices.Index(c.args, o.operands[1]) {
		group(c, o)
		return
	}
	operation := o.operands[1].Text
	verb, _, _ := strings.Cut(strings.TrimPrefix(operation, "batch-"), "-")
	lists := verb == "describe" || verb == "list"
	c.rename(c.name + " " + list(o.operands[:2]))
	c.role = cloudTool
	switch {
	case isHelpOrDryRun(c.args) && !lists:
		c.say(finding.Changes, "Runs %s with a flag for help or for a dry run.", c.name)
	case verb == "get" && (cloudSecrets().MatchString(operation) || o.operands[0].Is("configure")) && awsAboutSecrets().MatchString(word.Join(o.operands[1:]).Text):
		c.say(finding.Changes, "Asks AWS about credentials or settings, with %s.", c.name)
	case operation == "create-access-key", operation == "decrypt", verb == "get" && strings.Contains(word.Join(c.args).Text, "Environment"):
		c.secret("Prints credentials.")
	case (verb == "get" || verb == "export" || verb == "assume") && (cloudSecrets().MatchString(operation) || o.operands[0].Is("configure") || verb == "assume"):
		c.secret("Prints credentials.")
	case lists, verb == "get" && awsPlainGet().MatchString(operation):
		if slices.ContainsFunc(c.args, func(w word.Word) bool {
			return strings.Contains(w.Text, "file://") || strings.Contains(w.Text, "fileb://")
		}) {
			c.unknown("Has aws read a file.")
		}
		query(c, o)
	default:
		c.say(finding.ChangesRemotely, "Runs %s, which may change cloud resources.", c.name)
		// The operation's name has the verb, and every later word is a value.
		c.Files.Report.Opaque()
		c.mentions()
		c.judgeWords(nil)
		if verb != "get" && verb != "filter" {
			c.judgeSettings(c.args)
			c.judgeTexts(c.args)
		}
	}
}

// awsAboutSecrets matches the operations that name a credential and return none.
var awsAboutSecrets = lazy.Regexp(`policy|public-key|rotation|last-used|report|login-profile|random-password|key-info|^get (region|output)`)

// awsPlainGet leaves out the many get operations that write a file or return what is stored.
var awsPlainGet = lazy.Regexp(`-(identity|policy|status|statistics|summary|attributes|versioning|location|tagging|acl|events|count|role|user|group|zone|usage|settings|metric-data)$`)
