package relay

import "sync"

// backlogStep is how much a queue grows between checks, so that a connection that keeps up takes no shared lock.
const backlogStep = 128 << 10

// backlog bounds the bytes that are queued for peers that read slowly. A dropped device loses nothing, because it reconnects
// and gets the full list.
type backlog struct {
	mu   sync.Mutex
	slow map[*conn]struct{}
}

// queued is called after a message of this size is queued for c. The caller holds the lock of c's tenant.
func (b *backlog) queued(c *conn, size int) {
	if now := c.socket.Queued(); now/backlogStep != (now-size)/backlogStep {
		b.check(c, now)
	}
}

func (b *backlog) check(c *conn, queued int) {
	if queued > maxQueue || queued > maxGuestQueue && c.isGuest() {
		c.drop("slow")
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.slow[c] = struct{}{}
	b.trim(maxTenantQueue, c.tenant)
	b.trim(maxNodeQueue, nil)
}

// trim drops the connection with the longest queue, if the queues together are over limit. It considers one tenant's
// connections, or all of them if of is nil.
func (b *backlog) trim(limit int, of *tenant) {
	var longest *conn
	total, most := 0, 0
	for c := range b.slow {
		switch queued := c.socket.Queued(); {
		case queued < backlogStep:
			delete(b.slow, c)
		case of == nil || c.tenant == of:
			total += queued
			if queued > most {
				longest, most = c, queued
			}
		}
	}
	if total > limit {
		longest.drop("slow")
	}
}
