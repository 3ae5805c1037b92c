package script

import (
	"path"
	"strings"
)

// opens is for functions that open a file in a mode. Position -1 is the receiver.
func opens(position int, keyword string, result value) handler {
	return func(c *call) value {
		file := c.self
		if position >= 0 {
			file = c.peek(position, keyword, dataValue)
		}
		modes := c.peek(position+1, "mode", pattern("r"))
		onlyHas := func(letters string) bool {
			return modes.all(func(x atom) bool { return x.sort == text && strings.Trim(x.text, letters) == "" })
		}
		if !onlyHas("waxbt") || onlyHas("bt") {
			c.readFile(file)
		}
		if !onlyHas("rbtU") {
			c.touch(writes, file)
		}
		return result
	}
}

// readFile reads a path. A file that is open already was reported then.
func (c *call) readFile(file value) {
	if !file.names("a file()") {
		c.touch(reads, file)
	}
}

func parses(keyword string, result value) handler {
	return func(c *call) value {
		c.readFile(c.peek(0, keyword, dataValue))
		return result
	}
}

// compiles is compile and ast.parse. A syntax error quotes its line from the
// file of the given name, wherever the source came from.
func compiles(result value) handler {
	return func(c *call) value {
		file := c.peek(1, "filename", pattern("<unknown>"))
		if name, _ := file.exact(); !strings.HasPrefix(name, "<") {
			c.touch(reads, file)
		}
		return result
	}
}

func onSelf(effects ...Effect) handler {
	return func(c *call) value {
		for _, e := range effects {
			c.touch(e, c.self)
		}
		return dataValue
	}
}

// movesSelf is Path.rename and Path.replace. Those take exactly one argument,
// unlike the methods of strings, dates and frames that share their names.
func movesSelf(c *call) value {
	target := c.peek(0, "target", nil)
	if c.positionals() > 1 || c.find(0, "target") == nil && !c.spread || target.all(func(x atom) bool { return x.is(mapping) }) {
		return dataValue
	}
	c.touch(writes, target)
	return onSelf(reads, deletesTree)(c)
}

func (a *analysis) joinAll(parts ...value) value {
	result := pattern("")
	for i, part := range parts {
		if i == 0 {
			result = a.rewrite(part, pattern)
		} else {
			result = a.combine(result, part, join)
		}
	}
	return result
}

func (a *analysis) pathOf(parts ...value) value { return a.rewrite(a.joinAll(parts...), tidy) }

// parts returns the positional arguments, which make up a path.
func (c *call) parts() []value {
	var parts []value
	for i := range c.positionals() {
		parts = append(parts, c.peek(i, "", nil))
	}
	if !c.fits(len(parts), "") {
		parts = append(parts, dataValue)
	}
	return parts
}

func rewrites(f func(string) value) handler {
	return func(c *call) value { return c.rewrite(c.peek(0, "", dataValue), f) }
}

func rewritesSelf(f func(string) value) handler {
	return func(c *call) value { return c.rewrite(c.self, f) }
}

func parentOf(p string) value {
	if lastName(p).only(data) || strings.HasSuffix(path.Dir(p), anyDepth) {
		return dataValue
	}
	return tidy(p[:strings.LastIndexByte(p, '/')+1])
}

func directoryOf(p string) value {
	slash := strings.LastIndexByte(p, '/')
	if slash < 1 || p[slash-1] == '/' || hasMark(p) {
		return dataValue
	}
	return pattern(p[:slash])
}

func absolute(p string) value {
	if strings.Contains(p, "..") {
		return dataValue
	}
	if v := join(workDir, p); v.only(text) {
		return tidy(v[0].text)
	}
	return dataValue
}

// matches lists what the patterns cover, and returns it as a list.
func (c *call) matches(patterns value) value {
	c.touch(lists, patterns)
	return c.listOf(c.site(""), patterns)
}

// globsSelf is Path.glob, with a prefix that makes it rglob.
func globsSelf(prefix string) handler {
	return func(c *call) value {
		glob := c.rewrite(c.peek(0, "pattern", dataValue), func(s string) value { return globbed(prefix + s) })
		return c.matches(c.pathOf(c.self, glob))
	}
}

func globs(c *call) value {
	return c.matches(c.rewrite(c.peek(0, "pathname", dataValue), globbed))
}

func listsDirectory(c *call) value {
	c.touch(lists, c.peek(0, "path", pattern(".")))
	return c.listOf(c.site(""), pattern(anyName))
}

// walks is os.walk. It descends into whatever the program leaves in the list
// of directories, so a name added there shows up in later roots.
func walks(c *call) value {
	top := c.peek(0, "top", dataValue)
	c.touch(Effect{Kind: List, Recursive: true}, top)
	directories := c.listOf(c.site("directories"), pattern(anyName))
	root := c.joinAll(top, pattern(anyDepth))
	if !directories[0].box.items.value.all(func(x atom) bool { return x.text == anyName }) {
		root = dataValue
	}
	return c.tuplesOf(root, directories, c.listOf(c.site("files"), pattern(anyName)))
}

// copiesInto is for shutil's functions, whose destination may be a directory.
func copiesInto(effects ...Effect) handler {
	return func(c *call) value {
		c.touch(writes, c.joinAll(c.peek(1, "dst", dataValue), c.rewrite(c.peek(0, "src", dataValue), lastName)))
		return transfers(effects...)(c)
	}
}

func opensDatabase(result value) handler {
	return func(c *call) value {
		name := c.peek(0, "database", dataValue)
		if only, _ := name.exact(); only == ":memory:" {
			return result
		}
		c.touch(reads, c.rewrite(name, func(s string) value {
			uri, isURI := strings.CutPrefix(s, "file:")
			if !isURI {
				return pattern(s)
			}
			file, query, _ := strings.Cut(uri, "?")
			if strings.ContainsAny(file, "%#") || strings.HasPrefix(file, "//") || !among(query, "mode=ro mode=ro&immutable=1 immutable=1") {
				return dataValue
			}
			return pattern(file)
		}))
		return result
	}
}

func readsConfig(c *call) value {
	c.touch(reads, c.each(c.take(0, "filenames", dataValue), func(x atom) value {
		if x.sort == boxed {
			return c.iterate(value{x})
		}
		return value{x}
	}))
	return dataValue
}

// exposesCommands is defined, like an attribute, once .args or .cmd is read.
const exposesCommands = ".args"

// runsProcess is for subprocess.run and the functions like it. Their results and errors keep the
// list, as .args and .cmd, so a program that reads those can change it.
func runsProcess(c *call) value {
	command, shell := c.take(0, "args", dataValue), c.peek(-1, "shell", nil)
	if c.names[exposesCommands] {
		c.escape(command)
	}
	c.runLines(c.each(command, func(x atom) value {
		switch {
		case shell.names("True") && x.sort == text && c.find(-1, "cwd") == nil:
			return value{x}
		case c.find(-1, "shell") != nil && !shell.names("False"):
			return dataValue
		case x.sort == text:
			return c.concat(changesDirectory(c), c.commandLine(value{x}))
		}
		return c.concat(changesDirectory(c), c.commandLine(listedWords(x)...))
	}))
	return dataValue
}

// changesDirectory turns cwd= into the start of a command line, where a shell's cd would agree.
func changesDirectory(c *call) value {
	if c.find(-1, "cwd") == nil {
		return pattern("")
	}
	dir := c.peek(-1, "cwd", nil)
	if name, _ := dir.exact(); !strings.HasPrefix(name, "/") || strings.Contains(name, "..") {
		return dataValue
	}
	return c.concat(c.commandLine(pattern("cd"), dir), pattern(" && "))
}

func runsShell(c *call) value {
	c.runLines(c.peek(0, "cmd", dataValue))
	return dataValue
}
