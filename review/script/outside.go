package script

import (
	"slices"
	"strconv"
	"strings"
)

// environment reads the variables that key may name.
func environment(a *analysis, key value) value {
	return a.each(key, func(x atom) value {
		name, _ := value{x}.exact()
		a.effect(Effect{Kind: Env, Target: name})
		if name == "HOME" {
			return pattern(homeDir)
		}
		return dataValue
	})
}

func wholeEnvironment(a *analysis) { a.effect(Effect{Kind: Env}) }

func readsArguments(a *analysis) { a.effect(Effect{Kind: Argv}) }

// programArgument reads the argument that key numbers.
func programArgument(a *analysis, key value) value {
	readsArguments(a)
	return a.each(key, func(x atom) value {
		if n, err := strconv.Atoi(x.text); x.sort == number && err == nil && n > 0 {
			return pattern(argumentPattern(n))
		}
		return dataValue
	})
}

func readsInput(v value) func(*analysis) value {
	return func(a *analysis) value {
		a.effect(Effect{Kind: Stdin})
		return v
	}
}

// runLines records each shell command line that v may be.
func (a *analysis) runLines(v value) {
	if len(v) == 0 {
		v = dataValue
	}
	for i := range v {
		line, _ := v[i : i+1].exact()
		a.effect(Effect{Kind: Run, Target: line})
	}
}

// commandLine quotes a program and its arguments for a shell.
func (a *analysis) commandLine(argv ...value) value {
	line := pattern("")
	for i, word := range argv {
		if i > 0 {
			line = a.concat(line, pattern(" "))
		}
		if slices.ContainsFunc(word, func(x atom) bool { return x.sort == none }) {
			word = a.union(word, dataValue)
		}
		line = a.concat(line, a.rewrite(word, func(s string) value {
			const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"
			if s == "" || strings.Trim(s, plain) != "" {
				s = "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
			}
			return pattern(s)
		}))
	}
	return line
}

// listedWords returns the elements of a list that is known word for word.
func listedWords(x atom) []value {
	if x.sort != boxed || !x.box.ordered() {
		return []value{dataValue}
	}
	argv := make([]value, len(x.box.slots))
	for i, slot := range x.box.slots {
		argv[i] = slot.value
	}
	return argv
}

// request is for functions that fetch the URL in their first argument.
func request(c *call) value {
	address := c.peek(0, "url", dataValue)
	url, _ := address.exact()
	c.effect(Effect{Kind: Network, Target: url})
	web := address.all(func(x atom) bool {
		return x.sort == text && (strings.HasPrefix(x.text, "http://") || strings.HasPrefix(x.text, "https://"))
	})
	if !web {
		return c.refuse("opens an address that may not be a web page")
	}
	return dataValue
}

// connects is for any other use of the network.
func connects(c *call) value {
	url, _ := c.peek(0, "url", nil).exact()
	c.effect(Effect{Kind: Network, Target: url})
	return c.refuse("talks to another machine (" + c.name + ")")
}
