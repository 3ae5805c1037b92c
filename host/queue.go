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
	// Large cards go to each device at largeCardRate bytes a second, after a first MaxFrame. That is less than a slow link
	// carries, so no backlog builds up in the network or the relay, where small cards could not pass it.
	largeCardRate = 512 << 10
	// batchBytes bounds the cards of one batch, so that a batch does not hold up other messages for long.
	batchBytes = 4 * wire.LargeCard
	// slowAfter is how long a message may wait before that counts as a fault.
	slowAfter = 10 * time.Second
)

// queue carries messages to the one goroutine that writes a connection, which also does the work
// of making them. Adding never waits, and small messages pass large ones. A queue that overflows
// ends its connection, and the other side gets everything again when it reconnects.
type queue struct {
	limit int
	wake  chan struct{}

	mu           sync.Mutex
	small, large list.List
	byTopic      map[topic]*list.Element
	bytes        int
	overflow     bool
	pace         map[wire.Party]*rate.Limiter
	// lastSender is whose large card went last. Another's goes next.
	lastSender string
}

// topic is a request or a call, for one device. Only the latest message on a topic is sent.
type topic struct {
	to    wire.Party
	id    wire.ID
	reply bool
}

// message is something to write: a text, or an envelope that is sealed when its turn comes.
// A message with neither ends the connection, after the small messages before it.
type message struct {
	text     []byte
	envelope *outgoing
	topic    topic
	// size is about how many bytes it has.
	size int
	// inOrder keeps later messages from passing a large one.
	inOrder bool
	// sender is set for a card, and names who asks. A card's text is not counted, since its open request holds that anyway.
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

// add queues a message. It takes the place of an earlier one on its topic, so an outcome drops a card that is still unsent.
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

// next takes out what to write now: nothing, one message, or the messages of one batch.
// held says that large cards wait for their turn.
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

// nextSmall takes out the first small message, and the next ones for the same device if they can share its envelope.
// These pass only envelopes for other devices, so each device gets its small messages in their order.
func (q *queue) nextSmall() []*message {
	first := q.remove(q.small.Front())
	batch, size := []*message{first}, first.size
	if !first.envelope.mayBatch() {
		return batch
	}
	// The messages of a flood go to the devices in turn, so this many hold a whole batch for each.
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

// nextLarge takes out the first large message that may go now, if there is one. Senders of cards take turns.
func (q *queue) nextLarge() *message {
	var chosen *list.Element
	for element := q.large.Front(); element != nil; element = element.Next() {
		m := messageIn(element)
		if m.sender == "" {
			return q.remove(element)
		}
		if q.mayGo(m) && (chosen == nil || messageIn(chosen).sender == q.lastSender && m.sender != q.lastSender) {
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

// mayGo reports whether a large card has its turn. Once many have gone out, it first has to stay open for a moment,
// so that a source which asks and withdraws in a loop uses none of the link.
func (q *queue) mayGo(m *message) bool {
	left := q.paceOf(m).Tokens()
	return left > wire.MaxFrame*3/4 || left > 0 && time.Since(m.queuedAt) >= time.Second
}

func (q *queue) paceOf(m *message) *rate.Limiter {
	if q.pace[m.topic.to] == nil {
		q.pace[m.topic.to] = rate.NewLimiter(largeCardRate, wire.MaxFrame)
	}
	return q.pace[m.topic.to]
}

// drain writes messages until ctx ends or it has a reason to stop.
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

// delay returns an error if a message has waited for long. A nil queue has none.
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
