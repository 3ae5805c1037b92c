package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// firstPasskeyWindow is how long a new device has to make its first passkey while passkeys are required.
// Without this limit, anyone who later held that phone unlocked could make a passkey.
const firstPasskeyWindow = time.Hour

// MayEdit refuses an edit that device may not make, or not without a passkey.
func (p *Policy) MayEdit(device *wire.Device, edit *wire.Edit, passkeyHolds bool, now time.Time) error {
	own := edit.Self != nil || edit.Leave
	asked := []bool{
		edit.Self != nil, edit.Leave, edit.AddPasskey != nil, edit.Invite != nil, edit.Device != nil,
		edit.Remove != nil, edit.Rules != nil, edit.Profile != nil, edit.RevokeGrant != nil, edit.AddRule != nil, edit.RemoveRule != nil,
		edit.Say != nil,
	}
	firstPasskey := edit.AddPasskey != nil && device.Vouched && now.Sub(device.Paired) < firstPasskeyWindow
	turnsPasskeysOn := edit.Rules != nil && edit.Rules.Passkey != nil && *edit.Rules.Passkey || edit.AddRule != nil && edit.AddRule.Passkey
	needsPasskey := turnsPasskeysOn || p.Rules.GuardsSettings() && !own && !firstPasskey
	switch {
	case len(slices.DeleteFunc(asked, func(set bool) bool { return !set })) != 1:
		return wire.Errorf(wire.CodeMalformed, "a change must do exactly one thing that this host knows")
	case device.Role != wire.Owner && !own && edit.AddPasskey == nil:
		return wire.Errorf(wire.CodeNotAllowed, "only an owner may do this")
	case needsPasskey && edit.AddPasskey != nil && device.Passkey == nil:
		return wire.Errorf(wire.CodePasskey, "passkeys are required, so a device can make its first only within an hour of joining: remove this one and pair it again")
	case needsPasskey && !passkeyHolds:
		return wire.Errorf(wire.CodePasskey, "this change needs a passkey")
	}
	return nil
}

// Edit returns the policy after an edit that MayEdit allowed, and the sentence that announces it.
// The caller makes invitations and passkeys, edits profiles, and has a new rule read by ReadRule.
func (p Policy) Edit(by wire.Device, edit *wire.Edit) (Policy, string, error) {
	switch {
	case edit.Self != nil:
		patch(&by.ClearTitles, edit.Self.ClearTitles)
		by.RunBanners = cmp.Or(edit.Self.RunBanners, by.RunBanners)
		if !slices.Contains([]wire.RunBanners{"", wire.BannersAlways, wire.BannersWhenAway, wire.BannersNever}, by.RunBanners) {
			return p, "", wire.Errorf(wire.CodeMalformed, "banners for runs come always, away or never")
		}
		next, err := p.WithDevice(by)
		return next, "", err
	case edit.Leave:
		next, err := p.Without(by)
		return next, by.Name + " left", err
	case edit.Remove != nil:
		return p.remove(*edit.Remove)
	case edit.Device != nil:
		return p.editDevice(edit.Device)
	case edit.Rules != nil:
		return p.editRules(edit.Rules)
	case edit.AddRule != nil:
		return p.addRule(*edit.AddRule, by)
	case edit.RemoveRule != nil:
		return p.removeRule(*edit.RemoveRule)
	default:
		return p.revokeGrant(*edit.RevokeGrant)
	}
}

var errNoDevice = wire.Errorf(wire.CodeGone, "that device is no longer paired")

func (p Policy) remove(id wire.Party) (Policy, string, error) {
	device := p.Device(id)
	if device == nil {
		return p, "", errNoDevice
	}
	next, err := p.Without(*device)
	return next, device.Name + " was removed", err
}

func (p Policy) editDevice(edit *wire.DeviceEdit) (Policy, string, error) {
	old := p.Device(edit.ID)
	if old == nil {
		return p, "", errNoDevice
	}
	access := old.Access
	if edit.Role != "" {
		access.Role = edit.Role
	}
	if role, _ := wire.ParseRole(string(edit.Role)); role == wire.Owner {
		access.Bots, access.Rooms = nil, nil
	}
	patch(&access.Bots, edit.Bots)
	patch(&access.Rooms, edit.Rooms)
	patch(&access.Runs, edit.Runs)
	access, err := CheckAccess(access)
	if err != nil {
		return p, "", err
	}
	device := *old
	device.Name, device.Access = p.FreeName(cmp.Or(edit.Name, old.Name), edit.ID), access
	next, err := p.WithDevice(device)
	if device.Name != old.Name {
		return next, fmt.Sprintf("%s is now %s, %s", old.Name, device.Name, Describe(access)), err
	}
	return next, fmt.Sprintf("%s is now %s", old.Name, Describe(access)), err
}

// Describe says what access is, such as "an approver for some bots or rooms". It names no bot or room, because every device is sent it.
func Describe(access wire.Access) string {
	role := map[wire.Role]string{wire.Owner: "an owner", wire.Approver: "an approver", wire.Viewer: "a viewer"}[access.Role]
	if len(access.Bots)+len(access.Rooms) > 0 {
		role += " for some bots or rooms"
	}
	if access.Runs {
		role += " that follows runs"
	}
	return role
}

// patch sets a field, if an edit has a value for it.
func patch[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (p Policy) editRules(edit *wire.RulesEdit) (Policy, string, error) {
	rules := p.Rules
	patch(&rules.HighRiskQuorum, edit.HighRiskQuorum)
	patch(&rules.Passkey, edit.Passkey)
	patch(&rules.AskSudo, edit.AskSudo)
	patch(&rules.Askpass, edit.Askpass)
	patch(&rules.AskUnattended, edit.AskUnattended)
	var err error
	rules.NoSafetyNet, err = switchBots(rules.NoSafetyNet, edit.SafetyNet, false)
	if err != nil {
		return p, "", err
	}
	rules.ApproveHarmless, err = switchBots(rules.ApproveHarmless, edit.ApproveHarmless, true)
	if err != nil {
		return p, "", err
	}
	// A quorum that already stands may stay or be lowered, so that a lost device blocks no other change.
	deciders := p.deciders()
	if rules.HighRiskQuorum > max(deciders, p.Rules.HighRiskQuorum) {
		return p, "", errQuorum(rules.HighRiskQuorum, deciders)
	}
	rules.BotQuorum = map[string]int{}
	maps.Copy(rules.BotQuorum, p.Rules.BotQuorum)
	for bot, quorum := range edit.BotQuorum {
		if quorum > max(deciders, p.Rules.BotQuorum[bot]) {
			return p, "", errQuorum(quorum, deciders)
		}
		for _, name := range plainNames([]string{bot}) {
			maps.DeleteFunc(rules.BotQuorum, func(old string, _ int) bool { return strings.EqualFold(old, name) })
			if quorum > 1 {
				rules.BotQuorum[name] = quorum
			}
		}
	}
	if len(rules.BotQuorum) > maxScope {
		return p, "", wire.Errorf(wire.CodeTooMany, "at most %d bots can have a quorum", maxScope)
	}
	sentence := describeRules(p.Rules, rules)
	p.Rules = rules
	return p, sentence, nil
}

func (p *Policy) deciders() int {
	return p.count(func(d *wire.Device) bool { return d.Role != wire.Viewer })
}

func errQuorum(quorum, deciders int) error {
	return wire.Errorf(wire.CodeNotAllowed, "a quorum of %d cannot be met: the devices that may approve number %d", quorum, deciders)
}

func describeRules(old, rules wire.Rules) string {
	var parts []string
	toggle := func(name string, was, is bool) {
		if is && !was {
			parts = append(parts, name+" turned on")
		} else if was && !is {
			parts = append(parts, name+" turned off")
		}
	}
	toggle("Passkeys", old.Passkey, rules.Passkey)
	toggle("Sudo passwords for scripts", old.AskSudo, rules.AskSudo)
	toggle("Askpass", old.Askpass, rules.Askpass)
	toggle("Asking about unattended runs", old.AskUnattended, rules.AskUnattended)
	for _, bot := range slices.Concat(old.NoSafetyNet, rules.NoSafetyNet) {
		toggle("The safety net of "+bot, !slices.Contains(old.NoSafetyNet, bot), !slices.Contains(rules.NoSafetyNet, bot))
	}
	for _, bot := range slices.Concat(old.ApproveHarmless, rules.ApproveHarmless) {
		toggle("Approving the harmless commands of "+bot, slices.Contains(old.ApproveHarmless, bot), slices.Contains(rules.ApproveHarmless, bot))
	}
	if n := max(rules.HighRiskQuorum, 1); n != max(old.HighRiskQuorum, 1) {
		parts = append(parts, fmt.Sprintf("Approvals needed for high-risk commands set to %d", n))
	}
	if !maps.Equal(old.BotQuorum, rules.BotQuorum) {
		parts = append(parts, "Approvals needed for a bot changed")
	}
	return strings.Join(parts, ". ")
}

// Grant returns the grant with this id, or nil.
func (p *Policy) Grant(id wire.ID) *wire.Grant {
	if at := slices.IndexFunc(p.Grants, func(g wire.Grant) bool { return g.ID == id }); at >= 0 {
		return &p.Grants[at]
	}
	return nil
}

func (p Policy) revokeGrant(id wire.ID) (Policy, string, error) {
	grant := p.Grant(id)
	if grant == nil {
		return p, "", wire.Errorf(wire.CodeGone, "that grant has already ended")
	}
	p.Grants = slices.DeleteFunc(slices.Clone(p.Grants), func(g wire.Grant) bool { return g.ID == id })
	return p, "A grant for " + grant.Bot + " was revoked", nil
}
