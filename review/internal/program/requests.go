package program

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

// request is an HTTP request, as far as a command shows it.
type request struct {
	// method is in upper case.
	method  string
	address word.Word
	bodies  []word.Word
}

var (
	// storePorts are those of databases, queues and the like. On any other port of this computer, an app is being developed.
	storePorts = lazy.Regexp(`:(9200|9090|9093|5984|8500|8200|237[59]|6333|808[36]|8123|8983|15672|7700|7474|8529|4646|11434|19530|8108)\b`)
	// destructiveBody matches a request's body that asks for a deletion, in GraphQL, JSON, XML or a form.
	destructiveBody = lazy.Regexp(`(?i)mutation\b[^{]{0,200}\{\s*(?:\w+\s*:\s*)?\w{0,40}(?:delete|destroy|purge|remove|drop|wipe)|<delete>|\{\s*"delete"\s*:|` +
		`(?:^|[&"])(?:_?method|action|op|operation|command|cmd|do|task|mode)"?\s*[:=]\s*"?(?:delete|destroy|purge|drop|wipe|truncate|terminate|flush)`)
	secretAddress = lazy.Regexp(`/v1/(secret|kv)/(data/)?\w|/v1/\w+/creds/|vault\.azure\.net/secrets/\w|/versions/\w+:access`)
	// manuals matches an address that is about deleting, and deletes nothing.
	manuals = lazy.Regexp(`(?i)docs?\b|wiki|reference|manual|blog|help|questions|search|github|registry|pypi|learn\.|developer|\.(html?|md|txt|json|py|js|sh)$`)
)

// judgeRequest reports a request whose method, path or body asks for a loss.
func (c *Call) judgeRequest(r request) {
	host := hostOf(r.address.Text)
	isLocalApp := (isLoopback(host) || host == "") && !storePorts().MatchString(r.address.Text) &&
		!slices.ContainsFunc(c.args, func(w word.Word) bool { return strings.HasPrefix(w.Text, "--unix-socket") })
	address, query, _ := strings.Cut(r.address.Text, "?")
	query, _ = url.QueryUnescape(strings.ReplaceAll(query, "%;", ""))
	reads := r.method == "GET" || r.method == "HEAD" || r.method == "OPTIONS"
	sentence := ""
	switch verb := pathVerb(address, reads); {
	case destroying[strings.ToLower(r.method)]:
		sentence = "Asks " + cmp.Or(host, "a server") + " to delete " + files.Shown(pathOf(address)) + "."
	case verb != "" && (!reads || r.method == "GET" && !manuals().MatchString(address)):
		sentence = "Sends " + cmp.Or(host, "a server") + " a request with the word “" + verb + "” in its path, which suggests a loss."
	case destructiveBody().MatchString(query), slices.ContainsFunc(r.bodies, func(w word.Word) bool { return destructiveBody().MatchString(w.Text) }):
		sentence = "Sends " + cmp.Or(host, "a server") + " a request that asks for a deletion."
	}
	if sentence != "" && isLocalApp {
		c.say(finding.Danger, "%s", sentence)
	} else if sentence != "" {
		c.danger(wire.DangerData, "%s", sentence)
	}
	if r.method == "GET" && secretAddress().MatchString(r.address.Text) {
		c.secret("Asks a store of credentials for one.")
	}
	if reads && manuals().MatchString(address) {
		return
	}
	for _, text := range append(r.bodies, r.address.With(query)) {
		if found := carriedStatement().FindStringSubmatch(text.Text); found != nil && startsStatement().MatchString(found[1]) {
			c.warnStatements(text.With(found[1]))
		}
	}
}

// carriedStatement matches a body that is a statement, or that has one in a field.
var carriedStatement = lazy.Regexp(`(?is)(?:^|\b(?:q|query|sql|statement|stmt|ksql)"?\s*[:=]\s*"?)((?:drop|truncate|delete|update|alter)\s[^"&]*)`)

// pathOf returns the path of an address.
func pathOf(address string) string {
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		rest = address
	}
	_, path, _ := strings.Cut(rest, "/")
	return "/" + path
}

// pathVerb returns a destructive verb at the end of an address. In a request that should only read, it must stand alone.
func pathVerb(address string, reads bool) string {
	segments := strings.Split(strings.Trim(pathOf(address), "/"), "/")
	last := strings.ToLower(segments[len(segments)-1])
	if reading[last] || scrapNouns[last] {
		return ""
	}
	for _, segment := range segments[max(len(segments)-2, 0):] {
		var p phrase
		p.add(segment)
		for i, w := range p.words {
			alone := i == 0 && (len(p.words) == 1 || len(p.words) == 2 && lastingNouns[singular(p.words[1])])
			around := phrase{words: append(slices.Clone(p.words), segments...)}
			lasting := removing[w] && (around.has(lastingNouns) || slices.Contains(segments, "admin")) && !around.has(secretNouns) && !around.has(scrapNouns)
			if destroying[w] && (alone || !reads) || !reads && (lasting || w == "shutdown" || w == "archive" && i > 0) {
				return w
			}
		}
	}
	return ""
}

// requests judges one request to each address. Without a method it is a POST if it has a body.
func (c *Call) requests(methods, addresses, bodies []word.Word) {
	method := "GET"
	if input, seen := c.Stdin.Seen(); seen {
		bodies = append(bodies, input)
	}
	if len(methods) > 0 {
		method = strings.ToUpper(methods[len(methods)-1].Text)
	} else if len(bodies) > 0 {
		method = "POST"
	}
	for _, address := range addresses {
		c.judgeRequest(request{method, address, bodies})
	}
	if method != "GET" {
		c.judgeSettings(bodies)
	}
}

var httpMethods = word.NewSet(`GET HEAD POST PUT PATCH DELETE OPTIONS`)

// httpie is for a client that takes a method, an address and fields as its operands.
func httpie(c *Call, o options) {
	var methods []word.Word
	operands := o.operands
	if at := slices.IndexFunc(operands, func(w word.Word) bool { return httpMethods[strings.ToUpper(w.Text)] }); at >= 0 {
		methods, operands = operands[at:at+1], operands[at+1:]
	}
	addresses, fields := operands[:min(1, len(operands))], operands[min(1, len(operands)):]
	c.say(finding.ChangesRemotely, "Exchanges data with %s.", cmp.Or(hostOf(word.Join(addresses).Text), "this computer"))
	c.mentions()
	c.downloads = true
	c.sends("the network")
	c.requests(methods, addresses, fields)
}
