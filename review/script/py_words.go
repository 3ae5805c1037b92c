package script

// pyFree lists, by module, the members that are harmless whatever they are
// given. Before adding one, check that it takes no path, runs no code from a
// string, fetches no attribute by name, and that every attribute of what it
// returns is harmless or stands in pyReserved. "*" suits modules written in C.
var pyFree = map[string]string{
	"__future__": "annotations print_function division",
	"ast":        "walk dump unparse literal_eval get_docstring get_source_segment iter_child_nodes",
	"asyncio":    "run sleep gather wait_for create_task Queue Lock Semaphore Event TimeoutError CancelledError",
	"base64":     "b64encode b64decode urlsafe_b64encode urlsafe_b64decode b32encode b32decode b16encode b16decode b85encode b85decode",
	"binascii":   "hexlify unhexlify crc32 Error",
	"bisect":     "bisect bisect_left bisect_right insort insort_left insort_right",
	"builtins": `abs aiter all anext any ascii bin bool bytearray bytes callable chr classmethod complex dir divmod enumerate exit
		filter format frozenset hasattr hash hex id isinstance issubclass iter len map max min next oct ord pow print property quit
		range repr reversed round slice sorted staticmethod sum zip Ellipsis NotImplemented`,
	"calendar":     "month calendar monthrange monthcalendar isleap leapdays weekday timegm day_name day_abbr month_name month_abbr",
	"cmath":        "*",
	"codecs":       "BOM_UTF8",
	"collections":  "Counter defaultdict OrderedDict deque namedtuple ChainMap",
	"colorsys":     "rgb_to_hls hls_to_rgb rgb_to_hsv hsv_to_rgb",
	"configparser": "Error",
	"contextlib":   "suppress contextmanager nullcontext",
	"copy":         "copy deepcopy",
	"csv":          "reader writer DictReader DictWriter Sniffer Error field_size_limit QUOTE_ALL QUOTE_MINIMAL QUOTE_NONE QUOTE_NONNUMERIC",
	"dataclasses":  "asdict astuple is_dataclass",
	"datetime":     "date time datetime timedelta timezone UTC MINYEAR MAXYEAR",
	"decimal":      "Decimal getcontext localcontext InvalidOperation ROUND_HALF_UP ROUND_HALF_EVEN ROUND_DOWN ROUND_UP ROUND_FLOOR ROUND_CEILING",
	"difflib":      "unified_diff context_diff ndiff SequenceMatcher get_close_matches",
	"enum":         "auto",
	"errno":        "*",
	"fnmatch":      "fnmatch fnmatchcase filter translate",
	"fractions":    "Fraction",
	"functools":    "reduce partial lru_cache cache cmp_to_key",
	"gzip":         "compress decompress",
	"hashlib":      "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 sha3_512 blake2b blake2s new file_digest pbkdf2_hmac algorithms_available",
	"heapq":        "heappush heappop heapify heappushpop heapreplace nlargest nsmallest merge",
	"hmac":         "new digest compare_digest",
	"html":         "escape unescape",
	"html.parser":  "HTMLParser",

	"importlib.metadata": "version PackageNotFoundError",
	"ipaddress":          "ip_address ip_network ip_interface IPv4Address IPv4Network IPv6Address IPv6Network collapse_addresses",
	"itertools":          "*",
	"json":               "load loads dump dumps JSONDecodeError JSONDecoder",
	"json.decoder":       "JSONDecodeError",
	"keyword":            "iskeyword kwlist",
	"math":               "*",
	"operator":           "itemgetter add sub mul truediv floordiv mod neg eq ne lt le gt ge and_ or_ xor",
	"os":                 "name sep linesep pathsep curdir cpu_count getpid getppid getuid geteuid getgid getlogin getloadavg uname urandom strerror R_OK W_OK X_OK F_OK",
	"os.path":            "basename dirname splitext split normpath relpath isabs commonpath commonprefix sep abspath",
	"platform":           "system machine release version platform node python_version python_version_tuple python_implementation mac_ver",
	"pprint":             "pprint pp pformat",
	"psutil":             "cpu_count cpu_percent virtual_memory swap_memory boot_time",
	"py_compile":         "PyCompileError",
	"random":             "seed random randint randrange choice choices sample shuffle uniform gauss normalvariate expovariate getrandbits Random",
	"re":                 "compile match fullmatch search findall finditer sub subn split escape error I M S X A U IGNORECASE MULTILINE DOTALL VERBOSE ASCII UNICODE",
	"secrets":            "token_hex token_urlsafe token_bytes choice randbelow",
	"shlex":              "split quote join",
	"shutil":             "which get_terminal_size",
	"site":               "getsitepackages getusersitepackages",
	"socket":             "gethostname",
	"sqlite3":            "Row Error OperationalError DatabaseError sqlite_version",
	"ssl":                "OPENSSL_VERSION",
	"stat":               "S_ISDIR S_ISREG S_ISLNK S_IMODE filemode S_IXUSR S_IRUSR S_IWUSR",
	"statistics":         "mean fmean median median_low median_high mode multimode stdev pstdev variance pvariance quantiles correlation geometric_mean harmonic_mean linear_regression NormalDist",
	"string":             "ascii_letters ascii_lowercase ascii_uppercase digits hexdigits punctuation printable whitespace capwords Template",
	"struct":             "pack unpack unpack_from iter_unpack calcsize error",
	"subprocess":         "PIPE STDOUT DEVNULL CalledProcessError TimeoutExpired",
	"sys": `stdout stderr exit version version_info platform executable prefix base_prefix maxsize byteorder float_info
		getsizeof getrecursionlimit setrecursionlimit getdefaultencoding getfilesystemencoding`,
	"sysconfig":    "get_platform get_python_version",
	"tempfile":     "gettempdir",
	"torch.cuda":   "is_available device_count get_device_name",
	"warnings":     "filterwarnings simplefilter",
	"textwrap":     "wrap fill dedent indent shorten",
	"time":         "time time_ns sleep perf_counter perf_counter_ns monotonic process_time strftime strptime gmtime localtime mktime ctime asctime tzname timezone",
	"tomli":        "load loads TOMLDecodeError",
	"tomllib":      "load loads TOMLDecodeError",
	"traceback":    "print_exc format_exc",
	"unicodedata":  "*",
	"urllib.parse": "quote quote_plus unquote unquote_plus urlencode urlparse urlunparse urlsplit urlunsplit urljoin parse_qs parse_qsl",
	"uuid":         "uuid3 uuid4 uuid5 UUID NAMESPACE_DNS NAMESPACE_URL",
	"yaml":         "safe_load safe_load_all safe_dump safe_dump_all dump YAMLError",
	"zipfile":      "BadZipFile",
	"zlib":         "compress decompress crc32 adler32 error",
	"zoneinfo":     "ZoneInfo available_timezones",

	"xml.etree.ElementTree": "fromstring tostring indent Element SubElement ParseError",
}

// pyOtherModules may be imported too. Their members are in the code that builds the table.
const pyOtherModules = `bz2 collections.abc ftplib glob http http.client importlib importlib.util inspect io lzma numpy numpy.fft numpy.linalg
	numpy.random pandas pathlib pickle PIL PIL.Image requests httpx smtplib tarfile typing urllib urllib.request xml xml.etree`

// pyVersionOnly may be imported, as agents do to see what is installed. Nothing in them is known.
const pyVersionOnly = `aiohttp argparse bs4 click cryptography django fastapi flask jinja2 logging lxml matplotlib openpyxl
	pydantic pytest scipy setuptools sklearn sqlalchemy sympy torch`

const pyExceptions = `BaseException BaseExceptionGroup Exception ExceptionGroup GeneratorExit KeyboardInterrupt SystemExit
	StopIteration StopAsyncIteration ArithmeticError AssertionError AttributeError BlockingIOError BrokenPipeError BufferError
	ChildProcessError ConnectionAbortedError ConnectionError ConnectionRefusedError ConnectionResetError EOFError EnvironmentError
	FileExistsError FileNotFoundError FloatingPointError IOError ImportError IndentationError IndexError InterruptedError
	IsADirectoryError KeyError LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplementedError OSError
	OverflowError PermissionError ProcessLookupError PythonFinalizationError RecursionError ReferenceError RuntimeError SyntaxError
	SystemError TabError TimeoutError TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError
	UnicodeTranslateError ValueError ZeroDivisionError Warning BytesWarning DeprecationWarning EncodingWarning FutureWarning
	ImportWarning PendingDeprecationWarning ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning`

const pyASTClasses = `AST Module FunctionDef AsyncFunctionDef ClassDef Return Delete Assign AugAssign AnnAssign For AsyncFor While
	If With AsyncWith Match Raise Try Assert Import ImportFrom Global Nonlocal Expr Pass Break Continue BoolOp NamedExpr BinOp
	UnaryOp Lambda IfExp Dict Set ListComp SetComp DictComp GeneratorExp Await Yield YieldFrom Compare Call JoinedStr Constant
	Attribute Subscript Starred Name List Tuple Load Store ExceptHandler arg alias keyword stmt expr`

// pyAttributes are harmless on every type that data can have. In order: text,
// containers, numbers, open files, paths, regular expressions, time, errors,
// syntax trees, markup, databases, and the rest.
const pyAttributes = `capitalize casefold center count decode encode endswith expandtabs find fromhex hex index isalnum isalpha
	isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip maketrans
	partition removeprefix removesuffix rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase
	title translate upper zfill

	add append appendleft clear difference difference_update discard elements extend extendleft fromkeys get insert intersection
	intersection_update isdisjoint issubset issuperset items keys maxlen most_common move_to_end pop popitem popleft remove reverse
	rotate setdefault sort subtract symmetric_difference total union update values _asdict _replace _fields

	as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag is_integer limit_denominator ln log10 exp normalize
	numerator prec quantize real sqrt to_bytes

	buffer close closed encoding flush getvalue isatty read readline readlines reconfigure seek tell write writelines
	fieldnames line_num writeheader writerow writerows sniff has_header delimiter

	is_absolute is_relative_to name parent parents parts relative_to stem suffix suffixes with_name with_stem
	with_suffix path st_size st_mtime st_ctime st_atime st_mode st_uid st_gid st_ino st_nlink free used available percent
	filename file_size compress_size date_time

	end expand findall finditer flags fullmatch group groupdict groups lastgroup match pattern search span start string sub subn

	astimezone combine ctime date day days dst fromisoformat fromordinal fromtimestamp fromisocalendar hour isocalendar isoformat
	isoweekday max microsecond microseconds min minute month now second seconds strftime strptime time timestamp timetuple today
	toordinal total_seconds tzinfo tzname utc utcfromtimestamp utcnow utcoffset week weekday year
	tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_zone

	args code colno doc errno lineno msg offset pos problem problem_mark line column reason strerror returncode stdout stderr output

	annotation arg asname attr bases body col_offset ctx decorator_list defaults elts end_lineno func handlers id keywords
	kwarg kwonlyargs left level module names op orelse posonlyargs returns right target targets test type value vararg
	visit generic_visit

	attrib feed findtext getpos iter iterfind itertext set tag tail text

	commit cursor description fetchall fetchmany fetchone rollback row_factory rowcount

	digest digest_size hexdigest ratio quick_ratio get_opcodes get_matching_blocks raw_decode substitute safe_substitute
	scheme netloc hostname port query fragment params geturl major minor micro sysname machine release version int bytes
	broadcast_address hosts is_global is_loopback is_private netmask network network_address num_addresses overlaps prefixlen
	subnet_of subnets supernet from_iterable cache_info cache_clear cdf inv_cdf pdf slope intercept
	choice choices gauss randint random randrange sample seed shuffle uniform getint getfloat getboolean
	cancel done result put put_nowait get_nowait qsize empty task_done acquire wait is_set setter`

// pyReserved are attributes that can have an effect, on types that data can have. A program
// that defines an attribute may use it, unless it stands here.
const pyReserved = `chmod lchmod copy_into move move_into hardlink_to link_to symlink_to walk parser pathmod info cwd home from_uri
	owner readlink samefile truncate detach raw fileno obj mro register fget fset fdel
	executemany executescript backup blobopen deserialize serialize iterdump load_extension enable_load_extension setconfig
	get_loop get_coro get_stack print_stack get_context from_file`
