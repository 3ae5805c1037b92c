package program

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/makefile"
	"assent/review/internal/word"
)

// maxParents bounds the search for a package.json above the working directory.
const maxParents = 6

// runsRecipe reads and follows what make or a package manager would run, and reports whether it could.
func (c *Call) runsRecipe() bool {
	names := strings.Fields(c.name)
	args := names[1:]
	for _, arg := range c.args {
		if arg.Kind != word.Literal {
			return false
		}
		args = append(args, arg.Text)
	}
	// The recipe may run in another directory, which the rest of this call does not.
	inner := *c
	switch names[0] {
	case "make", "gmake":
		return inner.runsMake(args)
	case "npm", "pnpm", "yarn", "bun":
		return inner.runsPackageScript(names[0], args)
	}
	return false
}

// takeOption removes an option from args, in any of its spellings, and returns its values in order.
func takeOption(args []string, names ...string) (values, rest []string) {
	for i := 0; i < len(args); i++ {
		name, attached, joined := strings.Cut(args[i], "=")
		switch {
		case slices.Contains(names, name) && joined:
			values = append(values, attached)
		case slices.Contains(names, name) && i+1 < len(args):
			i++
			values = append(values, args[i])
		case len(args[i]) > 2 && slices.Contains(names, args[i][:2]):
			values = append(values, args[i][2:])
		default:
			rest = append(rest, args[i])
		}
	}
	return values, rest
}

// enter changes to each directory in turn.
func (c *Call) enter(dirs ...string) {
	for _, dir := range dirs {
		c.Files, _ = c.Files.Enter(word.Word{Text: dir}, true)
	}
}

// choosesRules reports whether an option of make that is abbreviated, or joined to others, may give it other rules to follow.
func choosesRules(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if !strings.HasPrefix(name, "--") {
		return strings.HasPrefix(name, "-") && strings.ContainsAny(name, "CfE")
	}
	return name != "--" && slices.ContainsFunc([]string{"--directory", "--file", "--makefile", "--eval"}, func(whole string) bool {
		return strings.HasPrefix(whole, name)
	})
}

func (c *Call) runsMake(args []string) bool {
	dirs, args := takeOption(args, "-C", "--directory")
	named, args := takeOption(args, "-f", "--file", "--makefile")
	if len(named) > 1 || slices.ContainsFunc(args, choosesRules) {
		return false
	}
	c.enter(dirs...)
	candidates := []string{"GNUmakefile", "makefile", "Makefile"}
	if len(named) > 0 {
		candidates = named
	}
	for _, name := range candidates {
		content, ok := c.readFile(word.Word{Text: name})
		if content.Missing {
			continue
		}
		recipe, found := makefile.Recipe{}, false
		if ok {
			recipe, found = makefile.Find(content.Text, args)
		}
		if !found {
			return false
		}
		title := "make " + strings.Join(recipe.Goals, " ")
		c.say(finding.Changes, "Runs the recipe for %s from %s.", strings.Join(recipe.Goals, " and "), content.Name)
		c.follows(title, recipe.Text, func() { c.runsLines(recipe.Commands) })
		return true
	}
	return false
}

// runsLines follows commands that each get a shell of their own.
func (c *Call) runsLines(commands []string) {
	for _, command := range commands {
		c.Shell.Nested(c, "bash", word.Word{Text: command, At: c.At}, nil)
	}
}

// packageVerbs run the script of the same name under every package manager.
var packageVerbs = word.NewSet(`test start stop restart`)

// managersOwnVerbs do the package manager's own work, also if a script has the same name.
var managersOwnVerbs = word.NewSet(`install i add remove update upgrade link exec dlx create init pack version`)

func (c *Call) runsPackageScript(manager string, args []string) bool {
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		args = args[:dashes]
	}
	dirs, args := takeOption(args, "--prefix", "-C", "--dir", "--cwd")
	// In a workspace the script is another package's.
	workspaces, _ := takeOption(args, "-w", "--workspace", "--workspaces", "--filter", "-F")
	everywhere := slices.ContainsFunc(args, func(arg string) bool { return arg == "--workspaces" || arg == "--recursive" || arg == "-r" })
	if len(workspaces) > 0 || everywhere || len(dirs) > 1 {
		return false
	}
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case len(args) > 1 && (args[0] == "run" || args[0] == "run-script"):
		args = args[1:]
	case len(args) == 0, !packageVerbs[args[0]] && manager == "npm", managersOwnVerbs[args[0]],
		manager == "bun" && (args[0] == "test" || args[0] == "build"):
		return false
	}
	c.enter(dirs...)
	scripts := c.packageScripts()
	if scripts[args[0]] == "" {
		return false
	}
	var shown, commands []string
	for _, name := range []string{"pre" + args[0], args[0], "post" + args[0]} {
		if command := scripts[name]; command != "" {
			shown, commands = append(shown, "# "+name+"\n"+command), append(commands, command)
		}
	}
	c.say(finding.Changes, "Runs the script %s from package.json.", list([]word.Word{{Text: args[0]}}))
	c.follows(manager+" run "+args[0], strings.Join(shown, "\n"), func() { c.runsLines(commands) })
	return true
}

// packageScripts returns the scripts of the nearest package.json, and enters its directory as the package manager does.
func (c *Call) packageScripts() map[string]string {
	for dir := "."; strings.Count(dir, "..") <= maxParents; dir = path.Join(dir, "..") {
		content, _ := c.readFile(word.Word{Text: path.Join(dir, "package.json")})
		if !content.Missing {
			var manifest struct{ Scripts map[string]string }
			_ = json.Unmarshal([]byte(content.Text), &manifest) // A file that cannot be read has no scripts to show.
			c.enter(dir)
			return manifest.Scripts
		}
	}
	return nil
}
