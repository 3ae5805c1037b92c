package wire

import (
	"encoding/json"
	"slices"
	"time"
)

// Rules are the owners' rules for a host. The zero value asks one device, and nothing more.
type Rules struct {
	// HighRiskQuorum is how many devices must approve a high-risk command.
	HighRiskQuorum int `json:"high_risk_quorum,omitempty"`
	// BotQuorum is how many must approve any command of a bot. Its keys are names as Asker.Is takes them.
	BotQuorum map[string]int `json:"bot_quorum,omitempty"`
	// Passkey requires one for high-risk approvals, This session, Always, grants, new devices and settings.
	Passkey bool `json:"passkey,omitempty"`
	// AskSudo lets scripts ask for the sudo password.
	AskSudo bool `json:"ask_sudo,omitempty"`
	// Askpass lets ssh and sudo ask through SSH_ASKPASS and SUDO_ASKPASS.
	Askpass bool `json:"askpass,omitempty"`
	// NoSafetyNet has the ids of the bots for which an owner has turned the safety net off.
	NoSafetyNet []string `json:"no_safety_net,omitempty"`
	// ApproveHarmless has the ids of the bots whose prompts are approved, with nobody asked, if the review finds the command harmless.
	ApproveHarmless []string `json:"approve_harmless,omitempty"`
	// AskUnattended applies to runs with nobody at their prompt. Calls that the agent flags or that the safety net stops then
	// wait for a device.
	AskUnattended bool `json:"ask_unattended,omitempty"`
	// List has the rules that ask about, allow or deny calls, oldest first.
	List []Rule `json:"list,omitempty"`
}

// GuardsSettings reports whether admitting a device and changing settings need a passkey. They do as soon as anything else
// needs one, because they would otherwise be a way around that requirement.
func (r *Rules) GuardsSettings() bool {
	return r.Passkey || slices.ContainsFunc(r.List, func(rule Rule) bool { return rule.Passkey })
}

// RulesEdit changes only the fields of Rules that it sets, so that an owner with an outdated screen does not undo other
// changes.
type RulesEdit struct {
	HighRiskQuorum *int `json:"high_risk_quorum,omitempty"`
	// BotQuorum sets the quorum of each bot that it names. A value of 1 removes the bot's quorum.
	BotQuorum map[string]int `json:"bot_quorum,omitempty"`
	Passkey   *bool          `json:"passkey,omitempty"`
	AskSudo   *bool          `json:"ask_sudo,omitempty"`
	Askpass   *bool          `json:"askpass,omitempty"`
	// SafetyNet turns the safety net on or off for each bot whose id it has.
	SafetyNet     map[string]bool `json:"safety_net,omitempty"`
	AskUnattended *bool           `json:"ask_unattended,omitempty"`
	// ApproveHarmless turns Rules.ApproveHarmless on or off for each bot id in the map.
	ApproveHarmless map[string]bool `json:"approve_harmless,omitempty"`
}

// Grant lets one bot run one exact command in one directory for a while.
type Grant struct {
	ID ID `json:"id"`
	// Match is the hash of the bot, the backend, the directory and the command.
	Match Hash   `json:"match"`
	Bot   string `json:"bot"`
	// Text is the command, masked.
	Text  string    `json:"text"`
	Dir   string    `json:"cwd"`
	By    Voter     `json:"by"`
	Until time.Time `json:"until"`
	// Left is set when the grant is sent to a device.
	Left Millis `json:"left,omitempty"`
}

// Settings is the part of a host's settings that a device may see. A device that is not an owner gets the token, its own
// entry, and whether changes need a passkey.
type Settings struct {
	// Token is good for one Change by this device.
	Token    ID        `json:"token"`
	Devices  []Device  `json:"devices" ts:"nonnull"`
	Rules    Rules     `json:"rules"`
	Profiles []Profile `json:"profiles,omitempty"`
	// Bots are those that the host knows of, for an owner to choose from in limits and rules.
	Bots   []Bot   `json:"bots,omitempty"`
	Grants []Grant `json:"grants,omitempty"`
	// Warnings are sentences about rules that cannot be met.
	Warnings []string `json:"warnings,omitempty"`
}

// Change is an Edit together with its authorisation. The reply has the current Settings, even if it also has an Error.
type Change struct {
	Token ID `json:"token"`
	// Edit is an Edit in JSON, carried as a string so that a passkey can cover its bytes.
	Edit string `json:"edit"`
	// Passkey is a WebAuthn assertion. While Rules.GuardsSettings is true, every edit needs one except Self, Leave, and
	// AddPasskey on a device that is Vouched. The edit that turns the requirement on needs one too.
	Passkey json.RawMessage `json:"passkey,omitempty"`
}

// Edit is one change of settings. Exactly one field is set.
type Edit struct {
	// Any device may make these three.
	Self       *SelfEdit   `json:"self,omitempty"`
	Leave      bool        `json:"leave,omitempty"`
	AddPasskey *NewPasskey `json:"add_passkey,omitempty"`

	// Invite is answered with Reply.Invited.
	Invite      *Access      `json:"invite,omitempty"`
	Device      *DeviceEdit  `json:"device,omitempty"`
	Remove      *Party       `json:"remove,omitempty"`
	Rules       *RulesEdit   `json:"rules,omitempty"`
	AddRule     *Rule        `json:"add_rule,omitempty"`
	RemoveRule  *ID          `json:"remove_rule,omitempty"`
	Profile     *ProfileEdit `json:"profile,omitempty"`
	RevokeGrant *ID          `json:"revoke_grant,omitempty"`
	// Say changes no setting, but it makes an agent act, so it needs the same authorisation as a change.
	Say *Say `json:"say,omitempty"`
}

// SelfEdit is what a device sets for itself. What it leaves out stays as it is.
type SelfEdit struct {
	ClearTitles *bool      `json:"clear_titles,omitempty"`
	RunBanners  RunBanners `json:"run_banners,omitempty"`
}

// NewPasskey gives a device its passkey, in place of any earlier one.
type NewPasskey struct {
	Origin string `json:"origin"`
	// Attestation is the new credential, as PublicKeyCredential.toJSON gives it. Its user id is the device's id.
	Attestation json.RawMessage `json:"attestation"`
}

// DeviceEdit changes those of a device's name, role and limits that it sets. The last owner stays an owner.
type DeviceEdit struct {
	ID    Party     `json:"id"`
	Name  string    `json:"name,omitempty"`
	Role  Role      `json:"role,omitempty"`
	Bots  *[]string `json:"bots,omitempty"`
	Rooms *[]string `json:"rooms,omitempty"`
	Runs  *bool     `json:"runs,omitempty"`
}
