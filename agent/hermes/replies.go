package hermes

import "assent/agent/hermes/yamledit"

// repliesPath is Hermes's permission for the plugin to send a session a message in its user's name.
// Outside the terminal, replies and Ask again need it.
var repliesPath = []string{"plugins", "entries", pluginName, "allow_gateway_injection"}

// allowReplies gives that permission in a connected profile, and notes how Disconnect takes it back.
// A value that the user has set is replaced only with override. It reports whether the permission is given afterwards.
func (h Home) allowReplies(profile string, override bool) (allowed bool, err error) {
	err = h.editConfig(profile, func(old *yamledit.Document) (*yamledit.Document, error) {
		if set := old.Get(repliesPath...); set != nil && (set.Decode(&allowed) == nil && allowed || !override) {
			return old, nil
		}
		changed, err := old.Set(repliesPath, true)
		if err != nil {
			return nil, err
		}
		record := h.readUndo(profile)
		allowed, record.Replies = true, new(changed.Since(old))
		return changed, h.writeUndo(profile, record)
	})
	return allowed && err == nil, err
}
