package relaydb_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

func TestRedisOverTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // Its certificate is for 127.0.0.1.
	lender.Close()
	pair, address := lender.TLS.Certificates[0], testkit.FreeAddress(t)
	cert := testkit.TempFile(t, "file", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}))
	key := testkit.TempFile(t, "file", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Get(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))}))
	redistest.Start(t, "--tls-port", redistest.Port(address), "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")

	if _, err := relaydb.OpenRedis(t.Context(), "rediss://"+address); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Fatalf("an unknown certificate gave %v", err)
	}
	runRedisSuite(t, "rediss://"+address+"?ca_file="+url.QueryEscape(cert))
}

func TestRedisCluster(t *testing.T) {
	t.Parallel()
	ctx, busPorts := t.Context(), []string{redistest.Port(testkit.FreeAddress(t)), redistest.Port(testkit.FreeAddress(t))}
	var servers []*redistest.Server
	for i, port := range busPorts {
		server := redistest.Start(t, "--cluster-enabled", "yes", "--cluster-port", port, "--cluster-node-timeout", "60000")
		must.Do(server.Client.ClusterAddSlotsRange(ctx, i*8192, i*8192+8191).Err())
		servers = append(servers, server)
	}
	must.Do(servers[0].Client.Do(ctx, "cluster", "meet", "127.0.0.1", redistest.Port(servers[1].Address), busPorts[1]).Err())
	for _, server := range servers {
		testkit.Eventually(t, "the cluster", func() bool { return strings.Contains(server.Client.ClusterInfo(ctx).Val(), "cluster_state:ok") })
	}
	runRedisSuite(t, "redis+cluster://"+servers[0].Address)
	for _, server := range servers {
		testkit.Equal(t, server.Client.DBSize(ctx).Val() > 0, true)
	}
}

func TestRedisSentinelLeadsToTheNewMaster(t *testing.T) {
	t.Parallel()
	ctx, master := t.Context(), redistest.Start(t, "--repl-diskless-sync-delay", "0")
	replica := redistest.Start(t, "--replicaof", "127.0.0.1", redistest.Port(master.Address))
	testkit.Eventually(t, "the replica", func() bool { return strings.Contains(master.Client.Info(ctx, "replication").Val(), "state=online") })
	config := testkit.TempFile(t, "file", fmt.Appendf(nil, "sentinel monitor main 127.0.0.1 %s 1\n", redistest.Port(master.Address)))
	sentinel := redistest.Start(t, config, "--sentinel")
	address := "redis+sentinel://" + sentinel.Address + "?master_name=main"
	runRedisSuite(t, address)

	s := must.Get(relaydb.OpenRedis(ctx, address))
	defer s.Close()
	testkit.Eventually(t, "the copy", func() bool { return replica.Client.DBSize(ctx).Val() == master.Client.DBSize(ctx).Val() })
	testkit.Eventually(t, "the failover to start", func() bool { return sentinel.Client.Do(ctx, "sentinel", "failover", "main").Err() == nil })
	testkit.Eventually(t, "the new master", func() bool { return strings.Contains(replica.Client.Info(ctx, "replication").Val(), "role:master") })
	master.Kill()
	testkit.Eventually(t, "a write", func() bool { return s.UpdateHost(ctx, party(), put(&relaydb.Host{})) == nil })
	checkSample(t, s)
}

func TestAWrongRedisAddressIsExplainedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	for address, want := range map[string]string{
		"redis://:hunter2 @/":                       "cannot be read",
		"redis://:/hunter2@" + server.Address:       "cannot be read",
		"redis://user:12/hunter2@" + server.Address: "cannot be read",
		"redis://user:12?hunter2@" + server.Address: "cannot be read",
		"redis://user:12#hunter2@" + server.Address: "cannot be read",
		"hunter2":                                       "cannot be read",
		"http://:hunter2@" + server.Address:             "scheme",
		"redis+ring://:hunter2@" + server.Address:       "redis+cluster",
		"redis+sentinel://:hunter2@" + server.Address:   "master_name",
		"redis://nobody:hunter2@" + server.Address:      "WRONGPASS",
		"redis://" + server.Address + "?ca_file=/none":  "rediss",
		"rediss://" + server.Address + "?ca_file=/none": "/none",
	} {
		if _, err := relaydb.OpenRedis(t.Context(), address); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %q", address, err, want)
		}
	}
	must.Do(must.Get(relaydb.OpenRedis(t.Context(), " REDIS://"+server.Address+"/1\r\n")).Close())
}

func TestHeldRequestsRunOutInRedisAndLeaveNothingDue(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), redistest.Start(t)
	s := must.Get(relaydb.OpenRedis(ctx, server.URL))
	defer s.Close()
	for i, wait := range []time.Duration{5 * time.Hour, time.Minute} {
		must.Do(s.UpdateHeld(ctx, relaydb.Key{ID: wire.ID{byte(i)}}, put(&relaydb.Held{Deadline: time.Now().Add(wait), Due: time.Now()})))
	}
	hash := server.Client.Keys(ctx, "assent:*:held:*").Val()[0]
	if life := server.Client.TTL(ctx, hash).Val(); life < 5*time.Hour || life > 6*time.Hour {
		t.Fatalf("they last %v", life)
	}
	must.Do(server.Client.Del(ctx, hash).Err())
	for _, key := range must.Get(s.Due(ctx, time.Now().Add(time.Second))) {
		testkit.Equal(t, peek(s, key) == nil, true)
	}
	testkit.Equal(t, len(must.Get(s.Due(ctx, time.Now().Add(time.Second)))), 0)
}

type node struct {
	*relaydb.Bus
	id       wire.ID
	messages chan string
	losses   atomic.Int32
	gone     atomic.Value
}

func join(t *testing.T, s *relaydb.Store) *node {
	n := &node{id: wire.NewID(), messages: make(chan string, 1000)}
	n.Bus = s.Join(n.id, relaydb.Listener{
		Message: func(_ wire.ID, message []byte) { n.messages <- string(message) },
		Lost:    func() { n.losses.Add(1) },
		Gone:    func(node wire.ID) { n.gone.Store(node) },
	})
	t.Cleanup(func() {
		n.Close()
		_ = s.Close()
	})
	return n
}

func (n *node) next(t *testing.T) string {
	select {
	case message := <-n.messages:
		return message
	case <-time.After(testkit.Patience):
		t.Fatal("no message came")
		return ""
	}
}

func busKeepsOrder(t *testing.T, open func() *relaydb.Store) {
	a, b := join(t, open()), join(t, open())
	for i := range 500 {
		a.Send(b.id, []byte("number "), []byte(strconv.Itoa(i)))
	}
	for i := range 500 {
		testkit.Equal(t, b.next(t), "number "+strconv.Itoa(i))
	}
}

func TestTheBusReportsALastMessageThatWasLostAndANodeThatIsGone(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), redistest.Start(t)
	a, b := join(t, must.Get(relaydb.OpenRedis(ctx, server.URL))), join(t, must.Get(relaydb.OpenRedis(ctx, server.URL)))
	must.Do(server.Client.Do(ctx, "acl", "setuser", "default", "-publish").Err())
	a.Send(b.id, make([]byte, 5<<20)) // So large that Wait lasts until Redis has refused it.
	a.Wait()
	must.Do(server.Client.Do(ctx, "acl", "setuser", "default", "+publish").Err())
	testkit.Eventually(t, "word of the loss", func() bool { return b.losses.Load() > 0 })

	testkit.Equal(t, must.Get(b.Alive(ctx, a.id)), true)
	a.Close()
	testkit.Equal(t, must.Get(b.Alive(ctx, a.id)), false)
	testkit.Eventually(t, "word of the death", func() bool { return b.gone.Load() == a.id })
}
