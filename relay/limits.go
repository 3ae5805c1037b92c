package relay

import (
	"time"

	"assent/wire"
)

// Limits of size and number, beside those of package wire.
const (
	// maxControl bounds a control message. The largest is a host's 1,000 open ids, at 35 KB.
	maxControl = 64 << 10
	// maxLobby bounds the WebSockets that have not finished their hello. The oldest makes room.
	maxLobby = 2048
	// maxPlain bounds the connections that are still plain HTTP, as 10,000 clients that come back at once all are.
	maxPlain = 16384
	// maxTabs bounds one device's connections to a node. The oldest makes room.
	maxTabs = 16
	// maxGuests bounds a host's guests on a node: more than a roster, since every device is a guest until that comes.
	maxGuests = wire.MaxDevices + 28
	// maxPendingControls bounds one connection's controls that wait for the store.
	maxPendingControls = 32
	// maxStoreJobs bounds a tenant's writes that wait for the store: the start and the end of all that it may hold.
	maxStoreJobs = 2 * wire.MaxOpen * wire.MaxDevices
	// maxPushAttempts bounds the alerts on their way to one device. Further ones wait their turn.
	maxPushAttempts = 32
)

// Limits of what waits for a peer that reads slowly. Past one, the longest queue's connection is dropped.
const (
	// maxQueue fits every open request sent again, and a list on top.
	maxQueue       = wire.MaxOpenBytes + 2*wire.MaxFrame
	maxTenantQueue = 256 << 20
	maxNodeQueue   = 1 << 30
	// maxGuestQueue fits the replies to a few hundred joins.
	maxGuestQueue = 256 << 10
	// maxEarlyReply bounds the reply to an early call. Every connection in the lobby may have one such reply queued.
	maxEarlyReply = 32 << 10
	// maxHostQueue is where devices are refused, so that none can get its host dropped.
	maxHostQueue = 8 << 20
)

// pace is a limit of rate: a burst, and then so many each second.
type pace struct {
	burst     int
	perSecond float64
}

var (
	// connectPace is for the connections of one host or one paired device.
	connectPace = pace{300, 5}
	// pairPace is for the connections and joins of one host's guests from one address.
	pairPace = pace{300, 2}
	// guessPace is for the wrong tokens from one address.
	guessPace = pace{20, 0.2}
	// strangerPace is for one address's plain requests, and its WebSockets that are no host's or paired device's.
	strangerPace = pace{2000, 50}
	// tunnelPace is for all the strangers together whose addresses an untrusted tunnel reports.
	tunnelPace = pace{4000, 200}
	// pushPace is for the alerts to one device, and is FCM's own limit.
	pushPace = pace{240, 4}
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
	// recheckAfter is when a held request that waits on something else is looked at again.
	recheckAfter = 3 * time.Second
	// lapseAfter is how long past a deadline the host has to send the outcome itself.
	lapseAfter = 2 * time.Second
	// remindBefore is how long before the deadline a reminder goes, or a third of the wait if that is less.
	// A request that waits under remindFrom gets none.
	remindBefore = time.Minute
	remindFrom   = 6 * time.Second
	// renewEvery is how often a connected host's record is renewed, so that the operator can tell when it was last seen.
	renewEvery = 24 * time.Hour
	// How long the pushes that have no deadline are tried for.
	noticeLife = 10 * time.Minute
	testLife   = 10 * time.Second
)
