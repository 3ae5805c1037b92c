package relay

// storeQueue holds a tenant's jobs on the store. A goroutine runs them in order, and exists only while there are jobs. So
// routing never waits for the store, and no tenant waits for another.
type storeQueue struct {
	*scope
	jobs []storeJob
	busy bool
}

// full reports whether clients' messages that need the store must be refused. The relay's own jobs are still added.
func (q *storeQueue) full() bool { return len(q.jobs) >= maxStoreJobs }

// add queues a job, which is retried for as long as it fails. It must be called from a goroutine that Close waits for.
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
