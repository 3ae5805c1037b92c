package program

import (
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/mask"
	"assent/review/internal/word"
)

// serviceHosts are parts of the host names to which a well-known service's credential belongs, by a word of its variable's name.
var serviceHosts = map[string]string{
	"github": "github", "gh": "github", "openai": "openai", "anthropic": "anthropic", "aws": "amazonaws", "stripe": "stripe", "slack": "slack",
	"npm": "npm", "hf": "huggingface", "gemini": "google", "google": "google", "cf": "cloudflare", "do": "digitalocean", "tg": "telegram",
}

// secret records that the call prints a credential.
func (c *Call) secret(sentence string) {
	c.say(finding.Danger, "%s", sentence)
	c.Files.Secret(finding.Shown, c.At, "credentials")
}

// sends records that the call can send data off this computer.
func (c *Call) sends(where string) {
	c.Files.Report.Sends(c.At, c.name, where, c.Stdin.Piped)
}

// takesSecrets follows the credentials that variables and substitutions have put into the call's arguments or input.
func (c *Call) takesSecrets(program string) {
	for i, arg := range c.args {
		switch {
		case arg.Secret == "", program == "test", program == "[":
		case program == "echo", program == "printf":
			c.Files.Secret(finding.Shown, arg.At, arg.Secret)
		case !c.signsInWith(i):
			c.Files.Secret(finding.Passed, arg.At, arg.Secret)
		}
	}
	if text := c.Stdin.Text; text != nil && text.Secret != "" && !c.Stdin.Heredoc && (program == "cat" || program == "base64") {
		c.Files.Secret(finding.Shown, text.At, text.Secret)
	} else if text != nil && text.Secret != "" {
		c.Files.Secret(finding.Passed, text.At, text.Secret)
	}
}

// signsInWith reports whether the credential in an argument is used as credentials are: in the usual header or flag,
// or with the service that its variable is named after.
func (c *Call) signsInWith(i int) bool {
	arg := c.args[i]
	var hosts []string
	for _, other := range c.args {
		if strings.HasPrefix(other.Text, "http") && strings.Contains(other.Text, "://") {
			hosts = append(hosts, hostOf(other.Text))
		}
	}
	variable, isVariable := strings.CutPrefix(arg.Secret, "$")
	own, foreign := belongsTo(variable, hosts)
	name, _, isHeader := strings.Cut(arg.Text, ":")
	flag, _, _ := strings.Cut(arg.Text, "=")
	switch {
	case !isVariable && privateFile().MatchString(arg.Secret):
		return false
	case isVariable && (own || foreign):
		return own
	case isHeader && mask.SecretName(strings.TrimPrefix(name, "--header=")), userInfo().MatchString(arg.Text):
		return true
	case strings.HasPrefix(flag, "-") && takesPassword(flag), i > 0 && strings.HasPrefix(c.args[i-1].Text, "-") && takesPassword(c.args[i-1].Text):
		return true
	}
	// A credential also counts as signing in if the address is in a variable, or is the address of an API.
	return isVariable && (slices.ContainsFunc(c.args, func(w word.Word) bool { return addressVariable().MatchString(w.Text) }) ||
		slices.ContainsFunc(hosts, func(host string) bool { return strings.HasPrefix(host, "api.") }))
}

var (
	// privateFile matches the credentials that are never sent in order to sign in.
	privateFile     = lazy.Regexp(`id_\w+$|\.(ssh|aws|gnupg)/|shadow|environ`)
	userInfo        = lazy.Regexp(`^[\w+]+://[^/]*[$…][^/]*@`)
	addressVariable = lazy.Regexp(`^(https?://)?\$\w*(?i:url|uri|webhook|host|endpoint|base|dsn|addr)`)
)

// belongsTo reports whether a variable is named after one of the hosts, or else after a well-known service that is none of them.
func belongsTo(variable string, hosts []string) (own, foreign bool) {
	hosts = slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return isLoopback(host) || strings.ContainsAny(host, "$"+word.Gap) })
	for name := range strings.SplitSeq(strings.ToLower(variable), "_") {
		service, wellKnown := serviceHosts[name]
		if !wellKnown && (len(name) < 4 || mask.SecretName(name)) {
			continue
		} else if !wellKnown {
			service = name
		}
		own = own || slices.ContainsFunc(hosts, func(host string) bool { return strings.Contains(host, service) })
		foreign = foreign || wellKnown && len(hosts) > 0
	}
	return own, foreign && !own
}

var (
	// loadsCredentials matches a flag whose value is a file of credentials that the program signs in with, or takes its settings from.
	loadsCredentials = lazy.Regexp(`(?i)^(-[iekK]|--?[\w-]*(env|key|cert|identity|config|credential|netrc|var-?file|vault|secret|token|passw|auth|ssl|tls|pem|` +
		`cookie|store|account|exclude|ignore|out|state|values)[\w-]*)$|^[\w.-]*(?:file|src|path|credentials|config)$`)
	// usesCredentialFiles are the programs that work with a file of credentials, and do not print it.
	usesCredentialFiles = word.NewSet(`ssh-add ssh-keygen ssh-copy-id dotenv dotenvx env-cmd direnv keytool mkcert git-crypt age openssl`)
)

// mention looks for files of credentials among arguments whose meaning is not known.
func (c *Call) mention(args []word.Word) {
	program, _, _ := strings.Cut(c.name, " ")
	for i, arg := range args {
		flag, _, attached := strings.Cut(arg.Text, "=")
		switch {
		case usesCredentialFiles[program] && !printsKey().MatchString(word.Join(args).Text),
			attached && loadsCredentials().MatchString(flag),
			i > 0 && strings.HasPrefix(args[i-1].Text, "-") && loadsCredentials().MatchString(args[i-1].Text):
			c.Files.Use(arg)
		default:
			c.Files.Mention(arg)
		}
	}
}

func (c *Call) mentions() { c.mention(c.args) }

// printsKey matches the arguments with which openssl prints a private key.
var printsKey = lazy.Regexp(`^(rsa|ec|pkey|pkcs8|pkcs12|base64) (-\w+ )*-in \S+( -(text|nodes|noenc|nocerts))*$`)

// concealers match the commands that show nothing of the values in their input: they count them, keep only their
// names or their first few characters, or hand them to something that stores them.
var concealers = lazy.Regexp(`^(?:(?:wc|\w+sum|pbcopy|xclip|xsel|wl-copy|ssh-add|kubeseal|chpasswd)(?: |$)` +
	`|.* --(?:password-stdin|with-token|passphrase-fd|token-stdin)|sudo -k?S|(?:kubectl|oc) .*(?:apply|create|replace) .*-f -` +
	`|.* (?:secrets?|env) (?:set|put|add|create|import)\b|openssl (?:dgst|sha\d+|md5|x509|verify|req|crl)|gpg .*(?:--import|--encrypt|-[ec] )` +
	`|(?:e?grep|rg)(?: .*)? (?:-[a-zA-Z]*[qclL][a-zA-Z]*|--quiet|--count)(?: |$)|(?:e?grep|rg) -\w*o\w* (?:-\w+ )?\^?\[[^ ]*[*+=](?: |$)` +
	`|cut (?:-d ?[=:] -f ?1|-f ?1 -d ?[=:]|-c ?1?-\d)(?: |$)|head -c ?\d(?: |$)|awk -F ?[=:] [^$]*\$1\b[^$]*$` +
	`|sed (?:-\w+ )*s(?:/|\|)[^ ]*[=:](?:\\?\))? ?\.(?:\*|\\?\+)\$?[/|]|jq (?:-\w+ )*[^ ]* ?\|? ?(?:keys|length)(?:\[\])?(?: |$))`)

// credentialPattern matches a search that is likely to find credentials.
var credentialPattern = lazy.Regexp(`(?i)key|secret|token|pass|cred|auth|api|aws|azure|github|openai|anthropic|stripe|slack|database|^db|redis|mongo|ur[li]|dsn|^[^a-z]*$`)

// conceals reports whether the call's output shows no credential that it reads.
func (c *Call) conceals(words []word.Word) bool {
	const most = 16
	if c.Files.Report.SecretCount() == 0 {
		return false
	}
	if program := words[0].Text; c.Stdin.Piped && (program == "grep" || program == "egrep" || program == "rg") {
		o := tables().child(program).parse(words[1:], false)
		if len(o.operands) == 1 && !o.has("-v", "--invert-match", "-A", "-B", "-C") && !credentialPattern().MatchString(o.operands[0].Text) {
			return true
		}
	}
	return concealers().MatchString(word.Join(words[:min(len(words), most)]).Text)
}

// Capture follows commands whose output becomes part of a word, and returns where that output comes from.
func (s *Shared) Capture(report *finding.Report, follow func()) word.Origin {
	mark := report.SecretCount()
	origin := s.Trace(follow)
	origin.Secret = report.Capture(mark)
	return origin
}

// Trace follows commands, and returns whether they download or decode something.
func (s *Shared) Trace(follow func()) word.Origin {
	downloads, decodes := s.downloads, s.decodes
	s.downloads, s.decodes = false, false
	follow()
	origin := word.Origin{Fetched: s.downloads, Decoded: s.decodes}
	s.downloads, s.decodes = s.downloads || downloads, s.decodes || decodes
	return origin
}
