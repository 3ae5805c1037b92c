package mask

import (
	"slices"
	"strings"

	"assent/review/internal/lazy"
)

// Bounds on a word that is taken for a credential by its look alone.
const (
	minRandom = 20
	maxRandom = 256
)

var (
	// decodes matches a text in which a random-looking word may be code.
	decodes = lazy.Regexp(`(?i)base(32|64)|b64|atob\(|xxd|(pwsh|powershell).* -e`)
	// changes matches a command that removes something. A random word in it may be the name of that thing.
	changes = lazy.Regexp(`(?i)(^|[^a-z0-9])(x?delete|del|rm|remove|destroy|drop|purge|terminate|revoke|cancel|kill|forget|wipe|trash|refunds?)([^a-z0-9]|$)`)
	// identifier matches hashes, public keys and the ids that services hand out: a UUID, a ULID, or a type and an underscore as in cus_….
	identifier = lazy.Regexp(`^(?:[0-9a-fA-F-]+|0x[0-9a-fA-F]+|01[0-9A-Z]{24}|(?:sha\d+-|AAAA|Qm|bafy).*|` +
		`(?:cus|ch|pi|pm|sub|in|evt|acct|price|prod|req|msg|run|asst|thread|call|toolu|resp|org|proj|prj|dpl|team|user|file|batch|chatcmpl)[_-].*)$`)
	// labelledID matches the end of the text before a value that is said to be an id, a hash or a place.
	labelledID = lazy.Regexp(`(?:(?i:(?:^|[^a-z])(?:ids?|uuid|sha\d*|md5|hash|digest|checksum|integrity|fingerprint|commit|ref|revision|version|name|` +
		`file|folder|dir|path|bucket|table|branch|tag|image|host|pod|cursor|etag|public.?key|pubkey))|[a-z]Ids?)["']?[ =:]+["']?$`)
	// classRuns splits a name in camel case or snake case into its words and numbers.
	classRuns = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)
)

// byLook returns the long random words of a text that are not hashes, ids, paths or encoded code.
func byLook(text string) (found []candidate) {
	s := scanner{text: text}
	for start := 0; start < len(text); start++ {
		end := s.skip(start, func(c byte) bool { return nameByte(c) || c == '+' || c == '/' })
		word := strings.TrimRight(text[start:end], ".")
		if len(word) >= minRandom && len(word) <= maxRandom && looksRandom(word) && s.standsAsValue(start, start+len(word)) {
			padding := s.run(start+len(word), func(c byte) bool { return c == '=' })
			found = append(found, candidate{start: start, end: start + len(word) + len(padding), byLook: true})
		}
		start = end
	}
	if len(found) > 0 && decodes().MatchString(text) {
		return nil
	}
	return found
}

// standsAsValue reports whether the word at this place is no name of a variable, a host or a function, and not what its command removes.
func (s *scanner) standsAsValue(start, end int) bool {
	before, after := s.text[max(0, start-maxQuoted):start], s.text[end:min(len(s.text), end+maxQuoted)]
	before = before[strings.LastIndexAny(before, "\n;|")+1:]
	after = after[:strings.IndexAny(after+"\n", "\n;|")]
	return !strings.HasSuffix(before, "$") && !strings.HasSuffix(before, "@") && !strings.HasPrefix(after, "(") &&
		!labelledID().MatchString(before[max(0, len(before)-maxName):]) && !changes().MatchString(before+" "+after)
}

// looksRandom reports whether word mixes letters and digits as a generated key does, and as names do not.
func looksRandom(word string) bool {
	// Base64 has a slash in every 64 characters, and a path has more.
	isPath := strings.Contains(word, "/") && (len(word) < 32 || strings.ContainsAny(word, "_-") || strings.Count(word, "/")*12 > len(word) || word[0] == '/')
	if isPath || word[0] == '-' || strings.Contains(word, ".") || identifier().MatchString(word) {
		return false
	}
	// If the word is all in one letter case, only its last part counts, because names such as api-7d9f8c6b5-x2k4p have short random parts too.
	if word == strings.ToLower(word) || word == strings.ToUpper(word) {
		word = word[strings.LastIndexAny(word, "-_/")+1:]
		if len(word) < minRandom || identifier().MatchString(word) {
			return false
		}
	}
	runs := classRuns().FindAllString(word, -1)
	readable := 0
	for _, run := range runs {
		if pronounceable(run) {
			readable += len(run)
		}
	}
	mixed := slices.ContainsFunc(runs, func(run string) bool { return run[0] <= '9' }) || len(runs)*3 >= len(word)
	return mixed && len(runs)*5 >= len(word) && readable*2 < len(word)
}

// pronounceable reports whether a run could be a word or a date.
func pronounceable(run string) bool {
	vowels := 0
	for _, c := range strings.ToLower(run) {
		if strings.ContainsRune("aeiouy", c) {
			vowels++
		}
	}
	return len(run) >= 4 && (vowels*4 >= len(run) || run[0] <= '9')
}
