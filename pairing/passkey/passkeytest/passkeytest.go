// Package passkeytest is a WebAuthn authenticator in software, with the browser's part, for tests.
package passkeytest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"slices"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncbor"

	"assent/internal/must"
	"assent/wire"
)

// Authenticator holds one synced passkey, whose counter stays at zero. A test may change its fields between calls.
type Authenticator struct {
	// Origin is where the app runs, and Device the passkey's user.
	Origin string
	Device wire.Party
	// Unverified signs after a touch, with no face, fingerprint or PIN.
	Unverified bool

	id  wire.ID
	key *ecdsa.PrivateKey
}

// New makes a passkey for device, in an app at an origin such as "https://assent.example.org".
func New(device wire.Party, origin string) *Authenticator {
	return &Authenticator{Origin: origin, Device: device, id: wire.NewID(), key: must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

// Create returns what the app sends to add this passkey.
func (a *Authenticator) Create(challenge wire.Hash) wire.NewPasskey {
	point := must.Get(a.key.PublicKey.Bytes())
	// In COSE: an elliptic curve key, for ES256, on P-256, then x and y.
	public := must.Get(webauthncbor.Marshal(map[int]any{1: 2, 3: -7, -1: 1, -2: point[1:33], -3: point[33:]}))
	model := make([]byte, 16)
	data := slices.Concat(a.data(protocol.FlagAttestedCredentialData), model, []byte{0, byte(len(a.id))}, a.id[:], public)
	object := must.Get(webauthncbor.Marshal(map[string]any{"fmt": "none", "attStmt": map[string]any{}, "authData": data}))
	return wire.NewPasskey{Origin: a.Origin, Attestation: a.credential(map[string]wire.Bytes{
		"clientDataJSON": a.client("webauthn.create", challenge), "attestationObject": object,
	})}
}

// Assert signs challenge.
func (a *Authenticator) Assert(challenge wire.Hash) json.RawMessage {
	data, client := a.data(0), a.client("webauthn.get", challenge)
	clientSum := wire.Sum(client)
	digest := wire.Sum(data, clientSum[:])
	return a.credential(map[string]wire.Bytes{
		"clientDataJSON": client, "authenticatorData": data, "userHandle": a.Device[:],
		"signature": must.Get(ecdsa.SignASN1(rand.Reader, a.key, digest[:])),
	})
}

func (a *Authenticator) data(flags protocol.AuthenticatorFlags) []byte {
	flags |= protocol.FlagUserPresent | protocol.FlagBackupEligible | protocol.FlagBackupState
	if !a.Unverified {
		flags |= protocol.FlagUserVerified
	}
	party := wire.Sum([]byte(must.Get(url.Parse(a.Origin)).Hostname()))
	return append(party[:], byte(flags), 0, 0, 0, 0)
}

func (a *Authenticator) client(ceremony string, challenge wire.Hash) []byte {
	return wire.Marshal(map[string]any{"type": ceremony, "challenge": wire.Bytes(challenge[:]), "origin": a.Origin})
}

func (a *Authenticator) credential(response map[string]wire.Bytes) json.RawMessage {
	id := wire.Bytes(a.id[:])
	return wire.Marshal(map[string]any{"id": id, "rawId": id, "type": "public-key", "response": response})
}
