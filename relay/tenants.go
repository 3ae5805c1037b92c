package relay

import (
	"maps"
	"slices"
	"sync"

	"assent/wire"
)

// tenants is every tenant that is in use on a node.
type tenants struct {
	shared *shared
	mu     sync.Mutex
	byHost map[wire.Party]*tenant
}

// acquire returns a host's tenant, which the caller must release.
func (all *tenants) acquire(host wire.Party) *tenant {
	all.mu.Lock()
	defer all.mu.Unlock()
	t := all.byHost[host]
	if t == nil {
		t = newTenant(all.shared, host)
		all.byHost[host] = t
	}
	t.users++
	return t
}

func (all *tenants) release(host wire.Party) {
	all.mu.Lock()
	defer all.mu.Unlock()
	t := all.byHost[host]
	t.users--
	if t.users == 0 {
		delete(all.byHost, host)
	}
}

// with calls visit with a host's tenant, under that tenant's lock.
func (all *tenants) with(host wire.Party, visit func(*tenant)) {
	t := all.acquire(host)
	defer all.release(host)
	t.locked(func() { visit(t) })
}

// each calls visit for every tenant, under that tenant's lock.
func (all *tenants) each(visit func(*tenant)) {
	all.mu.Lock()
	hosts := slices.Collect(maps.Keys(all.byHost))
	all.mu.Unlock()
	for _, host := range hosts {
		all.with(host, visit)
	}
}
