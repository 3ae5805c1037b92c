package relay

// storeQueue is a tenant's work on the store. It is done in order by a goroutine that exists only
// while there is some, so routing never waits for the store, nor one tenant for another.
type storeQueue struct {
	*scope
	jobs []storeJob
	busy bool
}

// full tells those who take a client's message to refuse it. What the relay owes of itself is still added.
func (q *storeQueue) full() bool { return len(q.jobs) >= maxStoreJobs }

// add queues a job, which is tried again for as long as it fails. Its caller is one that Close waits for.
func (q *storeQueue) add(job storeJob) {
	q.jobs = append(q.jobs, job)
	if !q.busy {
		q.busy = true
		q.inBackground(q.drain)
	}
}

func (q *storeQueue) drain() {
	for {
		var batch []storeJob
		q.locked(func() { batch, q.jobs, q.busy = q.jobs, nil, len(q.jobs) > 0 })
		if len(batch) == 0 {
			return
		}
		for _, job := range batch {
			q.store.retry(job)
		}
	}
}
