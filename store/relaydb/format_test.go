package relaydb_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

// The sample is what each file in testdata holds. Those files are never written again.
var (
	sampleTime     = time.Date(2100, 1, 2, 3, 4, 5, 0, time.UTC)
	sampleKey      = relaydb.Key{Host: wire.Sum([]byte("host")), Device: wire.Sum([]byte("device")), ID: wire.ID{1, 2, 3}}
	sampleToken    = relaydb.Token{Hash: wire.Sum([]byte("token")), Name: "family", Made: sampleTime, Revoked: true}
	sampleHost     = relaydb.Host{Rev: 7, Keys: []byte("keys"), Token: sampleToken.Hash, Roster: []wire.Party{sampleKey.Device}}
	samplePresence = relaydb.NodePresence{Node: wire.ID{9}, Rev: 3, Host: 4, Devices: sampleHost.Roster}
	sampleAddress  = relaydb.Address{
		Subscription: wire.Subscription{
			Service: wire.WebPush, Endpoint: "https://push.example.org/a", P256DH: []byte("p"), Auth: []byte("a"),
			VAPID: []byte("v"), App: "https://app.example.org/", Remind: true,
		},
		State: wire.PushState{Service: wire.WebPush, Fault: "busy"}, Registered: sampleTime,
	}
	sampleHeld = relaydb.Held{
		Deadline: sampleTime.Add(time.Hour), Due: sampleTime, Banner: []byte("banner"), Hint: []byte("hint"),
		AlertAt: sampleTime.Add(time.Second), RemindAt: sampleTime.Add(time.Minute), Pushed: true, Ended: true, Claim: wire.ID{9},
	}
)

func writeSample(s *relaydb.Store) {
	ctx := context.Background()
	must.Do(s.UpdateHost(ctx, sampleKey.Host, put(&sampleHost)))
	must.Do(s.UpdateAddress(ctx, sampleKey.Host, sampleKey.Device, put(&sampleAddress)))
	must.Do(s.UpdateHeld(ctx, sampleKey, put(&sampleHeld)))
	must.Do(s.PutPresence(ctx, sampleKey.Host, samplePresence))
	must.Do(s.PutToken(ctx, sampleToken))
}

func checkSample(t *testing.T, s *relaydb.Store) {
	t.Helper()
	ctx := t.Context()
	testkit.Equal(t, must.Get(s.Host(ctx, sampleKey.Host)), &sampleHost)
	testkit.Equal(t, must.Get(s.Address(ctx, sampleKey.Host, sampleKey.Device)), &sampleAddress)
	testkit.Equal(t, peek(s, sampleKey), &sampleHeld)
	testkit.Equal(t, slices.Contains(must.Get(s.Due(ctx, sampleTime.Add(time.Second))), sampleKey), true)
	testkit.Equal(t, must.Get(s.Presences(ctx, sampleKey.Host)), []relaydb.NodePresence{samplePresence})
	testkit.Equal(t, must.Get(s.Tokens(ctx)), []relaydb.Token{sampleToken})
}

func boltFixture(t *testing.T) string {
	zipped := must.Get(gzip.NewReader(bytes.NewReader(must.Get(os.ReadFile("testdata/format-1.db.gz")))))
	return testkit.TempFile(t, "file", must.Get(io.ReadAll(zipped)))
}

// redisFixture loads testdata's commands, one JSON array to a line.
func redisFixture(t *testing.T) *redistest.Server {
	server := redistest.Start(t)
	for line := range bytes.Lines(must.Get(os.ReadFile("testdata/format-1.redis.jsonl"))) {
		var command []any
		must.Do(json.Unmarshal(line, &command))
		must.Do(server.Client.Do(t.Context(), command...).Err())
	}
	return server
}

func TestEveryStoredFormatStillOpens(t *testing.T) {
	t.Parallel()
	for id, s := range map[string]*relaydb.Store{
		"3e350337907577441a79d0b15c735372": must.Get(relaydb.OpenBolt(boltFixture(t))),
		"68154931bcada618b7ef3cdd9690d8a9": must.Get(relaydb.OpenRedis(t.Context(), redisFixture(t).URL)),
	} {
		checkSample(t, s)
		testkit.Equal(t, s.ID().String(), id)
		must.Do(s.Close())
	}
	testkit.Equal(t, must.Get(relaydb.TokenDir("testdata/format-1-tokens").Tokens(t.Context())), []relaydb.Token{sampleToken})
}

func TestAStoredAddressOfANativeAppStillOpens(t *testing.T) {
	t.Parallel()
	const stored = `eec54b8e{"subscription":{"service":"fcm","token":"t","installation":"i","sandbox":true,"generic":true},"state":{"service":"fcm","dropped":true,"fault":"gone"}}`
	server := redisFixture(t)
	must.Do(server.Client.HSet(t.Context(), "assent:{4}:push:"+sampleKey.Host.String(), sampleKey.Device.String(), stored).Err())
	s := must.Get(relaydb.OpenRedis(t.Context(), server.URL))
	defer s.Close()
	testkit.Equal(t, must.Get(s.Address(t.Context(), sampleKey.Host, sampleKey.Device)), &relaydb.Address{
		Subscription: wire.Subscription{Service: wire.FCM, Token: "t", Installation: "i", Sandbox: true, Generic: true},
		State:        wire.PushState{Service: wire.FCM, Dropped: true, Fault: "gone"},
	})
}

func refused(t *testing.T, err, want error, name string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), name) {
		t.Fatalf("got %v, want %q and the name %s", err, want, name)
	}
}

func editBolt(edit func(*bbolt.Tx) error) func(string) {
	return func(path string) {
		db := must.Get(bbolt.Open(path, 0o600, nil))
		must.Do(errors.Join(db.Update(edit), db.Close()))
	}
}

func editBytes(edit func([]byte) []byte) func(string) {
	return func(path string) {
		must.Do(os.WriteFile(path, edit(must.Get(os.ReadFile(path))), 0o600))
	}
}

func TestANewerOrDamagedFileIsRefusedByNameAndLeftUntouched(t *testing.T) {
	t.Parallel()
	const page = 4096
	for name, spoil := range map[string]func(path string){
		"newer":           editBolt(func(tx *bbolt.Tx) error { return tx.Bucket([]byte("relay")).Put([]byte("format"), []byte("2")) }),
		"another's store": editBolt(func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("relay")) }),
		"no rows":         editBolt(func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("rows")) }),
		"text":            editBytes(func([]byte) []byte { return []byte("not a store") }),
		"cut short":       editBytes(func(data []byte) []byte { return data[:2*page+100] }),
		"a changed byte":  editBytes(func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(`"rev":7`), []byte(`"rev":8`)) }),
		"wiped pages": editBytes(func(data []byte) []byte {
			return append(data[:2*page], bytes.Repeat([]byte{0xff}, len(data)-2*page)...)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			path, want := boltFixture(t), relaydb.ErrDamaged
			spoil(path)
			if name == "newer" {
				want = relaydb.ErrNewer
			}
			before := must.Get(os.ReadFile(path))
			_, err := relaydb.OpenBolt(path)
			refused(t, err, want, path)
			testkit.Equal(t, bytes.Equal(must.Get(os.ReadFile(path)), before), true)
		})
	}
}

func TestWhatWasSyncedIsInTheFileThoughTheStoreIsNeverClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "relay.db")
	s := must.Get(relaydb.OpenBolt(path))
	defer s.Close()
	writeSample(s)
	must.Do(s.Sync(t.Context()))
	crashed := must.Get(relaydb.OpenBolt(testkit.TempFile(t, "file", must.Get(os.ReadFile(path)))))
	defer crashed.Close()
	checkSample(t, crashed)
}

func TestAFileInUseIsRefusedByName(t *testing.T) {
	path := boltFixture(t)
	defer must.Get(relaydb.OpenBolt(path)).Close()
	_, err := relaydb.OpenBolt(path)
	refused(t, err, relaydb.ErrLocked, path)
}

func TestANewerOrDamagedRedisIsRefusedByNameAndLeftUntouched(t *testing.T) {
	t.Parallel()
	server := redisFixture(t)
	changes := func() string {
		return server.Client.InfoMap(t.Context(), "persistence").Item("Persistence", "rdb_changes_since_last_save")
	}
	for format, want := range map[string]error{"2": relaydb.ErrNewer, "?": relaydb.ErrDamaged} {
		must.Do(server.Client.Set(t.Context(), "assent:format", format, 0).Err())
		before := changes()
		_, err := relaydb.OpenRedis(t.Context(), server.URL)
		refused(t, err, want, server.Address)
		testkit.Equal(t, before != "" && changes() == before, true)
	}
}

func TestANewerOrDamagedTokenFileIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	must.Do(relaydb.TokenDir(dir).PutToken(t.Context(), sampleToken))
	path := filepath.Join(dir, sampleToken.Hash.String()+".token")
	good := string(must.Get(os.ReadFile(path)))
	for text, want := range map[string]error{
		"2" + good[1:]: relaydb.ErrNewer, "": relaydb.ErrDamaged, "1": relaydb.ErrDamaged,
		strings.Replace(good, "true", "false", 1): relaydb.ErrDamaged,
	} {
		must.Do(os.WriteFile(path, []byte(text), 0o600))
		_, err := relaydb.TokenDir(dir).Tokens(t.Context())
		refused(t, err, want, path)
	}
}
