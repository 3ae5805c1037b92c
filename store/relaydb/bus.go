package relaydb

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"assent/wire"
)

const (
	// beatEvery is how often a node sends a heartbeat, and nodeLife how long it counts as alive after one.
	beatEvery = time.Second
	nodeLife  = 6 * time.Second
	// Past busyBytes of unsent messages, Wait holds senders back. Past fullBytes, messages are dropped.
	busyBytes = 4 << 20
	fullBytes = 256 << 20
	// busHeader is the sender's id and the message's number.
	busHeader = len(wire.ID{}) + 8
)

// Listener is told what arrives for a node on the bus. None of its functions may block.
type Listener struct {
	// Message is called in the order in which each other node sent.
	Message func(from wire.ID, message []byte)
	// Lost says that messages may have been lost, or that other nodes took this one for dead.
	Lost func()
	// Gone says that a node has stopped or died.
	Gone func(node wire.ID)
}

// Bus carries messages between the nodes that share a Redis. Pub/sub can lose a message
// silently, so each message is numbered, and a heartbeat follows the last one. A gap is thus always reported.
type Bus struct {
	store    *Store
	redis    *redisServer
	self     wire.ID
	listener Listener
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu      sync.Mutex
	changed sync.Cond
	peers   map[wire.ID]*peer
	unsent  []outgoing
	bytes   int
	closed  bool
}

// peer is another node that is thought to live, with the numbers of the last messages to and from it.
type peer struct{ sent, got uint64 }

type outgoing struct {
	to   wire.ID
	data []byte
}

// Join puts a node on the bus, at once or as soon as Redis answers. A store that no other
// node can share has no bus, and returns nil.
func (s *Store) Join(node wire.ID, listener Listener) *Bus {
	server, shared := s.backend.(*redisServer)
	if !shared {
		return nil
	}
	ctx, stop := context.WithCancel(context.Background())
	b := &Bus{store: s, redis: server, self: node, listener: listener, stop: stop, peers: map[wire.ID]*peer{}}
	b.changed.L = &b.mu
	inbox := server.subscribe(ctx, nodeKey(node))
	_, _ = b.renew(ctx)
	b.running.Go(func() { b.receive(ctx, inbox) })
	b.running.Go(func() { b.beat(ctx) })
	b.running.Go(b.publish)
	return b
}

// nodeKey is both a node's channel, and the key that exists while it lives.
func nodeKey(node wire.ID) string { return keyPrefix + "node:" + node.String() }

// Send queues the concatenation of parts for another node. It never blocks.
func (b *Bus) Send(to wire.ID, parts ...[]byte) {
	data := slices.Concat(append([][]byte{make([]byte, busHeader)}, parts...)...)
	copy(data, b.self[:])
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.peer(to)
	p.sent++
	if b.closed || b.bytes+len(data) > fullBytes {
		return
	}
	binary.BigEndian.PutUint64(data[len(b.self):], p.sent)
	b.unsent, b.bytes = append(b.unsent, outgoing{to, data}), b.bytes+len(data)
	b.changed.Broadcast()
}

// Busy reports whether Wait would block.
func (b *Bus) Busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes > busyBytes
}

// Wait returns once the queue is short. A sender calls it while it holds no lock.
func (b *Bus) Wait() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.bytes > busyBytes && !b.closed {
		b.changed.Wait()
	}
}

// Alive reports whether a node lives. If so, Gone is called when it dies.
func (b *Bus) Alive(ctx context.Context, node wire.ID) (bool, error) {
	alive, err := b.redis.alive(ctx, node)
	if alive {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.peer(node)
	}
	return alive, err
}

// Close sends what is queued, and tells the other nodes that this one is gone.
func (b *Bus) Close() {
	b.mu.Lock()
	b.closed = true
	b.changed.Broadcast()
	b.mu.Unlock()
	b.stop()
	b.running.Wait()
	ctx, stop := context.WithTimeout(context.Background(), beatEvery)
	defer stop()
	b.redis.client.Del(ctx, nodeKey(b.self))
}

func (b *Bus) peer(node wire.ID) *peer {
	if b.peers[node] == nil {
		b.peers[node] = &peer{}
	}
	return b.peers[node]
}

// publish sends all that has gathered in one pipeline. What fails shows as a gap at its receiver.
func (b *Bus) publish() {
	for batch := b.nextBatch(nil); batch != nil; batch = b.nextBatch(batch) {
		ctx, stop := context.WithTimeout(context.Background(), nodeLife)
		pipe := b.redis.client.Pipeline()
		for _, message := range batch {
			b.redis.publish(ctx, pipe, nodeKey(message.to), message.data)
		}
		_, _ = pipe.Exec(ctx)
		stop()
	}
}

// nextBatch waits for messages, and returns nil once the bus is closed and empty.
func (b *Bus) nextBatch(done []outgoing) (batch []outgoing) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, message := range done {
		b.bytes -= len(message.data)
	}
	b.changed.Broadcast()
	for b.unsent == nil && !b.closed {
		b.changed.Wait()
	}
	batch, b.unsent = b.unsent, nil
	return batch
}

// receive subscribes afresh after any fault, since in a Cluster the channel may have moved.
func (b *Bus) receive(ctx context.Context, inbox *redis.PubSub) {
	for {
		b.read(ctx, inbox)
		select {
		case <-ctx.Done():
			return
		case <-time.After(beatEvery / 10):
			inbox = b.redis.subscribe(ctx, nodeKey(b.self))
		}
	}
}

func (b *Bus) read(ctx context.Context, inbox *redis.PubSub) {
	defer inbox.Close()
	defer context.AfterFunc(ctx, func() { _ = inbox.Close() })()
	for {
		// The node's own heartbeat comes every second, so the connection is dead if nothing arrives for this long.
		received, err := inbox.ReceiveTimeout(ctx, nodeLife)
		if err != nil {
			return
		}
		if message, ok := received.(*redis.Message); ok {
			b.take([]byte(message.Payload))
		}
	}
}

func (b *Bus) take(data []byte) {
	if len(data) < busHeader {
		return
	}
	from, number := wire.ID(data), binary.BigEndian.Uint64(data[len(wire.ID{}):])
	b.mu.Lock()
	p := b.peer(from)
	inOrder := number == p.got+1
	p.got = number
	b.mu.Unlock()
	if !inOrder {
		b.listener.Lost()
	}
	if len(data) > busHeader {
		b.listener.Message(from, data[busHeader:])
	}
}

func (b *Bus) beat(ctx context.Context) {
	tick := time.NewTicker(beatEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		within, stop := context.WithTimeout(ctx, nodeLife)
		lapsed, err := b.renew(within)
		if lapsed {
			b.listener.Lost()
		}
		if err == nil {
			b.callPeers(within)
		}
		stop()
	}
}

// renew says that this node lives, and reports whether Redis had forgotten it.
// Redis may then have forgotten everything, so the store's format and id are written again too.
func (b *Bus) renew(ctx context.Context) (lapsed bool, err error) {
	err = b.redis.client.SetArgs(ctx, nodeKey(b.self), format, redis.SetArgs{TTL: nodeLife, Get: true}).Err()
	if !errors.Is(err, redis.Nil) {
		return false, err
	}
	_ = b.redis.checkFormat(ctx)
	_, _ = b.store.establishID(ctx, b.store.id)
	return true, nil
}

// callPeers sends each living node an empty message, and forgets the others.
func (b *Bus) callPeers(ctx context.Context) {
	b.mu.Lock()
	b.peer(b.self)
	nodes := slices.Collect(maps.Keys(b.peers))
	b.mu.Unlock()
	for _, node := range nodes {
		if alive, err := b.Alive(ctx, node); alive || err != nil {
			b.Send(node)
			continue
		}
		b.mu.Lock()
		delete(b.peers, node)
		b.mu.Unlock()
		b.listener.Gone(node)
	}
}
