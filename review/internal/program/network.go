package program

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/mask"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	curlData = strings.Fields(`-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form --form-string`)
	// statusWords make up the paths that by custom only report. Any other could start something, or return a credential.
	statusWords = word.NewSet(`api v1 v2 health healthz healthcheck ready readyz live livez status ping version metrics stats index html json
		docs openapi models tags cluster actuator`)
)

func hostOf(address string) string {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	_, authority, _ := strings.Cut(address, "//")
	authority = authority[:strings.IndexAny(authority+"/", "/?#")]
	authority = authority[strings.LastIndex(authority, "@")+1:]
	if inside, _, ok := strings.Cut(strings.TrimPrefix(authority, "["), "]"); ok {
		return files.Shown(inside)
	}
	host, _, _ := strings.Cut(authority, ":")
	return files.Shown(strings.ToLower(host))
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// isMetadata reports whether host is where a cloud hands out a machine's credentials.
func isMetadata(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.HasPrefix(host, "metadata") || host == "instance-data" || host == "100.100.100.200" || host == "fd00:ec2::254" ||
		err == nil && address.Unmap().IsLinkLocalUnicast()
}

// plainAddress reports whether an address on this computer only asks how a service is doing.
func plainAddress(address string) bool {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" ||
		strings.ContainsAny(address, `{}\%`) || !isLoopback(u.Hostname()) {
		return false
	}
	parts := strings.FieldsFunc(u.Path, func(r rune) bool { return strings.ContainsRune("/._-", r) })
	return !slices.ContainsFunc(parts, func(part string) bool { return !statusWords[part] })
}

// fetch judges a request to each address. With sends it carries data from this computer.
func (c *Call) fetch(addresses []word.Word, sends bool) {
	c.downloads = true
	if len(addresses) == 0 {
		c.unknown("Runs %s with no address.", c.name)
	}
	if len(addresses) == 0 && sends {
		c.sends("the network")
	}
	for _, address := range addresses {
		host := hostOf(address.Text)
		switch {
		case strings.HasPrefix(strings.ToLower(address.Text), "file:"):
			c.Files.Mention(address)
			c.unknown("Reads a file through %s.", c.name)
			continue
		case isMetadata(host):
			c.secret("Asks the cloud's metadata service, which hands out credentials.")
		case sends:
			c.say(finding.ChangesRemotely, "Sends data to %s.", host)
		case !isLoopback(host):
			c.say(finding.Changes, "Fetches from %s.", host)
		case address.Kind != word.Literal || !plainAddress(address.Text):
			c.unknown("Sends a request to %s that could start something.", host)
		default:
			c.say(finding.ReadOnly, "Fetches a page from %s.", host)
		}
		if (sends || c.Stdin.Piped || address.Kind == word.Computed) && !isLoopback(host) {
			c.sends(host)
		}
	}
}

var plainHeader = lazy.Regexp(`(?i)^(accept[\w-]*|content-type|user-agent|cache-control): *[\w ./*+;=,-]{0,60}$`)

func curl(c *Call, o options) {
	sends := o.has(curlData...) || o.has("-T", "--upload-file")
	for _, data := range o.values(append([]string{"-H", "--header"}, curlData...)...) {
		if before, file, ok := strings.Cut(strings.Replace(data.Text, "=<", "=@", 1), "@"); ok && (before == "" || strings.HasSuffix(before, "=")) {
			file, _, _ = strings.Cut(file, ";")
			sends = true
			c.Files.Read(data.With(c.Files.Tilde(file)))
		}
	}
	for _, header := range o.values("-H", "--header") {
		if !plainHeader().MatchString(header.Text) {
			c.unknown("Sends a header of its own.")
		}
		// A token in its usual header needs a person's approval. A token in any other header counts as a leak.
		sends = sends || header.Kind == word.Computed && !mask.SecretName(strings.TrimSpace(strings.Split(header.Text, ":")[0]))
	}
	for _, value := range o.values("-A", "--user-agent", "-e", "--referer", "-X", "--request") {
		sends = sends || value.Kind == word.Computed
	}
	for _, method := range o.values("-X", "--request") {
		if !method.Is("GET") && !method.Is("HEAD") {
			c.say(finding.ChangesRemotely, "Sends a %s request.", list([]word.Word{method}))
		}
	}
	for _, format := range o.values("-w", "--write-out") {
		if strings.HasPrefix(format.Text, "@") || strings.Contains(format.Text, "%output") {
			c.unknown("Has curl read or write a file through its format.")
		}
	}
	addresses := slices.Concat(o.operands, o.values("--url"))
	c.fetch(addresses, sends)
	methods := o.values("-X", "--request")
	if o.has("-I", "--head") && methods == nil {
		methods = []word.Word{{Text: "HEAD"}}
	}
	c.requests(methods, addresses, append(o.values(curlData...), methodOverrides(o)...))
	for _, file := range o.values("-o", "--output") {
		c.Downloads(file)
	}
	if o.has("-O", "--remote-name") {
		c.downloadsByName(addresses)
	}
}

// methodOverrides returns the headers that name another method, as fields of a form.
func methodOverrides(o options) (fields []word.Word) {
	for _, header := range o.values("-H", "--header") {
		if name, method, _ := strings.Cut(header.Text, ":"); strings.Contains(strings.ToLower(name), "method") {
			fields = append(fields, header.With("method="+strings.TrimSpace(method)))
		}
	}
	return fields
}

func wget(c *Call, o options) {
	if !o.has("-O", "--output-document", "--spider") {
		c.say(finding.Changes, "Downloads a file into this directory.")
		c.downloadsByName(o.operands)
	}
	for _, file := range o.values("-O", "--output-document") {
		c.Downloads(file)
	}
	c.requests(o.values("--method"), o.operands, o.values("--post-data", "--body-data"))
	c.fetch(o.operands, o.has("--post-data", "--post-file", "--body-data", "--body-file"))
}

// api is for a command such as gh api, which only reads until it is given a method or a field.
func api(c *Call, o options) {
	methods := o.values("-X", "--method")
	switch {
	case slices.ContainsFunc(methods, func(w word.Word) bool { return strings.EqualFold(w.Text, "DELETE") }):
		c.danger(wire.DangerData, "Asks a server to delete %s.", list(o.operands))
	case o.has("-f", "-F", "--field", "--raw-field", "--input") || slices.ContainsFunc(methods, func(w word.Word) bool { return !w.Is("GET") }):
		c.say(finding.ChangesRemotely, "Sends data with %s.", c.name)
		c.requests(methods, []word.Word{{Text: "github/" + word.Join(o.operands).Text}}, o.values("-f", "-F", "--field", "--raw-field"))
		c.mentions()
		c.sends("the network")
	case len(o.operands) != 1 || strings.Contains(o.operands[0].Text, "://") || huntsSecrets().MatchString(o.operands[0].Text) || strings.Contains(o.operands[0].Text, "variables"):
		group(c, o)
	default:
		query(c, o)
	}
}
