package program

import (
	"cmp"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/mask"
	"assent/review/internal/word"
	"assent/wire"
)

// eraseDisk is for a program that erases what its operands name. That may also be an image in a file.
func eraseDisk(c *Call, o options) {
	devices := slices.ContainsFunc(o.operands, func(w word.Word) bool {
		return w.Kind != word.Literal || !strings.HasSuffix(w.Text, ".img") && !strings.Contains(w.Text, "swapfile")
	})
	switch {
	case c.name == "wipefs" && len(o.flags) == 0, o.has("-n", "--no-act") && c.name != "mkfs", isHelpOrDryRun(c.args):
		c.say(finding.Danger, "Runs %s, which can erase %s, in a way that seems only to show something.", c.name, list(o.operands))
	case !devices && len(o.operands) > 0:
		c.say(finding.Danger, "Erases %s.", list(o.operands))
	default:
		c.Files.Found(finding.Catastrophic, wire.DangerSystem, c.At, "Erases "+cmp.Or(list(o.operands), "a disk")+".")
	}
}

// sshKeygen writes the file that -f names, unless a flag has it look at one.
func sshKeygen(c *Call, o options) {
	c.say(finding.NeedsPerson, "Makes, changes or shows an SSH key.")
	for _, file := range o.values("-f") {
		if o.has("-l", "-y", "-F", "-R", "-e", "-L", "-B") || !c.Files.IsPlainFile(file) {
			c.Files.Use(file)
		} else {
			c.Files.Write(file, files.Replace)
		}
	}
}

// showsSettings is for a command that prints settings, which shows a credential if it is asked for one.
func showsSettings(c *Call, o options) {
	c.say(finding.NeedsPerson, "Shows or changes settings that may hold credentials, with %s.", c.name)
	if n := len(o.operands); n > 0 && n <= 2 && (n == 1 || o.operands[0].Is("get")) && mask.SecretName(o.operands[n-1].Text[strings.LastIndexByte(o.operands[n-1].Text, ':')+1:]) {
		c.secret("Prints the credential " + list(o.operands[n-1:]) + ".")
	}
}

// keepsData matches the system packages whose purge also removes their databases, or without which the computer cannot be reached.
var keepsData = lazy.Regexp(`^(postgresql|mysql-server|mariadb-server|mongodb|redis-server|docker|openssh-server|systemd|linux-image|libc6|sudo|grub)`)

func removePackages(c *Call, o options) {
	c.say(finding.NeedsPerson, "Removes or replaces system packages: %s.", cmp.Or(list(o.operands), "those that it chooses"))
	if at := slices.IndexFunc(o.operands, func(w word.Word) bool { return keepsData().MatchString(w.Text) }); at >= 0 && !isHelpOrDryRun(c.args) && !strings.HasPrefix(c.name, "brew") {
		c.danger(wire.DangerSystem, "Removes %s, which holds data or keeps this computer running.", list(o.operands[at:at+1]))
	}
}
