package host

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"assent/session"
)

// longestAlarm bounds each wait for a deadline, because timers stop while the computer sleeps and deadlines do not.
const longestAlarm = time.Second

// core is what the parts of a host share: the stored state, the desk, and the lock around both.
type core struct {
	Options
	state
	desk *session.Desk
	// runs has a lock of its own.
	runs   *session.Runs
	record dedupRecord
	// unrecorded says that the last write to the record failed. It can be read without the lock.
	unrecorded atomic.Bool

	// life ends when the host closes, and work waits for every goroutine that the host has started.
	life context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	mu    sync.Mutex
	later []func()
	alarm *time.Timer
}

// do runs step under the lock, followed by any steps that were passed to afterwards. It then sets the alarm for the next
// deadline. Once the host is closing, it does nothing.
func (c *core) do(step func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return
	}
	for _, next := range []func(){c.desk.ReadClock, step} {
		next()
		for len(c.later) > 0 {
			next, c.later = c.later[0], c.later[1:]
			next()
		}
	}
	c.unrecorded.Store(c.desk.Fault() != nil)
	if next, waiting := c.desk.Next(); waiting {
		c.alarm.Reset(min(time.Until(next), longestAlarm))
	}
}

// afterwards delays a step until the current one has returned. Callbacks from the desk use it, because they must not call back
// into the desk.
func (c *core) afterwards(step func()) { c.later = append(c.later, step) }
