// Code generated from the Go package wire by `go generate ./wire`. DO NOT EDIT.
// Sizes are in bytes, and times in milliseconds.

/** BurstFrom is how many requests one sender can have open before they count as a burst, which stands behind other requests. */
export const BURST_FROM = 10;

/** InvitationLife is how long an invitation works. */
export const INVITATION_LIFE = 600000;

/** LargeCard is the size past which a card waits for smaller ones, on its way to a device. */
export const LARGE_CARD = 16384;

/** MaxBanner bounds a sealed banner, so that with base64 and its wrapping it fits the 2,717 bytes that every push service carries. */
export const MAX_BANNER = 1500;

/** MaxBatch is how many cards or outcomes can share one envelope. */
export const MAX_BATCH = 64;

/** MaxCard bounds an encoded card. */
export const MAX_CARD = 7864320;

/** MaxChoices bounds the choices of one question. */
export const MAX_CHOICES = 100;

/** MaxContext bounds each text that explains a request. */
export const MAX_CONTEXT = 4096;

/** MaxCredentials bounds the credentials that a source names in one request. */
export const MAX_CREDENTIALS = 64;

/** MaxDeviceFrame bounds a WebSocket message from a device, which sends only answers and calls. */
export const MAX_DEVICE_FRAME = 524288;

/** MaxDevices is how many devices one host pairs. */
export const MAX_DEVICES = 100;

/** MaxEdits bounds the files of one edit. */
export const MAX_EDITS = 1000;

/** MaxFrame bounds a WebSocket message from a host, and a line from a source. */
export const MAX_FRAME = 8388608;

/** MaxHello bounds a message from a client that is not yet admitted, and a join from a guest. */
export const MAX_HELLO = 4096;

/** MaxMessage bounds a message to a run. */
export const MAX_MESSAGE = 16384;

export const MAX_MISSED = 100;

/** MaxName bounds the name of a device, a bot, a room or a secret, in bytes. */
export const MAX_NAME = 128;

/** MaxOpen is how many requests wait on one host at once. */
export const MAX_OPEN = 1000;

/** MaxOpenBytes bounds the memory that a host's open requests take together. */
export const MAX_OPEN_BYTES = 67108864;

/** MaxPage bounds one page of the record. */
export const MAX_PAGE = 200;

/** MaxPattern bounds the pattern of a rule, its bot and its directory, in bytes. */
export const MAX_PATTERN = 1024;

/** MaxPushAddress bounds a Subscription in JSON. */
export const MAX_PUSH_ADDRESS = 8192;

/** MaxQuestions bounds the questions of one request, and the fields of an MCP card. */
export const MAX_QUESTIONS = 32;

/** MaxRules is how many rules one host has. */
export const MAX_RULES = 500;

/** MaxRuns is how many runs a host lists. */
export const MAX_RUNS = 200;

/** MaxSteps is how many of a run's latest steps are kept. */
export const MAX_STEPS = 20;

/** MaxText bounds a command or a question. */
export const MAX_TEXT = 2097152;

/** MaxValue bounds a password, a secret or a typed reply. */
export const MAX_VALUE = 32768;

/** MaxWait is the longest that a request waits. */
export const MAX_WAIT = 86400000;

/** MessageLife is how old a message may be when it reaches the host, counted from Say.Rev. */
export const MESSAGE_LIFE = 180000;

export const MISSED_LIFE = 604800000;

/** OrderWithin is how long an agent has to confirm a stop or to take a message. */
export const ORDER_WITHIN = 15000;

/** PingEvery is how often a client pings: under the 30 s at which proxies close idle connections. */
export const PING_EVERY = 20000;

/** PointSize is the length of an uncompressed P-256 public key. */
export const POINT_SIZE = 65;

/** PongWithin is how long after a ping a client waits for any message before it reconnects. */
export const PONG_WITHIN = 10000;

/** RelayVersion is the protocol between a relay and its clients. */
export const RELAY_VERSION = 2;

/** RunLife is how long a run stays listed after its last turn. */
export const RUN_LIFE = 86400000;

/** RunsWait is the longest that a host holds back its reply to a RunsCall while nothing changes. */
export const RUNS_WAIT = 60000;

/** SeenWithin is how long a connected device has to say that a card is visible before it is pushed. */
export const SEEN_WITHIN = 1500;

/** SignatureSize is the length of an ECDSA P-256 signature: r, then s. */
export const SIGNATURE_SIZE = 64;

/** SilenceLimit is when a relay drops a silent client. */
export const SILENCE_LIMIT = 75000;

/** ValuePadding hides the length of a password. */
export const VALUE_PADDING = 1024;

/** Version is the protocol that this build speaks to sources. */
export const VERSION = 1;
