package banners

import (
	"testing"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/source"
	"assent/wire"
)

func TestEachFailureOfARunGivesItsBannerTheCause(t *testing.T) {
	w := start(t)
	p := w.pair("Pixel")[0]
	runs := source.FollowRuns(t.Context(), w.State(), "toy", func(wire.Order) error { return nil })
	defer runs.Close()
	turn := wire.RunReport{ID: "one", Asker: wire.Asker{Bot: "Rev"}, State: wire.RunWorking}
	runs.Report(turn)
	var listed []wire.Run
	rig.Eventually(t, "the run", func() bool {
		listed = must.Get(p.phone.Runs(rig.Context(t))).Changed
		return len(listed) == 1
	})
	p.phone.Close()
	for _, cause := range []string{"HTTP 401", "HTTP 429"} {
		runs.Report(turn)
		runs.Report(wire.RunReport{ID: "one", State: wire.RunFailed, Cause: cause})
		if _, banner := p.banner(wire.PushNotice); !banner.Run || banner.Key != listed[0].ID || banner.Title != "Rev failed" || banner.Text != cause {
			t.Errorf("pushed %+v", banner)
		}
	}
}
