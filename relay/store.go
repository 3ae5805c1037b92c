package relay

import (
	"context"
	"errors"

	"golang.org/x/time/rate"

	"assent/store/relaydb"
	"assent/wire"
)

var errStore = wire.Errorf(wire.CodeStorage, "the relay cannot use its store just now")

// storeJob is work that may wait for the store. It runs without the tenant's lock.
type storeJob func(ctx context.Context) error

// store runs jobs on the relay's store within a time limit, and reports their faults to the operator.
type store struct {
	*relaydb.Store
	node *shared
	// logging keeps a store that is down from flooding the log.
	logging rate.Sometimes
}

// try runs a job once. It wraps any error in errStore, which is all that a client is told.
func (s *store) try(job storeJob) error {
	ctx, stop := context.WithTimeout(s.node.ctx, storeWithin)
	defer stop()
	err := job(ctx)
	if err == nil {
		return nil
	}
	return errors.Join(s.failed(err), err)
}

// retry runs a job until it succeeds, the store turns out to be damaged, or Close stops waiting.
func (s *store) retry(job storeJob) {
	for {
		if err := s.try(job); err == nil || errors.Is(err, relaydb.ErrDamaged) || !sleep(s.node.ctx, retryAfter) {
			return
		}
	}
}

func (s *store) failed(err error) error {
	s.node.metrics.storeFaults.Inc()
	s.logging.Do(func() { s.node.log.Error("the relay's store failed", "fault", err) })
	return errStore
}

// host returns a host's record, or nil if there is none or the store fails.
func (s *store) host(id wire.Party) (record *relaydb.Host) {
	_ = s.try(func(ctx context.Context) (err error) {
		record, err = s.Host(ctx, id)
		return err
	})
	return record
}

func (s *store) countHosts(token wire.Hash) (count int, _ error) {
	err := s.try(func(ctx context.Context) (err error) {
		count, err = s.CountHosts(ctx, token)
		return err
	})
	return count, err
}

// awaitAddress retries until the store returns a device's address. It is for pushes that have no record in the store, which no
// sweep would try again.
func (s *store) awaitAddress(key relaydb.Key) (address *relaydb.Address) {
	s.retry(func(ctx context.Context) (err error) {
		address, err = s.Address(ctx, key.Host, key.Device)
		return err
	})
	return address
}
