package relay

import (
	"context"
	"sync"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// sweepers is how many tenants' due requests a node works on at once.
const sweepers = 32

// sweep advances every held request that is due, whichever node stored it.
func (r *Relay) sweep() {
	byHost := map[wire.Party][]relaydb.Key{}
	_ = r.store.try(func(ctx context.Context) error {
		keys, err := r.store.Due(ctx, time.Now())
		for _, key := range keys {
			byHost[key.Host] = append(byHost[key.Host], key)
		}
		return err
	})
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	turns := make(chan struct{}, sweepers)
	for host, keys := range byHost {
		turns <- struct{}{}
		sweeping.Go(func() {
			r.sweepTenant(host, keys)
			<-turns
		})
	}
}

// sweepTenant gives a tenant one turn of at most sweepEvery, so that one with very many requests delays no other for long.
func (r *Relay) sweepTenant(host wire.Party, keys []relaydb.Key) {
	t, began := r.tenants.acquire(host), time.Now()
	defer r.tenants.release(host)
	if r.store.try(t.sync.load) != nil {
		return
	}
	for _, key := range keys {
		if r.stopping() || time.Since(began) > sweepEvery {
			return
		}
		_ = r.store.try(func(ctx context.Context) error {
			return t.alerts.advance(ctx, key, func(h *relaydb.Held) *relaydb.Held { return h })
		})
	}
}
