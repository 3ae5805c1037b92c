package wire

import "strings"

// Mode is how often an agent asks.
type Mode string

// The modes. Label gives the app's names for them.
const (
	ModeSmart  Mode = "smart"
	ModeManual Mode = "manual"
	ModeOff    Mode = "off"
)

var modeLabels = map[Mode]string{ModeSmart: "Smart", ModeManual: "Ask every time", ModeOff: "Never ask"}

// Label returns the app's name for a mode.
func (m Mode) Label() string { return modeLabels[m] }

// ParseMode reads a mode by its word or by its label, in any letter case.
func ParseMode(text string) (Mode, error) {
	plain := strings.Join(strings.Fields(text), " ")
	for mode, label := range modeLabels {
		if strings.EqualFold(plain, string(mode)) || strings.EqualFold(plain, label) {
			return mode, nil
		}
	}
	return "", Errorf(CodeMalformed, "%q is no mode: choose smart, manual or off", text)
}

// Profile is the approval settings of one profile of an agent.
type Profile struct {
	Agent Source `json:"agent,omitempty"`
	Name  string `json:"name"`
	Title string `json:"title"`
	Mode  Mode   `json:"mode"`
	// Timeout is the time to answer in seconds, or nil for the agent's own default.
	Timeout *int `json:"timeout,omitempty"`
	// Allowlist is what Always has allowed. The agent never asks about those commands.
	Allowlist []string `json:"allowlist,omitempty"`
	// Warnings name the other settings that let commands run without a device seeing them.
	Warnings []string `json:"warnings,omitempty"`
	// Safeguards name the settings that restrict the bot. Devices are told when one is removed or changed.
	Safeguards []string `json:"safeguards,omitempty"`
	// Fault says why the profile's settings cannot be read.
	Fault string `json:"fault,omitempty"`
}

// Asker returns the bot that a profile is.
func (p Profile) Asker() Asker { return Asker{Source: p.Agent, Profile: p.Name, Bot: p.Title} }

// ProfileEdit changes those settings of a profile that it sets.
type ProfileEdit struct {
	// Agent is the agent that the profile belongs to. If it is empty, the first agent that has profiles is meant.
	Agent   Source `json:"agent,omitempty"`
	Name    string `json:"name"`
	Mode    Mode   `json:"mode,omitempty"`
	Timeout int    `json:"timeout,omitempty"`
	// Revoke is an entry to take off the allowlist.
	Revoke string `json:"revoke,omitempty"`
}
