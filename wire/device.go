package wire

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Role is what a device may do.
type Role string

// The roles.
const (
	// Owner may do everything.
	Owner Role = "owner"
	// Approver sees approvals and questions, and may approve once, deny and reply.
	Approver Role = "approver"
	// Viewer sees what an approver sees, and decides nothing.
	Viewer Role = "viewer"
)

// ParseRole reads a role as people type it.
func ParseRole(text string) (Role, error) {
	role := Role(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains([]Role{Owner, Approver, Viewer}, role) {
		return "", Errorf(CodeMalformed, "%q is no role: use owner, approver or viewer", text)
	}
	return role, nil
}

// Access is a device's role and its limits. An approver or a viewer with Bots or Rooms is sent only the requests of those bots
// and those rooms. Bots has names as Asker.Is takes them. An owner has no such limits.
type Access struct {
	Role  Role     `json:"role"`
	Bots  []string `json:"bots,omitempty"`
	Rooms []string `json:"rooms,omitempty"`
	// Runs shares runs, and the context of requests, with a device that is not an owner.
	Runs bool `json:"runs,omitempty"`
}

// Device is a paired phone, browser or terminal.
type Device struct {
	ID   Party  `json:"id"`
	Name string `json:"name"`
	Keys Keys   `json:"keys,omitempty"`
	Access
	Paired time.Time `json:"paired,omitzero"`
	// ClearTitles sends the titles of banners unencrypted, so Apple or Google can read them. It is for an app that cannot
	// decrypt a banner in the background.
	ClearTitles bool       `json:"clear_titles,omitempty"`
	Passkey     *Passkey   `json:"passkey,omitempty"`
	RunBanners  RunBanners `json:"run_banners,omitempty"`
	// Vouched marks a device that joined while passkeys were required. It has an hour in which to make its own passkey.
	Vouched bool `json:"vouched,omitempty"`
}

// Passkey is a WebAuthn credential.
type Passkey struct {
	ID Bytes `json:"id"`
	// Origin is where the app ran when the passkey was made. It works nowhere else.
	Origin string `json:"origin"`
	// Credential is the verifier's own record of it. Devices are not sent it.
	Credential json.RawMessage `json:"credential,omitempty"`
}

// Join asks the host to pair a device. With no Secret, it asks whether the device is still paired. The host replies with
// Pending while an owner is asked, and then again under the same id with List or Error. Until that final reply, a device
// repeats its Join after each Presence.
type Join struct {
	Secret ID     `json:"secret,omitzero"`
	Name   string `json:"name,omitempty"`
	// Cancel withdraws the join, even if an owner has just admitted the device. The reply is an Error, unless the device stays
	// paired.
	Cancel bool `json:"cancel,omitempty"`
}

// Invited is an invitation that still works.
type Invited struct {
	URL string `json:"url"`
	// Access is what the new device gets.
	Access Access `json:"access"`
	// ExpiresIn is in seconds.
	ExpiresIn int `json:"expires_in"`
}
