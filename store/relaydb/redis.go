package relaydb

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"assent/store/internal/boltfile"
	"assent/wire"
)

// Keys in Redis. A table of one host is a hash, "assent:{S}:TABLE:HOST". S is a shard, the first hex
// digit of the host's id, and "assent:{S}:due" sorts that shard's held requests by when they are
// due. The braces put both in one slot of a Cluster, so that one script changes them together.
const (
	keyPrefix = "assent:"
	shards    = 16
	// dueBatch is how many due rows one call takes from each shard.
	dueBatch = 1000
)

// swapScript takes the hash and the due list, then: field, old value, new value, due, life, row.
const swapScript = `
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
if ARGV[3] == '' then redis.call('HDEL', KEYS[1], ARGV[1]) else redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end
if ARGV[4] == '0' then redis.call('ZREM', KEYS[2], ARGV[6]) else redis.call('ZADD', KEYS[2], ARGV[4], ARGV[6]) end
if ARGV[5] ~= '0' and redis.call('PTTL', KEYS[1]) < tonumber(ARGV[5]) then redis.call('PEXPIRE', KEYS[1], ARGV[5]) end
return 1`

// redisServer is the backend that nodes share.
type redisServer struct {
	client redis.UniversalClient
	script *redis.Script
}

// OpenRedis opens the store at an address of one of these forms, each also with "rediss" for TLS:
//
//	redis://[[user]:password@]host:port[/db]
//	redis+sentinel://host:port[/db]?master_name=NAME[&addr=host:port]…
//	redis+cluster://host:port[?addr=host:port]…
//
// With TLS, "ca_file=PATH" names the authorities to trust in place of the system's.
// It refuses a store that is newer or damaged, and leaves it untouched.
func OpenRedis(ctx context.Context, address string) (*Store, error) {
	client, name, err := dialRedis(address)
	if err != nil {
		return nil, err
	}
	r := &redisServer{client: client, script: redis.NewScript(swapScript)}
	if err := r.checkFormat(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the relay's store in Redis at %s: %w", name, err), client.Close())
	}
	store, err := newStore(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("cannot open the relay's store in Redis at %s: %w", name, err)
	}
	return store, nil
}

// checkFormat also marks a store that has no version yet.
func (r *redisServer) checkFormat(ctx context.Context) error {
	const key = keyPrefix + formatKey
	err := r.client.SetNX(ctx, key, format, 0).Err()
	found := ""
	if err == nil {
		found, err = r.client.Get(ctx, key).Result()
	}
	if err != nil && !redis.HasErrorPrefix(err, "WRONGTYPE") {
		return err
	}
	return boltfile.CheckFormat(found, format)
}

func shardPrefix(shard byte) string { return fmt.Sprintf("%s{%x}:", keyPrefix, shard) }

func hashKey(t table, host wire.Party) string {
	return shardPrefix(host[0]/shards) + string(t) + ":" + host.String()
}

func dueKey(shard byte) string { return shardPrefix(shard) + "due" }

func (r *redisServer) get(ctx context.Context, at row) ([]byte, error) {
	value, err := r.client.HGet(ctx, hashKey(at.table, at.host), at.name).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, err
}

func (r *redisServer) swap(ctx context.Context, at row, c change) (bool, error) {
	var due int64
	if !c.due.IsZero() {
		due = c.due.UnixMilli() + 1 // Rounded up, so that a row is never returned before its time.
	}
	keys := []string{hashKey(at.table, at.host), dueKey(at.host[0] / shards)}
	return r.script.Run(ctx, r.client, keys, at.name, c.old, c.value, due, c.life.Milliseconds(), at.String()).Bool()
}

func (r *redisServer) names(ctx context.Context, t table, host wire.Party) ([]string, error) {
	return r.client.HKeys(ctx, hashKey(t, host)).Result()
}

func (r *redisServer) owners(ctx context.Context, t table) ([]wire.Party, error) {
	var (
		mu  sync.Mutex
		ids []string
	)
	scan := func(ctx context.Context, server redis.Cmdable) error {
		keys := server.Scan(ctx, 0, keyPrefix+"{?}:"+string(t)+":*", dueBatch).Iterator()
		mu.Lock()
		defer mu.Unlock()
		for key := range keys.Vals(ctx) {
			ids = append(ids, key[strings.LastIndex(key, ":")+1:])
		}
		return keys.Err()
	}
	var err error
	if cluster, ok := r.client.(*redis.ClusterClient); ok {
		err = cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error { return scan(ctx, master) })
	} else {
		err = scan(ctx, r.client)
	}
	return parseOwners(ids), err
}

func (r *redisServer) alive(ctx context.Context, node wire.ID) (bool, error) {
	n, err := r.client.Exists(ctx, nodeKey(node)).Result()
	return n > 0, err
}

func (r *redisServer) due(ctx context.Context, now time.Time) (rows []row, _ error) {
	pipe := r.client.Pipeline()
	lists := make([]*redis.StringSliceCmd, shards)
	for shard := range byte(shards) {
		lists[shard] = pipe.ZRangeArgs(ctx, redis.ZRangeArgs{
			Key: dueKey(shard), ByScore: true, Start: "-inf", Stop: strconv.FormatInt(now.UnixMilli(), 10), Count: dueBatch,
		})
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	for _, list := range lists {
		for _, text := range list.Val() {
			at, err := parseRow(text)
			if err != nil {
				return nil, err
			}
			rows = append(rows, at)
		}
	}
	return rows, nil
}

// subscribe returns once Redis has confirmed, so that no early message is lost. A fault shows at the first read.
func (r *redisServer) subscribe(ctx context.Context, channel string) *redis.PubSub {
	subscribe := r.client.Subscribe
	if r.clustered() {
		subscribe = r.client.SSubscribe
	}
	inbox := subscribe(ctx, channel)
	_, _ = inbox.ReceiveTimeout(ctx, nodeLife)
	return inbox
}

// publish uses sharded channels in a Cluster, where a plain PUBLISH goes to any server and so loses its order.
func (r *redisServer) publish(ctx context.Context, pipe redis.Pipeliner, channel string, message []byte) {
	if r.clustered() {
		pipe.SPublish(ctx, channel, message)
	} else {
		pipe.Publish(ctx, channel, message)
	}
}

func (r *redisServer) clustered() bool {
	_, clustered := r.client.(*redis.ClusterClient)
	return clustered
}

func (*redisServer) sync(context.Context) error { return nil }

func (r *redisServer) ping(ctx context.Context) error { return r.client.Ping(ctx).Err() }

func (r *redisServer) close() error { return r.client.Close() }
