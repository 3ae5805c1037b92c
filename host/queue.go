package host

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"assent/wire"
)

const (
	// messageOverhead is about what a waiting message takes in memory, besides its text.
	messageOverhead = 512
	// largeCardRate is how many bytes of large cards go to each device in a second, after a first burst of MaxFrame. Even a
	// slow link carries more than that. So large cards do not pile up in the network or the relay, where small cards could not
	// overtake them.
	largeCardRate = 512 << 10
	// batchBytes bounds the cards of one batch, so that a batch does not hold up other messages for long.
	batchBytes = 4 * wire.LargeCard
	// slowAfter is how long a message may wait before that counts as a fault.
	slowAfter = 10 * time.Second
)

// queue carries messages to the one goroutine that writes to a connection. That goroutine also seals them. Adding a message
// never blocks, and small messages overtake large ones. A queue that overflows ends its connection, and the other side gets
// everything again when it reconnects.
type queue struct {
	limit int
	wake  chan struct{}

	mu           sync.Mutex
	small, large list.List
	byTopic      map[topic]*list.Element
	bytes        int
	overflow     bool
	pace         map[wire.Party]*rate.Limiter
	// lastSender is the sender of the last large card. Another sender's card goes next, if there is one.
	lastSender string
}

// topic identifies one request or call for one device. Of the queued messages with the same topic, only the latest is sent.
type topic struct {
	to    wire.Party
	id    wire.ID
	reply bool
}

// message is either a text, or an envelope that is sealed just before it is written. A message with neither ends the
// connection, once the small messages before it have been written.
type message struct {
	text     []byte
	envelope *outgoing
	topic    topic
	// size is about how many bytes it has.
	size int
	// inOrder keeps later messages from passing a large one.
	inOrder bool
	// sender names who asks, and is set only for a card. A card's text does not count towards the queue's limit, because the
	// open request keeps that text in memory anyway.
	sender   string
	queuedAt time.Time
}

func (m *message) memory() int {
	if m.sender != "" {
		return messageOverhead
	}
	return messageOverhead + m.size
}

var (
	errOverflow = errors.New("the other side does not read")
	errFinished = errors.New("nothing more to send")
)

// newQueue returns a queue that holds up to limit bytes.
func newQueue(limit int) *queue {
	return &queue{limit: limit, wake: make(chan struct{}, 1), byTopic: map[topic]*list.Element{}, pace: map[wire.Party]*rate.Limiter{}}
}

func (q *queue) listOf(m *message) *list.List {
	if m.size > wire.LargeCard && !m.inOrder {
		return &q.large
	}
	return &q.small
}

// add queues a message. It replaces an earlier message with the same topic, so a card that ends before it is sent is never
// sent.
func (q *queue) add(m message) {
	q.mu.Lock()
	defer q.mu.Unlock()
	m.queuedAt = time.Now()
	if earlier := q.byTopic[m.topic]; earlier != nil {
		if old := messageIn(earlier); q.listOf(old) == q.listOf(&m) {
			m.queuedAt = old.queuedAt
			q.bytes += m.memory() - old.memory()
			*old = m
			return
		}
		q.remove(earlier)
	}
	q.overflow = q.overflow || q.bytes > q.limit
	if !q.overflow {
		q.bytes += m.memory()
		element := q.listOf(&m).PushBack(&m)
		if m.topic != (topic{}) {
			q.byTopic[m.topic] = element
		}
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func messageIn(element *list.Element) *message {
	m, _ := element.Value.(*message)
	return m
}

func (q *queue) remove(element *list.Element) *message {
	m := messageIn(element)
	q.listOf(m).Remove(element)
	delete(q.byTopic, m.topic)
	q.bytes -= m.memory()
	return m
}

// next removes and returns what to write now: nothing, one message, or the messages of one batch. held is true if it returns
// nothing because the large cards must wait for their rate limit.
func (q *queue) next() (messages []*message, held bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.overflow {
		return nil, false, errOverflow
	}
	if q.small.Len() > 0 {
		return q.nextSmall(), false, nil
	}
	if m := q.nextLarge(); m != nil {
		return []*message{m}, false, nil
	}
	return nil, q.large.Len() > 0, nil
}

// nextSmall removes the first small message, and the following messages for the same device that can share its envelope. It
// skips only envelopes for other devices, so each device gets its small messages in order.
func (q *queue) nextSmall() []*message {
	first := q.remove(q.small.Front())
	batch, size := []*message{first}, first.size
	if !first.envelope.mayBatch() {
		return batch
	}
	// Each request queues one message for every device, so a full batch for one device is spread over at most this many.
	const lookAhead = wire.MaxBatch * wire.MaxDevices
	element := q.small.Front()
	for looked := 0; element != nil && looked < lookAhead && len(batch) < wire.MaxBatch && size < batchBytes; looked++ {
		m, following := messageIn(element), element.Next()
		switch {
		case m.envelope != nil && m.topic.to != first.topic.to:
		case m.envelope.mayBatch() && m.envelope.kind == first.envelope.kind:
			batch, size = append(batch, q.remove(element)), size+m.size
		default:
			return batch
		}
		element = following
	}
	return batch
}

// nextLarge removes the first large message that may be sent now, or returns nil. The senders of cards take turns.
func (q *queue) nextLarge() *message {
	var chosen *list.Element
	for element := q.large.Front(); element != nil; element = element.Next() {
		m := messageIn(element)
		if m.sender == "" {
			return q.remove(element)
		}
		if q.maySend(m) && (chosen == nil || messageIn(chosen).sender == q.lastSender && m.sender != q.lastSender) {
			chosen = element
		}
	}
	if chosen == nil {
		return nil
	}
	m := q.remove(chosen)
	q.lastSender = m.sender
	q.paceOf(m).ReserveN(time.Now(), min(m.size, wire.MaxFrame))
	return m
}

// maySend reports whether the rate limit lets a large card go now. Once a quarter of the burst is used, a card must also have
// waited for a second. A source that asks and withdraws in a loop then uses no more bandwidth.
func (q *queue) maySend(m *message) bool {
	left := q.paceOf(m).Tokens()
	return left > wire.MaxFrame*3/4 || left > 0 && time.Since(m.queuedAt) >= time.Second
}

func (q *queue) paceOf(m *message) *rate.Limiter {
	if q.pace[m.topic.to] == nil {
		q.pace[m.topic.to] = rate.NewLimiter(largeCardRate, wire.MaxFrame)
	}
	return q.pace[m.topic.to]
}

// drain writes messages until ctx ends, a write fails, the queue overflows, or it reaches the message that ends the
// connection.
func (q *queue) drain(ctx context.Context, write func([]*message) error) error {
	const lookAgain = 100 * time.Millisecond
	for ctx.Err() == nil {
		messages, held, err := q.next()
		switch {
		case err != nil:
			return err
		case messages == nil:
			var turn <-chan time.Time
			if held {
				turn = time.After(lookAgain)
			}
			select {
			case <-ctx.Done():
			case <-q.wake:
			case <-turn:
			}
		case messages[0].text == nil && messages[0].envelope == nil:
			return errFinished
		default:
			if err := write(messages); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// delay returns an error if a message has waited for longer than slowAfter. It may be called on a nil queue.
func (q *queue) delay() error {
	if q == nil {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, first := range []*list.Element{q.small.Front(), q.large.Front()} {
		if first != nil && time.Since(messageIn(first).queuedAt) > slowAfter {
			return fmt.Errorf("requests reach the devices late: %d messages wait to go to the relay, %d of them large, and one has waited for %v",
				q.small.Len()+q.large.Len(), q.large.Len(), time.Since(messageIn(first).queuedAt).Round(time.Second))
		}
	}
	return nil
}
