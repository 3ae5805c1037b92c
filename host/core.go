package host

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"assent/session"
)

// longestAlarm bounds each wait for a deadline, since timers stop while the computer sleeps.
const longestAlarm = time.Second

// core is what the parts of a host share: the stored state, the desk, and the lock around both.
type core struct {
	Options
	state
	desk *session.Desk
	// runs has a lock of its own.
	runs   *session.Runs
	record onceRecord
	// unrecorded says, to those who do not hold the lock, that the last write to the record failed.
	unrecorded atomic.Bool

	// life and work own every goroutine of a host that has started.
	life context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	mu    sync.Mutex
	later []func()
	alarm *time.Timer
}

// do runs step under the lock, then whatever it left for later, and sets the alarm for the next
// deadline. Once the host is closing it does nothing.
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

// afterwards puts off a step that the desk's own call gave rise to, until that call has returned.
func (c *core) afterwards(step func()) { c.later = append(c.later, step) }
