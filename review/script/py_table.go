package script

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// pyKnowledge is what is known of Python and its libraries.
type pyKnowledge struct {
	table     table
	builtins  *rule
	constants map[string]value
	// methods holds those that are harmless on some types or with some arguments
	// only. They are judged by name, whatever the receiver.
	methods                    map[string]handler
	modules, wideModules       words
	attributes, wideAttributes words
	reserved                   words
}

var pythonKnowledge = sync.OnceValue(func() *pyKnowledge {
	t := table{}
	k := &pyKnowledge{
		table: t, builtins: t.rule("builtins"), methods: map[string]handler{},
		modules:    wordsOf(pyOtherModules, pyVersionOnly, strings.Join(slices.Collect(maps.Keys(pyFree)), " ")),
		attributes: wordsOf(pyAttributes), reserved: wordsOf(pyReserved),
		wideModules: wordsOf("numpy pandas requests httpx urllib.request"), wideAttributes: wordsOf(pyWideAttributes),
		constants: map[string]value{"None": pyNone, "...": dataValue, "True": t.object("True"), "False": t.object("False")},
	}
	for module := range k.modules {
		t.rule(module)
	}
	for module, members := range pyFree {
		t.free(module, members)
	}
	k.addBuiltins()
	k.addClasses()
	k.addPaths()
	k.addFiles()
	k.addFormats()
	k.addProcess()
	k.addFrames()
	k.addLogging()
	k.addArguments()
	return k
})

// object adds an entry that is data, but that a handler can still recognise.
func (t table) object(name string) value {
	t.rule(name).free = true
	return t[name].value()
}

func (k *pyKnowledge) method(names string, h handler) {
	for name := range strings.FieldsSeq(names) {
		k.methods[name] = h
	}
}

func (k *pyKnowledge) addBuiltins() {
	const b = "builtins"
	t := k.table
	t.on(b, "print repr ascii bool callable id hasattr isinstance issubclass dir", looks(dataValue))
	t.on(b, "len", looks(numberValue))
	t.on(b, "list tuple set frozenset sorted reversed", collects)
	t.on(b, "enumerate", enumerates)
	t.on(b, "zip", zips)
	t.on(b, "min max next", picks)
	t.on(b, "range", ranges)
	t.on(b, "str", toString)
	t.on(b, "input", func(c *call) value { return readsInput(dataValue)(c.analysis) })
	t.on(b, "eval exec", evaluates)
	t.on(b, "__import__", refused("imports a module by a computed name"))
	t.on(b, "globals locals vars setattr delattr getattr", refused("reaches variables or attributes by name"))
	t.on(b, "breakpoint help license credits copyright memoryview", refused("uses a builtin that is not known to be harmless"))
	// A type can be called, and type(f)("a", "w") opens a file, so it may only be shown.
	t.on(b, "type", limited(1, "", looks(t.rule("a type()").value())))
	t.on(b, "compile", compiles(t.rule("compiled code()").value()))
	t.on("ast", "parse", compiles(dataValue))
	t.on(b, "super", limited(0, "", returns(t.object("super()"))))
	t.on("super()", "__init__ __str__ __repr__ __post_init__", pure)
	t.edit(b, pyExceptions+" object dict list tuple set int float str", func(r *rule) { r.free, r.base = true, true })
	// Only the first argument is shown: the second is a stream, whose write is called.
	t.on("pprint", "pprint pp pformat", func(c *call) value { return c.look(c.take(0, "", nil)) })
	k.method("format format_map", func(c *call) value {
		if c.self.all(func(x atom) bool { return x.sort == text && plainFields(x.text) }) {
			return dataValue
		}
		return c.refuse("formats with a template that may read attributes")
	})
}

func (k *pyKnowledge) addClasses() {
	t := k.table
	base := func(r *rule) { r.base = true }
	t.edit("enum", "Enum IntEnum StrEnum Flag IntFlag", base)
	t.edit("typing", "NamedTuple TypedDict", base)
	t.edit("html.parser", "HTMLParser", base)
	t.edit("ast", "NodeVisitor NodeTransformer", base)
	shown := func(*rule) {}
	t.edit("typing", "Any Optional Union List Dict Set Tuple Callable Iterable Iterator Sequence Mapping Literal", shown)
	t.edit("collections.abc", "Mapping Sequence Iterable Iterator Callable", shown)
	// A node of the ast module takes any keyword as an attribute, special names too, so making a node is not allowed.
	t.edit("ast", pyASTClasses, shown)
	t.on("dataclasses", "dataclass", limited(0, "frozen order eq repr slots kw_only", returns(t.rule("dataclasses.dataclass").value())))
	t.on("dataclasses", "field", returns(t.rule("dataclasses.field()").value()))
	t.on("inspect", "signature", limited(1, "", looks(t.rule("a signature()").value())))
	t.free("a spec()", "origin name")
	t.on("importlib.util", "find_spec", func(c *call) value {
		// Looking for the module a.b imports the package a.
		if name, known := c.peek(0, "", nil).exact(); !known || strings.Contains(name, ".") || !c.fits(1, "") {
			return c.refuseArguments()
		}
		return t["a spec()"].value()
	})
	t.on("inspect", "getsource getdoc getfile", limited(1, "", looks(dataValue)))
}

func (k *pyKnowledge) addPaths() {
	t := k.table
	t.on("pathlib", "Path PurePath PosixPath PurePosixPath", func(c *call) value { return c.pathOf(c.parts()...) })
	t.on("pathlib.Path", "home", returns(pattern(homeDir)))
	t.on("pathlib.Path", "cwd", returns(pattern(workDir)))
	t.on("os", "getcwd", returns(pattern(workDir)))
	t.on("os.path", "join", func(c *call) value { return c.joinAll(c.parts()...) })
	t.on("os.path", "expanduser", rewrites(expandHome))
	t.on("os.path", "abspath", rewrites(absolute))
	t.on("os.path", "dirname", rewrites(directoryOf))
	t.on("os.path", "basename", rewrites(lastName))
	t.edit("os.path", "exists lexists isfile isdir islink getsize getmtime getctime getatime realpath", func(r *rule) {
		r.call, r.onEscape = onPath("path", lists), func(a *analysis) { a.effect(lists) }
	})
	t.on("os", "stat lstat access readlink scandir statvfs", onPath("path", lists))
	t.on("os", "listdir", listsDirectory)
	t.on("os", "walk", limited(2, "top topdown", walks))
	t.on("glob", "glob iglob", limited(1, "pathname recursive", globs))
	t.on("shutil", "disk_usage", onPath("path", lists))
	k.method("exists is_file is_dir is_symlink stat lstat", onSelf(lists))
	k.method("glob", limited(1, "pattern", globsSelf("")))
	k.method("rglob", limited(1, "pattern", globsSelf("**/")))
	k.method("iterdir", func(c *call) value { return c.matches(c.pathOf(c.self, pattern(anyName))) })
	k.method("joinpath", func(c *call) value { return c.pathOf(append([]value{c.self}, c.parts()...)...) })
	k.method("expanduser", rewritesSelf(expandHome))
	k.method("resolve absolute", rewritesSelf(func(p string) value {
		// Any other path may lead through a link, which changes its name and parent.
		if p == "." || p == workDir {
			return pattern(workDir)
		}
		return dataValue
	}))
	k.method("as_posix", rewritesSelf(pattern))
}

func (k *pyKnowledge) addFiles() {
	const options = "mode buffering encoding errors newline"
	t, file := k.table, k.table.object("a file()")
	t.on("builtins", "open", limited(6, "file "+options, opens(0, "file", file)))
	t.on("io", "open", t["builtins.open"].call)
	t.on("io", "StringIO BytesIO", returns(file))
	for _, module := range []string{"gzip", "bz2", "lzma", "codecs"} {
		t.on(module, "open", limited(2, "filename "+options, opens(0, "filename", file)))
	}
	t.on("os", "remove unlink rmdir", limited(1, "path", onPath("path", deletes)))
	t.on("os", "mkdir makedirs", limited(1, "exist_ok", onPath("", writes)))
	t.on("os", "rename replace", limited(2, "src dst", transfers(reads, deletesTree)))
	t.on("shutil", "rmtree", limited(2, "path ignore_errors", onPath("path", deletesTree)))
	t.on("shutil", "copyfile", limited(2, "src dst", transfers(reads)))
	t.on("shutil", "copy copy2", limited(2, "src dst", copiesInto(reads)))
	t.on("shutil", "move", limited(2, "src dst", copiesInto(reads, deletesTree)))
	k.method("open", limited(5, options, opens(-1, "", file)))
	k.method("read_text read_bytes", onSelf(reads))
	k.method("write_text write_bytes", onSelf(writes))
	k.method("mkdir touch", limited(0, "parents exist_ok", onSelf(writes)))
	k.method("unlink rmdir", onSelf(deletes))
	k.method("rename replace", movesSelf)
	// Path.copy takes a target.
	k.method("copy", limited(0, "deep", pure))
}

// addFormats covers readers. Those that hold a method which takes a path are
// not free: print(name, file=tree) would call tree.write(name).
func (k *pyKnowledge) addFormats() {
	const etree = "xml.etree.ElementTree"
	t := k.table
	made := func(name, members string) value {
		t.free(name+"()", members)
		return t.rule(name + "()").value()
	}
	t.on(etree, "parse", limited(1, "source", parses("source", made(etree+".parse", "getroot find findall findtext iter iterfind"))))
	t.on("zipfile", "ZipFile", limited(2, "file mode", opens(0, "file", made("zipfile.ZipFile", "namelist infolist getinfo testzip printdir close"))))
	t.on("tarfile", "open", limited(1, "name", parses("name", made("tarfile.open", "getnames list close"))))
	t.on("PIL.Image", "open", limited(1, "fp", parses("fp", made("PIL.Image.open", "size width height mode format info close"))))
	t.on("py_compile", "compile", limited(1, "file doraise", parses("file", dataValue)))

	config := made("configparser.ConfigParser", "sections options items get getint getfloat getboolean has_section has_option read_string read_file")
	config[0].rule.item = func(*analysis, value) value { return dataValue }
	t.on("configparser", "ConfigParser RawConfigParser", limited(0, "interpolation strict allow_no_value", returns(config)))
	t.on("configparser.ConfigParser()", "read", readsConfig)

	t.edit("yaml", "SafeLoader CSafeLoader BaseLoader", func(*rule) {})
	t.on("yaml", "load load_all", func(c *call) value {
		if !c.take(1, "Loader", nil).names("yaml.SafeLoader", "yaml.CSafeLoader", "yaml.BaseLoader") {
			return c.refuse("loads YAML in a way that can run code")
		}
		return dataValue
	})
	t.on("pickle", "load loads", refused("loads data that can run code"))

	t.on("sqlite3", "connect", limited(1, "database uri timeout check_same_thread", opensDatabase(t.object("sqlite3.connect()"))))
	k.method("execute", func(c *call) value {
		c.checkSQL(c.peek(0, "", dataValue))
		return dataValue
	})
}

func (k *pyKnowledge) addProcess() {
	t := k.table
	environ := t.rule("os.environ")
	environ.item, environ.onLook = environment, wholeEnvironment
	getenv := func(c *call) value {
		return c.union(environment(c.analysis, c.peek(0, "key", dataValue)), c.take(1, "default", pyNone))
	}
	t.on("os", "getenv", getenv)
	t.on("os.environ", "get", getenv)
	t.on("os.environ", "items keys values copy", func(c *call) value { return environment(c.analysis, dataValue) })
	// A bound method prints its object.
	t.edit("os.environ", "get items keys values copy", func(r *rule) { r.onLook = wholeEnvironment })
	t.rule("sys.argv").item = programArgument
	t.rule("sys.argv").onLook = readsArguments
	t.rule("sys.path").item = func(*analysis, value) value { return dataValue }
	t.gives("sys", "stdin", readsInput(t.object("a file()")))

	t.on("os", "system popen", limited(1, "", runsShell))
	t.on("subprocess", "getoutput getstatusoutput", limited(1, "", runsShell))
	t.on("subprocess", "run call check_call check_output", limited(1,
		"args shell capture_output text check timeout encoding errors universal_newlines stdout stderr cwd", runsProcess))
	t.on("subprocess", "Popen", func(c *call) value { runsProcess(c); return c.refuseName(c.name) })

	t.on("urllib.request", "urlopen", request)
	t.on("urllib.request", "Request urlretrieve", connects)
	for _, module := range []string{"requests", "httpx"} {
		t.on(module, "get head", request)
		t.on(module, "post put patch delete request Session Client", connects)
	}
	t.on("socket", "socket create_connection", connects)
	t.on("http.client", "HTTPConnection HTTPSConnection", connects)
	t.on("smtplib", "SMTP SMTP_SSL", connects)
	t.on("ftplib", "FTP", connects)
}
