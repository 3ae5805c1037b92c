// Package makefile finds the recipes behind the goals of a make command, without running make, which would run
// whatever the file says. It knows explicit rules and plain variables, and no includes, patterns or conditions.
package makefile

import (
	"slices"
	"strings"

	"assent/review/internal/lazy"
)

// These bound the work for one Makefile.
const (
	maxRules      = 64
	maxExpansions = 8
	maxReferences = 10_000
	maxCommand    = 16 << 10
)

// unknown replaces a value that only make can work out. The shell's analysis reads it as an unknown variable.
const unknown = "${MAKE_VALUE}"

// Recipe is what make would run.
type Recipe struct {
	Goals []string
	// Text is the rules as the file spells them, prerequisites first, after the variables that they use.
	Text string
	// Commands are the rules' lines as a shell gets them.
	Commands []string
}

type rule struct {
	head          string
	prerequisites []string
	lines         []string
}

type file struct {
	rules       map[string][]*rule
	defaultGoal string
	// values has each variable's value. One that is set more than once is unknown.
	values map[string]string
	// definitions has the lines that set each variable, and used those that a recipe needs.
	definitions map[string][]string
	used        []string
	expansions  int
}

var (
	assignment = lazy.Regexp(`(?s)^(?:(?:export|override)\s+)*([\w.-]+)\s*(\+|\?|!|:{0,3})=\s*(.*)$`)
	reference  = lazy.Regexp(`\$\$|\$[({]([\w.-]+)[)}]|\$\(shell |\$[({][^()$]*(?:\$\([^()]*\)[^()$]*)*[)}]|\$[^({]`)
)

// Find returns the recipe for make's arguments: goals, options and NAME=value. It reports false unless each goal has a rule.
func Find(text string, args []string) (Recipe, bool) {
	f, recipe := parse(text), Recipe{}
	for _, arg := range args {
		if name, value, assigns := strings.Cut(arg, "="); assigns {
			f.values[name], f.definitions[name] = value, nil
		} else if !strings.HasPrefix(arg, "-") && strings.Trim(arg, "0123456789") != "" {
			recipe.Goals = append(recipe.Goals, arg)
		}
	}
	if len(recipe.Goals) == 0 {
		recipe.Goals = []string{f.defaultGoal}
	}
	var shown, visited []string
	var visit func(target string)
	visit = func(target string) {
		if len(f.rules[target]) == 0 || slices.Contains(visited, target) || len(visited) >= maxRules {
			return
		}
		visited = append(visited, target)
		for _, r := range f.rules[target] {
			for prerequisite := range strings.FieldsSeq(f.expand(strings.Join(r.prerequisites, " "), target, 0)) {
				visit(prerequisite)
			}
			shown = append(shown, strings.Join(append([]string{r.head}, r.lines...), "\n"))
			for _, line := range r.lines {
				recipe.Commands = append(recipe.Commands, strings.TrimLeft(f.expand(line, target, 0), "\t @-+"))
			}
		}
	}
	for _, goal := range recipe.Goals {
		if len(f.rules[goal]) == 0 {
			return Recipe{}, false
		}
		visit(goal)
	}
	recipe.Text = strings.Join(append(f.used, shown...), "\n")
	return recipe, true
}

func parse(text string) *file {
	f := &file{rules: map[string][]*rule{}, values: map[string]string{"MAKE": "make", "RM": "rm -f"}, definitions: map[string][]string{}}
	var current *rule
	var pending strings.Builder
	for physical := range strings.Lines(text + "\n") {
		physical = strings.TrimRight(physical, "\r\n")
		pending.WriteString(physical)
		if strings.HasSuffix(physical, `\`) {
			pending.WriteString("\n")
			continue
		}
		line := pending.String()
		pending.Reset()
		if strings.HasPrefix(line, "\t") && current != nil {
			current.lines = append(current.lines, line)
		} else if statement, _, _ := strings.Cut(strings.ReplaceAll(line, "\\\n", " "), "#"); strings.TrimSpace(statement) != "" {
			current = f.read(strings.TrimSpace(statement), current)
		}
	}
	return f
}

// read takes a line that is no command, and returns the rule that the next commands belong to.
func (f *file) read(statement string, current *rule) *rule {
	if match := assignment().FindStringSubmatch(statement); match != nil {
		name, operator, value := match[1], match[2], match[3]
		if name == ".DEFAULT_GOAL" {
			f.defaultGoal = value
		}
		if len(f.definitions[name]) > 0 || operator == "!" || operator == "+" {
			value = "$(?)"
		}
		f.values[name], f.definitions[name] = value, append(f.definitions[name], statement)
		return nil
	}
	targets, rest, isRule := strings.Cut(statement, ":")
	if !isRule {
		return current // A condition does not end a recipe, and the commands of each branch are shown.
	}
	prerequisites, command, _ := strings.Cut(strings.TrimPrefix(rest, ":"), ";")
	r := &rule{head: targets + ":" + prerequisites, prerequisites: strings.Fields(prerequisites)}
	if command != "" {
		r.lines = []string{"\t" + strings.TrimSpace(command)}
	}
	for target := range strings.FieldsSeq(targets) {
		f.rules[target] = append(f.rules[target], r)
		if f.defaultGoal == "" && !strings.HasPrefix(target, ".") && !strings.Contains(target, "%") {
			f.defaultGoal = target
		}
	}
	return r
}

// expand replaces make's references in text by what a shell would get.
func (f *file) expand(text, target string, depth int) string {
	size := len(text)
	return reference().ReplaceAllStringFunc(text, func(found string) string {
		name := strings.Trim(found, "$(){}")
		value, isSet := f.values[name]
		switch {
		case found == "$$":
			return "$"
		case found == "$@":
			return target
		case found == "$(shell ":
			return "$("
		case name == "CURDIR" || name == "PWD":
			return "${PWD}"
		case !isSet && name == "HOME":
			return "${HOME}"
		case !isSet || depth >= maxExpansions || size > maxCommand || f.spend():
			return unknown
		}
		for _, definition := range f.definitions[name] {
			if !slices.Contains(f.used, definition) {
				f.used = append(f.used, definition)
			}
		}
		value = f.expand(value, target, depth+1)
		size += len(value)
		return value
	})
}

// spend counts one expansion, and reports whether there have been too many.
func (f *file) spend() bool {
	f.expansions++
	return f.expansions > maxReferences
}
