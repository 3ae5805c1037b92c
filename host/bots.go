package host

import (
	"slices"
	"sync"

	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

// maxSeenBots bounds the bots that the host remembers. Past this limit, the oldest is forgotten.
const maxSeenBots = 100

// seenBots holds the bots that have asked since the list of bots was last saved. It has its own lock, and the settingsWatcher
// saves it later, so that a new bot's request does not wait for the disk.
type seenBots struct {
	mu      sync.Mutex
	unsaved []wire.Bot
}

func (s *seenBots) note(asker wire.Asker) {
	if asker.BotID() == "" || asker.Source == wire.SourceDemo {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved = withBots(s.unsaved, asker.AsBot())
}

// addedTo returns bots together with the unsaved bots. If forget is set, it also empties the unsaved list.
func (s *seenBots) addedTo(bots []wire.Bot, forget bool) []wire.Bot {
	s.mu.Lock()
	defer s.mu.Unlock()
	bots = withBots(slices.Clone(bots), s.unsaved...)
	if forget {
		s.unsaved = nil
	}
	return bots
}

// withBots adds bots to a list. A bot replaces any entry that has the same id.
func withBots(list []wire.Bot, bots ...wire.Bot) []wire.Bot {
	for _, bot := range bots {
		if at := slices.IndexFunc(list, func(b wire.Bot) bool { return b.ID == bot.ID }); at >= 0 {
			list[at] = bot
		} else {
			list = session.KeepNewest(maxSeenBots, list, bot)
		}
	}
	return list
}

// bots returns the bots that an owner can choose from: the agents' profiles, the other connected agents, and any other bot
// that has asked. The caller holds the host's lock.
func (w *settingsWatcher) bots() (all []wire.Bot) {
	for _, profile := range w.profiles() {
		all = append(all, profile.Asker().AsBot())
	}
	for _, bot := range slices.Concat(w.connected, w.socket.seen.addedTo(w.stored.Bots, false)) {
		if !slices.ContainsFunc(all, func(b wire.Bot) bool { return b.ID == bot.ID }) {
			all = append(all, bot)
		}
	}
	for i, bot := range all {
		gap, connected := w.ruleGaps[bot.Agent]
		if !connected {
			gap = "Assent is not connected to this agent, so rules hold only for the calls that it chooses to ask about."
		}
		all[i].RuleGap = gap
	}
	return all
}

// saveBots stores the bots that have asked. It leaves out the agents' profiles, so that a deleted profile disappears from the
// list.
func (w *settingsWatcher) saveBots() {
	bots := slices.DeleteFunc(w.socket.seen.addedTo(w.stored.Bots, true), func(bot wire.Bot) bool {
		return slices.ContainsFunc(w.views[bot.Agent].profiles, func(p wire.Profile) bool { return p.Asker().BotID() == bot.ID })
	})
	if slices.Equal(bots, w.stored.Bots) {
		return
	}
	if err := w.save(announcement{}, func(next *hostdb.State) { next.Bots = bots }); err != nil {
		w.Log.Warn("the list of bots was not saved", "cause", err)
	}
}
