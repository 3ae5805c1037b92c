package relay

import (
	"time"

	"assent/wire"
)

// Limits of size and number, beside those of package wire.
const (
	// maxControl bounds a control message. The largest is a host's 1,000 open ids, at 35 KB.
	maxControl = 64 << 10
	// maxLobby bounds the WebSockets that have not finished their hello. At the limit, the oldest is closed.
	maxLobby = 2048
	// maxPlain bounds the connections that are still plain HTTP. It leaves room for 10,000 clients that reconnect at once.
	maxPlain = 16384
	// maxTabs bounds one device's connections to a node. At the limit, the oldest is closed.
	maxTabs = 16
	// maxGuests bounds a host's guests on a node. It is more than a full roster, because every device is a guest until the
	// roster arrives.
	maxGuests = wire.MaxDevices + 28
	// maxPendingControls bounds one connection's controls that wait for the store.
	maxPendingControls = 32
	// maxStoreJobs bounds a tenant's writes that wait for the store. It allows two for each request that the tenant may hold:
	// its start and its end.
	maxStoreJobs = 2 * wire.MaxOpen * wire.MaxDevices
	// maxPushAttempts bounds the alerts on their way to one device. Further ones wait their turn.
	maxPushAttempts = 32
)

// Limits on the bytes queued for peers that read slowly. Past a limit, the connection with the longest queue is dropped.
const (
	// maxQueue has room for every open request to be sent again, and for a list as well.
	maxQueue       = wire.MaxOpenBytes + 2*wire.MaxFrame
	maxTenantQueue = 256 << 20
	maxNodeQueue   = 1 << 30
	// maxGuestQueue fits the replies to a few hundred joins.
	maxGuestQueue = 256 << 10
	// maxEarlyReply bounds the reply to an early call. Every connection in the lobby may have one such reply queued.
	maxEarlyReply = 32 << 10
	// maxHostQueue is the size of a host's queue at which its devices' messages are refused, so that no device can get its
	// host dropped.
	maxHostQueue = 8 << 20
)

// rateLimit allows a burst, and then perSecond attempts each second.
type rateLimit struct {
	burst     int
	perSecond float64
}

var (
	// connectRate is for the connections of one host or one paired device.
	connectRate = rateLimit{300, 5}
	// pairRate is for the connections and joins of one host's guests from one address.
	pairRate = rateLimit{300, 2}
	// guessRate is for the wrong tokens from one address.
	guessRate = rateLimit{20, 0.2}
	// strangerRate is for one address's plain HTTP requests, and for its WebSockets that do not prove to be a host or a paired
	// device.
	strangerRate = rateLimit{2000, 50}
	// tunnelRate is shared by all the strangers whose addresses come from one untrusted tunnel.
	tunnelRate = rateLimit{4000, 200}
	// pushRate is for the alerts to one device, and is FCM's own limit.
	pushRate = rateLimit{240, 4}
)

// Limits of time.
const (
	helloWithin = 10 * time.Second
	storeWithin = 5 * time.Second
	probeWithin = 2 * time.Second
	drainWithin = 3 * time.Second
	// retryAfter is the pause before the store is tried again.
	retryAfter = time.Second
	// sweepEvery is how often a node asks the store what is due.
	sweepEvery  = time.Second
	tidyEvery   = 5 * time.Second
	tokensEvery = 2 * time.Second
	// recheckAfter is the pause before a held request is checked again, when it waits for a push to finish or for its host.
	recheckAfter = 3 * time.Second
	// lapseAfter is how long past a deadline the host has to send the outcome itself.
	lapseAfter = 2 * time.Second
	// remindBefore is how long before the deadline a reminder goes, or a third of the wait if that is less.
	// A request that waits under remindFrom gets none.
	remindBefore = time.Minute
	remindFrom   = 6 * time.Second
	// renewEvery is how often a connected host's record is renewed, so that the operator can tell when it was last seen.
	renewEvery = 24 * time.Hour
	// These are how long the relay keeps trying the pushes that have no deadline of their own.
	noticeLife = 10 * time.Minute
	testLife   = 10 * time.Second
)
