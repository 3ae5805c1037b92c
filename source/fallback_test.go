package source_test

import (
	"net"
	"testing"

	"assent/check"
	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

func TestACheckAndAReportNeedNoHostThatResponds(t *testing.T) {
	dir := home.Dir(testkit.TempDir(t))
	ask := wire.Ask{Asker: wire.Asker{Source: "agent"}, Text: "terraform destroy", Dir: t.TempDir()}
	try := func(host string, spooled int) {
		checked, err := source.Check(t.Context(), dir, wire.Check{ReviewAsk: wire.ReviewAsk{Ask: ask}})
		if err != nil || checked.Action != wire.CheckAsk {
			t.Errorf("with a %s host the answer is %+v (%v)", host, checked, err)
		}
		err = source.Report(t.Context(), dir, wire.SourceReport{Event: wire.EventBlocked, Ask: ask})
		if entries := check.SpoolOf(dir).Next(10).Entries; err != nil || len(entries) != spooled {
			t.Errorf("with a %s host the spool has %+v (%v)", host, entries, err)
		}
	}
	try("stopped", 1)
	// The socket of a suspended host still takes connections.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", dir.Path("host.sock"))
	must.Do(err)
	defer listener.Close()
	try("suspended", 2)
}
