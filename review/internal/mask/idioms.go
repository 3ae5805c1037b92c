package mask

import (
	"regexp"
	"strings"
	"sync"
)

// pipedToLogin is a value, the end of its group, and a pipe into a program that reads a password.
const pipedToLogin = `(?:'[^'\n]+'|"[^"\n]+"|[^\s|;&]+)) *\|[^|;&\n]*(?:sudo -k?S|--password-stdin|--with-token|chpasswd|passwd --stdin)`

// signIn is the arguments of a call that signs in, up to the second.
const signIn = `\(['"][^'"]*['"], ?(['"])`

// idioms are the places where a credential stands with no name of its own. Each pattern is tried on
// what follows its word, and its group starts where the credential does.
var idioms = sync.OnceValue(func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for words, pattern := range map[string]string{ //nolint:gosec // These are patterns.
		"echo printf":           `(?: -n| '%s(?:\\n)?'| "%s(?:\\n)?")? +(` + pipedToLogin,
		"sudo":                  ` -k?S[^|;&\n<]*<<< *(\S)`,
		"IDENTIFIED identified": `(?i: with \w+)? (?i:by) (\\?['"])`,
		"PASSWORD":              ` (\\?['"])`,
		"with":                  ` password (\\?['"])`,
		"auth":                  ` ?= ?` + signIn,
		"HTTPBasicAuth HTTPDigestAuth BasicAuth login": signIn,
		"machine":                    `\s+\S+\s+login\s+\S+\s+password\s+(\S)`,
		"vault":                      ` login +(\w[^\s=]{7,})(?:\s|$)`,
		"add-authtoken":              ` +(\S)`,
		"gh":                         ` secret set [^|;&\n]*?(?:--body[ =]|-b )(\S)`,
		"htpasswd":                   ` -[a-mo-zA-Z]*b[a-mo-zA-Z]* \S+ \S+ (\S)`,
		"add_user change_password":   ` [\w.-]+ (\S)`,
		"net net.exe NET Net":        `(?i: +user) +(?:"[^"\n]+"|[^\s/"]\S*) +([^\s/*])`,
		"dscl":                       ` \S+ -passwd \S+ (\S)`,
		"nmcli":                      ` [^|;&\n]*(?:password|\.psk) +(\S)`,
		"wpa_passphrase":             ` +(?:"[^"\n]+"|\S+) +(\S)`,
		"smbclient":                  ` [^|;&\n%]*-U ?['"]?[\w.\\/-]+%(\S)`,
		"hooks.slack.com":            `/\w+/\w+/\w+/(\w)`,
		"discord.com discordapp.com": `/api/webhooks/\d+/(\w)`,
	} {
		compiled := regexp.MustCompile("^" + pattern)
		for word := range strings.FieldsSeq(words) {
			patterns[word] = compiled
		}
	}
	return patterns
})

// idiomAt returns where in rest a credential starts, or 0.
func idiomAt(word, rest string) int {
	// A method is known by its own name, whatever it is called on.
	if strings.HasPrefix(rest, "(") {
		word = word[strings.LastIndexByte(word, '.')+1:]
	}
	if pattern := idioms()[word]; pattern != nil {
		return groupAt(pattern, rest)
	}
	return 0
}

// groupAt returns where the group of pattern starts in the beginning of text, or 0.
func groupAt(pattern *regexp.Regexp, text string) int {
	if at := pattern.FindStringSubmatchIndex(text[:min(len(text), maxQuoted)]); at != nil {
		return at[2]
	}
	return 0
}
