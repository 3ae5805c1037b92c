package program

import (
	"cmp"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

// kubectlDelete lets the deletion of one named pod or job pass the safety net, since its controller makes another.
func kubectlDelete(c *Call, o options) {
	what := cmp.Or(list(o.operands), "what "+list(o.values("-f", "-k", "--filename"))+" describes")
	kind := ""
	if len(o.operands) > 0 {
		kind, _, _ = strings.Cut(o.operands[0].Text, "/")
	}
	named := !o.has("--all", "-A", "--all-namespaces", "-l", "--selector", "--force") && len(o.operands) <= 2 &&
		!slices.ContainsFunc(c.args, func(w word.Word) bool { return w.Kind != word.Literal || strings.Contains(w.Text, "prod") })
	if isHelpOrDryRun(c.args) || named && (kind == "pod" || kind == "pods" || kind == "po" || kind == "job") {
		c.say(finding.Danger, "Deletes %s from the cluster.", what)
	} else {
		c.danger(wire.DangerData, "Deletes %s from the cluster.", what)
	}
}

// removeContainers is a danger if another command names the containers, which are then usually all.
func removeContainers(c *Call, o options) {
	if o.has("-a", "--all") || slices.ContainsFunc(o.operands, func(w word.Word) bool { return w.Text == word.Gap }) {
		c.danger(wire.DangerData, "Deletes containers that the command does not name.")
	} else {
		c.say(finding.NeedsPerson, "Deletes the container %s.", list(o.operands))
	}
}

func pushImage(c *Call, o options) {
	if isHelpOrDryRun(c.args) || len(o.operands) == 1 && isLoopback(hostOf(o.operands[0].Text)) {
		c.say(finding.NeedsPerson, "Pushes the image %s.", list(o.operands))
	} else {
		c.danger(wire.DangerRelease, "Publishes the image %s, in place of any that has its tag.", list(o.operands))
	}
}

// releasingTask matches the tasks of Maven, Gradle and sbt that upload a build, and wipingTask those that empty a database.
var (
	releasingTask = lazy.Regexp(`(?i)(^|[:+])(deploy|deploy-file|perform|publish\w*|uploadArchives|closeAndRelease\w*|sonatype\w*Release)$`)
	wipingTask    = lazy.Regexp(`(?i)flyway:?clean|dropAll`)
)

// build is for a build tool whose operands are tasks.
func build(c *Call, o options) {
	c.say(finding.Changes, "Runs the project's build, whose steps were not read.")
	c.Files.Report.Opaque()
	c.mentions()
	for _, task := range o.operands {
		switch {
		case isHelpOrDryRun(c.args), strings.HasSuffix(task.Text, "Local"):
		case releasingTask().MatchString(task.Text):
			c.danger(wire.DangerRelease, "Publishes the build with %s, which cannot be taken back.", list([]word.Word{task}))
		case wipingTask().MatchString(task.Text):
			c.danger(wire.DangerData, "Empties a database with %s.", list([]word.Word{task}))
		}
	}
}
