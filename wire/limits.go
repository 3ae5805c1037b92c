package wire

import "time"

// Limits of size.
const (
	// MaxText bounds a command or a question. A longer one is asked only at the source's own prompt.
	MaxText = 2 << 20
	// MaxCard bounds an encoded card. Escaping makes a control character seven bytes long, so this fits any text of 1 MiB.
	MaxCard = 7<<20 + 512<<10
	// LargeCard is the size past which a card waits for smaller ones, on its way to a device.
	LargeCard = 16 << 10
	// MaxFrame bounds a WebSocket message from a host, and a line from a source.
	MaxFrame = 8 << 20
	// MaxDeviceFrame bounds a WebSocket message from a device, which sends only answers and calls.
	MaxDeviceFrame = 512 << 10
	// MaxHello bounds a message from a client that is not yet admitted, and a join from a guest.
	MaxHello = 4 << 10
	// MaxBanner bounds a sealed banner, so that with base64 and its wrapping it fits the
	// 2,717 bytes that every push service carries.
	MaxBanner = 1500
	// MaxValue bounds a password, a secret or a typed reply. A private key in PEM is about 3 KiB.
	MaxValue = 32 << 10
	// MaxName bounds the name of a device, a bot, a room or a secret, in bytes.
	MaxName = 128
	// MaxContext bounds each text that explains a request. A longer one is shortened, and says so.
	MaxContext = 4 << 10
)

// Limits of number.
const (
	// MaxDevices is how many devices one host pairs.
	MaxDevices = 100
	// MaxOpen is how many requests wait on one host at once.
	MaxOpen = 1000
	// BurstFrom is how many requests one sender can have open before they count as a burst, which stands behind other requests.
	BurstFrom = 10
	// MaxOpenBytes bounds the memory that a host's open requests take together.
	MaxOpenBytes = 64 << 20
	// MaxBatch is how many cards or outcomes can share one envelope. Their ids must fit within MaxBanner.
	MaxBatch = 64
	// MaxQuestions bounds the questions of one request, and the fields of an MCP card. Agents ask at most five.
	MaxQuestions = 32
	// MaxEdits bounds the files of one edit.
	MaxEdits = 1000
	// MaxChoices bounds the choices of one question.
	MaxChoices = 100
	// MaxCredentials bounds the credentials that a source names in one request.
	MaxCredentials = 64
	// MaxPage bounds one page of the record.
	MaxPage = 200
)

// Limits of time.
const (
	// MaxWait is the longest that a request waits. A source with no deadline gets this one.
	MaxWait = 24 * time.Hour
	// InvitationLife is how long an invitation works.
	InvitationLife = 10 * time.Minute
	// PingEvery is how often a client pings: under the 30 s at which proxies close idle connections.
	PingEvery = 20 * time.Second
	// PongWithin is how long after a ping a client waits for any message before it reconnects.
	PongWithin = 10 * time.Second
	// SilenceLimit is when a relay drops a silent client. A hidden browser tab may run its timers only once a minute.
	SilenceLimit = 75 * time.Second
	// SeenWithin is how long a connected device has to say that a card is visible before it is pushed.
	SeenWithin = 1500 * time.Millisecond
)
