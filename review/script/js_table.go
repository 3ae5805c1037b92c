package script

import (
	"strings"
	"sync"
)

// jsKnowledge is what is known of JavaScript and Node.js.
type jsKnowledge struct {
	table                            table
	modules, globals, methods, hooks words
	// callbacks holds the positions of the arguments that a function or method calls.
	callbacks map[string][]int
	// inert is a boolean, a regular expression or the like: data that is no function.
	inert value
}

var nodeKnowledge = sync.OnceValue(func() *jsKnowledge {
	t := table{}
	k := &jsKnowledge{
		table: t, inert: t.object("a plain value()"), callbacks: map[string][]int{},
		modules: wordsOf(jsModules), globals: wordsOf(jsGlobals), methods: wordsOf(jsMethods), hooks: wordsOf(jsHooks),
	}
	for module := range k.modules {
		if r := t.rule(module); !strings.Contains(module, ".") {
			t.gives("global", module, always(r.value()))
		}
	}
	for owner, members := range jsFunctions {
		t.on(owner, members, pure)
	}
	for positions, names := range map[[2]int]string{{0, 0}: jsCallsFirst, {1, 1}: jsCallsSecond, {0, 1}: "then"} {
		for name := range strings.FieldsSeq(names) {
			k.callbacks[name] = positions[:]
		}
	}
	k.addLanguage()
	k.addProcess()
	k.addFiles("fs", "Sync")
	k.addFiles("fs", "")
	k.addFiles("fs.promises", "")
	return k
})

func (k *jsKnowledge) addLanguage() {
	t := k.table
	for name := range strings.FieldsSeq("JSON Math Object Array Number String Boolean Date Promise Buffer Intl console performance") {
		t.gives("global", name, always(t.rule(name).value()))
	}
	for name := range strings.FieldsSeq("Array Number String Boolean Date Promise") {
		t[name].call = pure
	}
	// A function may be passed as a value only if it has no members to overwrite, and does not call its arguments.
	t.free("global", "parseInt parseFloat isNaN isFinite encodeURIComponent decodeURIComponent")
	t.free("Math", "abs round floor ceil sqrt")
	t.free("console", "log error")
	t["Number"].free, t["String"].free, t["Boolean"].free, t["Math"].open = true, true, true, true
	t.on("console", "log error warn info debug dir table", looks(undefined))
	t.on("JSON", "stringify", func(c *call) value {
		// A replacer is handed every part of the value.
		if c.peek(1, "", undefined).only(none) && !c.peek(0, "", nil).only(boxed) {
			c.look(c.take(0, "", nil))
		}
		return pattern(anything)
	})
	t.on("Object", "keys", func(c *call) value { return c.look(c.take(0, "", nil)) })
	t.edit("global", "Error TypeError RangeError SyntaxError Map Set", func(r *rule) { r.call, r.base = pure, true })
	t.gives("global", "undefined", always(undefined))
	t.gives("global", "NaN Infinity", always(numberValue))
	t.gives("Number", "MAX_SAFE_INTEGER MIN_SAFE_INTEGER EPSILON MAX_VALUE", always(numberValue))
	t.on("global", "eval Function", evaluates)
	t.on("global", "require", refused("loads a module that is not known"))
	t.on("global", "fetch", request)
	t["assert"].call = pure
	for _, module := range []string{"http", "https", "net"} {
		t.on(module, "get request connect createConnection", connects)
	}
}

func (k *jsKnowledge) addProcess() {
	t := k.table
	t.gives("process", "version versions platform arch pid execPath", always(dataValue))
	t.gives("os", "EOL", always(dataValue))
	t.gives("path", "sep delimiter", always(dataValue))
	t.on("process", "cwd", returns(pattern(workDir)))
	t.on("os", "homedir", returns(pattern(homeDir)))
	t.on("path", "join", joinsPath)
	t.on("path", "resolve", resolvesPath)

	env := t.rule("process.env")
	env.open, env.item, env.onLook = true, environment, wholeEnvironment
	// Printing process shows its env too.
	t["process"].onLook = wholeEnvironment
	argv := t.rule("process.argv")
	argv.item, argv.onLook = programArgument, readsArguments
	t.on("process.argv", "slice", func(c *call) value { return programArgument(c.analysis, dataValue) })
	t.gives("process.argv", "length", always(numberValue))

	stdin := t.rule("standard input()")
	stdin.item = func(*analysis, value) value { return dataValue }
	t.gives("process", "stdin", readsInput(stdin.value()))
	t.gives(stdin.name, "fd", always(value{{sort: number, text: "0"}}))
	t.on(stdin.name, "on once", listens(stdin.value()))
	t.on(stdin.name, "setEncoding resume", returns(stdin.value()))

	const options = "encoding timeout maxBuffer stdio"
	t.on("child_process", "execSync", withOptions(1, options, runsShell))
	t.on("child_process", "execFileSync spawnSync", withOptions(2, options, runsFile))
	t.on("child_process", "spawn execFile", func(c *call) value { runsFile(c); return c.refuseName(c.name) })
	t.on("child_process", "exec", func(c *call) value { runsShell(c); return c.refuseName(c.name) })
}

func (k *jsKnowledge) addFiles(module, suffix string) {
	on := func(names string, position int, options string, h handler) {
		for name := range strings.FieldsSeq(names) {
			k.table.on(module, name+suffix, withOptions(position, options, h))
		}
	}
	on("readFile", 1, "encoding", onPath("", reads))
	on("readdir", 1, "encoding withFileTypes recursive", readsDirectory)
	on("exists stat lstat access realpath readlink", 1, "throwIfNoEntry", onPath("", lists))
	on("writeFile appendFile", 2, "encoding", onPath("", writes))
	on("mkdir truncate", 1, "recursive", onPath("", writes))
	on("unlink", 1, "", onPath("", deletes))
	on("rm rmdir", 1, "recursive force", onPath("", deletesTree))
	on("copyFile", 2, "", transfers(reads))
	on("rename", 2, "", transfers(reads, deletesTree))
}

// jsModules may be loaded. With "node -e" they are also globals.
const jsModules = "assert child_process crypto fs fs.promises http https net os path process url util"

// jsFunctions lists, by owner, the functions that are harmless to call.
var jsFunctions = map[string]string{
	"global": `RegExp BigInt URL URLSearchParams TextEncoder TextDecoder Uint8Array WeakMap structuredClone atob btoa
		encodeURI decodeURI setTimeout setImmediate clearTimeout queueMicrotask`,
	"Array":          "from of isArray",
	"Buffer":         "from alloc concat byteLength isBuffer compare",
	"Date":           "now parse UTC",
	"Intl":           "NumberFormat DateTimeFormat Collator RelativeTimeFormat ListFormat",
	"JSON":           "parse",
	"Number":         "isInteger isFinite isNaN isSafeInteger parseFloat parseInt",
	"Object":         "values entries fromEntries freeze hasOwn is",
	"Promise":        "resolve reject all allSettled race any",
	"String":         "fromCharCode fromCodePoint",
	"assert":         "ok equal strictEqual notStrictEqual deepEqual deepStrictEqual",
	"console":        "time timeEnd group groupEnd assert",
	"crypto":         "createHash createHmac randomUUID randomBytes randomInt",
	"os":             "cpus totalmem freemem platform arch release type hostname uptime loadavg tmpdir availableParallelism",
	"path":           "basename dirname extname normalize relative parse isAbsolute",
	"performance":    "now",
	"process":        "exit uptime memoryUsage",
	"process.stderr": "write",
	"process.stdout": "write",
	"url":            "URL URLSearchParams",
	"util":           "inspect format isDeepStrictEqual",
}

// jsCallsFirst and jsCallsSecond call that argument.
const (
	jsCallsFirst = `forEach map flatMap filter find findLast findIndex findLastIndex some every reduce reduceRight sort toSorted
		catch finally Promise global.setTimeout global.setImmediate global.queueMicrotask`
	jsCallsSecond = "replace replaceAll Array.from JSON.parse JSON.stringify process.stdout.write process.stderr.write"
)

// jsMethods are harmless on every type that data can have.
const jsMethods = `at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf localeCompare match matchAll normalize
	padEnd padStart repeat replace replaceAll search slice split startsWith substr substring toLowerCase toUpperCase trim trimEnd trimStart
	entries every fill filter find findIndex findLast findLastIndex flat flatMap forEach join keys map pop push reduce reduceRight
	reverse shift some sort splice toReversed toSorted unshift values add clear delete get getAll has set append next
	toString toFixed toPrecision toExponential toLocaleString toJSON valueOf hasOwnProperty test exec then catch finally
	getTime getFullYear getMonth getDate getDay getHours getMinutes getSeconds getTimezoneOffset getUTCFullYear getUTCMonth getUTCDate
	getUTCDay getUTCHours setDate setMonth setHours setFullYear toISOString toUTCString toDateString toLocaleDateString toLocaleTimeString
	format formatToParts resolvedOptions compare encode decode update digest equals subarray readUInt8 readUInt16BE readUInt16LE
	readUInt32BE readUInt32LE isFile isDirectory isSymbolicLink json text`

// jsHooks are further properties that the engine or Node calls by name.
const jsHooks = "return throw inspect resolve write"

// jsGlobals are the names that Node defines. A var or an assignment does not hide them.
const jsGlobals = `AbortController AbortSignal AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array Blob
	Boolean BroadcastChannel Buffer ByteLengthQueuingStrategy CloseEvent CompressionStream CountQueuingStrategy Crypto CryptoKey
	CustomEvent DOMException DataView Date DecompressionStream DisposableStack Error ErrorEvent EvalError Event EventSource EventTarget File
	FinalizationRegistry Float16Array Float32Array Float64Array FormData Function Headers Infinity Int16Array Int32Array Int8Array Intl
	Iterator JSON Map Math MessageChannel MessageEvent MessagePort NaN Navigator Number Object Performance PerformanceEntry PerformanceMark
	PerformanceMeasure PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming Promise Proxy RangeError
	ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController
	ReadableStreamDefaultReader ReferenceError Reflect RegExp Request Response Set SharedArrayBuffer Storage String SubtleCrypto
	SuppressedError Symbol SyntaxError Temporal TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
	TransformStreamDefaultController TypeError URIError URL URLPattern URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray
	WeakMap WeakRef WeakSet WebAssembly WebSocket WritableStream WritableStreamDefaultController WritableStreamDefaultWriter
	__dirname __filename __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ arguments constructor
	hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf
	assert async_hooks atob btoa buffer child_process clearImmediate clearInterval clearTimeout cluster console constants crypto
	decodeURI decodeURIComponent dgram diagnostics_channel dns domain encodeURI encodeURIComponent escape eval events exports fetch fs
	global globalThis http http2 https inspector isFinite isNaN localStorage module navigator net os parseFloat parseInt path perf_hooks
	performance process punycode querystring queueMicrotask readline repl require sessionStorage setImmediate setInterval setTimeout stream
	string_decoder structuredClone sys timers tls trace_events tty undefined unescape url util v8 vm wasi worker_threads zlib`
