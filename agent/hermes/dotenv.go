package hermes

import (
	"os"
	"regexp"
	"strings"
)

// These follow python-dotenv, which Hermes reads .env with. Go's libraries for the format differ:
// they fail on lines that python-dotenv skips, and they expand references that it leaves alone.
var (
	dotenvLine = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?'?([^=#\s']+)'?[ \t]*=[ \t]*` +
		`(?:'((?:\\'|[^'])*)'[ \t]*(?:#.*)?|"((?:\\"|[^"])*)"[ \t]*(?:#.*)?|([^'"\s].*|))$`)
	dotenvComment   = regexp.MustCompile(`\s+#.*`)
	dotenvReference = regexp.MustCompile(`\$\{([^}:]*)(?::-([^}]*))?\}`)
	singleQuoted    = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
	doubleQuoted    = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t")
)

// variables are those that Hermes's .env files set. They take precedence over the environment.
type variables map[string]variable

type variable struct{ value, file string }

func (v variables) lookup(name string) (string, bool) {
	if found, ok := v[name]; ok {
		return found.value, true
	}
	return os.LookupEnv(name)
}

// load adds the variables of a file, replacing earlier values. A file that cannot be read adds none.
func (v variables) load(path string) {
	text, _ := readFile(path)
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	for _, match := range dotenvLine.FindAllStringSubmatch(text, -1) {
		// At most one of the three forms of value has matched.
		value := singleQuoted.Replace(match[2]) + doubleQuoted.Replace(match[3]) + strings.TrimSpace(dotenvComment.ReplaceAllString(match[4], ""))
		v[match[1]] = variable{file: path, value: dotenvReference.ReplaceAllStringFunc(value, v.resolve)}
	}
}

// resolve returns the value of ${NAME} or ${NAME:-DEFAULT}.
func (v variables) resolve(reference string) string {
	parts := dotenvReference.FindStringSubmatch(reference)
	value, ok := v.lookup(parts[1])
	if !ok {
		value = parts[2]
	}
	// A chain of variables that each repeat the previous variable twice would otherwise fill the memory.
	const maxValue = 4 << 10
	return value[:min(len(value), maxValue)]
}
