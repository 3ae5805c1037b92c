package banners

import (
	"strings"
	"testing"
	"time"

	"assent/wire"
)

func TestABurstRingsAFewTimesAndThenWithACount(t *testing.T) {
	w := start(t)
	p := w.asleep("Pixel")[0]
	for range 200 {
		w.raise("make again", time.Hour)
	}
	_, banner := p.banner(wire.PushRequest)
	for banner.Title == "Rev needs approval" {
		_, banner = p.banner(wire.PushRequest)
	}
	// On a slow machine the burst lasts longer, and one more banner is allowed every five seconds.
	if !strings.HasSuffix(banner.Title, " requests from Rev") || banner.Digest != (wire.Hash{}) || p.alerts() > 20 {
		t.Errorf("after %d pushes the banner is %+v", p.alerts(), banner)
	}
}
