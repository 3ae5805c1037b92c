// Package passkey checks that a person unlocked a device, with WebAuthn.
//
// The challenge is a wire.PasskeyChallenge, so an assertion is good for one choice on one
// request. That, and not the signature counter, stops a replay: synced passkeys never count.
package passkey

import (
	"encoding/json"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"assent/wire"
)

// maxResponse bounds what an authenticator sends. One with a chain of certificates has about 8 KiB.
const maxResponse = 64 << 10

// Register checks a new credential that device made for challenge, and returns what to keep of it.
func Register(device wire.Party, made wire.NewPasskey, challenge wire.Hash) (*wire.Passkey, error) {
	const refused = "the new passkey is refused"
	if err := checkSize(made.Attestation); err != nil {
		return nil, err
	}
	party, err := relyingParty(made.Origin)
	if err != nil {
		return nil, err
	}
	parsed, err := protocol.ParseCredentialCreationResponseBytes(made.Attestation)
	if err != nil {
		return nil, refusal(refused, err)
	}
	credential, err := party.CreateCredential(holder{device: device}, session(party, device, challenge), parsed)
	if err != nil {
		return nil, refusal(refused, err)
	}
	// The statement is checked and never read again.
	credential.Attestation = webauthn.CredentialAttestation{}
	kept, err := json.Marshal(credential)
	if err != nil {
		return nil, refusal(refused, err)
	}
	return &wire.Passkey{ID: credential.ID, Origin: party.Config.RPOrigins[0], Credential: kept}, nil
}

// Verify checks that assertion is key's signature of challenge, made after the person was verified.
func Verify(device wire.Party, key *wire.Passkey, challenge wire.Hash, assertion json.RawMessage) error {
	const refused = "the passkey is refused"
	if key == nil {
		return wire.Errorf(wire.CodePasskey, "this needs a passkey, and this device has none: add one in the app's settings")
	}
	if err := checkSize(assertion); err != nil {
		return err
	}
	party, err := relyingParty(key.Origin)
	if err != nil {
		return err
	}
	var credential webauthn.Credential
	if err := json.Unmarshal(key.Credential, &credential); err != nil {
		return refusal("the stored passkey cannot be read", err)
	}
	parsed, err := protocol.ParseCredentialRequestResponseBytes(assertion)
	if err == nil {
		// A passkey's user id is the device's id, and then random bytes that keep it from overwriting an earlier passkey.
		parsed.Response.UserHandle = parsed.Response.UserHandle[:min(len(parsed.Response.UserHandle), len(device))]
		_, err = party.ValidateLogin(holder{device, []webauthn.Credential{credential}}, session(party, device, challenge), parsed)
	}
	if err != nil {
		return refusal(refused, err)
	}
	return nil
}

func checkSize(response json.RawMessage) error {
	switch {
	case len(response) == 0 || string(response) == "null":
		return wire.Errorf(wire.CodePasskey, "this needs a passkey: confirm with Face ID, a fingerprint or the screen lock")
	case len(response) > maxResponse:
		return wire.Errorf(wire.CodePasskey, "a passkey's response of %d bytes is over the limit of %d", len(response), maxResponse)
	}
	return nil
}

// relyingParty returns the verifier for an app at origin. Its id is the origin's host name.
func relyingParty(origin string) (*webauthn.WebAuthn, error) {
	address, err := wire.ParseAddress(origin)
	if err != nil {
		return nil, refusal("a passkey cannot be used here", err)
	}
	u, _ := url.Parse(address) // ParseAddress has read it.
	if _, err := netip.ParseAddr(u.Hostname()); err == nil {
		return nil, wire.Errorf(wire.CodePasskey, "a passkey needs a host name, and %s is an IP address: open the app by name, such as localhost", u.Hostname())
	}
	party, err := webauthn.New(&webauthn.Config{RPID: u.Hostname(), RPDisplayName: "Assent", RPOrigins: []string{u.Scheme + "://" + u.Host}})
	if err != nil {
		return nil, refusal("a passkey cannot be used here", err)
	}
	return party, nil
}

func session(party *webauthn.WebAuthn, device wire.Party, challenge wire.Hash) webauthn.SessionData {
	return webauthn.SessionData{
		Challenge: wire.Bytes(challenge[:]).String(), RelyingPartyID: party.Config.RPID, UserID: device[:],
		UserVerification: protocol.VerificationRequired, CredParams: webauthn.CredentialParametersDefault(),
	}
}

func refusal(what string, cause error) error {
	reason := cause.Error()
	// For these the library's message is general, and its note for developers has the cause.
	if known, ok := errors.AsType[*protocol.Error](cause); ok && strings.HasPrefix(known.DevInfo, "User ") {
		reason = known.DevInfo
	}
	return wire.Errorf(wire.CodePasskey, "%s: %s", what, wire.Shorten(reason, wire.MaxContext))
}

// holder is a device as WebAuthn's user.
type holder struct {
	device      wire.Party
	credentials []webauthn.Credential
}

func (h holder) WebAuthnID() []byte                         { return h.device[:] }
func (h holder) WebAuthnName() string                       { return h.device.Code() }
func (h holder) WebAuthnDisplayName() string                { return h.device.Code() }
func (h holder) WebAuthnCredentials() []webauthn.Credential { return h.credentials }
