package session

import (
	"cmp"

	"assent/wire"
)

// TurnEnd is a run at the moment when its turn ended.
type TurnEnd struct {
	wire.Run
	// away says that the person is probably not at the computer.
	away  bool
	quiet bool
}

func (e *TurnEnd) title() string {
	switch {
	case e.State == wire.RunGone:
		return e.Name() + " ended in the middle of a turn"
	case e.State == wire.RunFinished && e.Stalled != wire.ID{}:
		return e.Name() + " is stalled"
	}
	return e.Name() + " " + string(e.State)
}

// Banner returns the banner for a device, and whether the device should get a banner for the end of this turn.
func (e *TurnEnd) Banner(device *wire.Device, host string) (wire.Banner, bool) {
	wanted := e.State == wire.RunFailed || e.State != wire.RunStopped && !e.quiet && (e.away || device.RunBanners == wire.BannersAlways)
	if !wanted || device.RunBanners == wire.BannersNever || !SeesRuns(device.Access, e.Asker) {
		return wire.Banner{}, false
	}
	if e.Room != "" {
		host += " · " + e.Room
	}
	banner := NewBanner(e.title(), host, cmp.Or(e.Cause, e.Last))
	banner.Key, banner.Run = e.ID, true
	return banner, true
}
