// Package pairing holds identities, invitations and their QR codes, and seals and opens envelopes.
//
// Start with NewIdentity. Identity.Seal makes an envelope for a Peer, and Identity.Open
// verifies and opens one. There are no counters or session keys: every message stands alone.
// The app does the same in TypeScript, and both are held to testdata/vectors.json.
package pairing

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hpke"
	"crypto/rand"
	"errors"
	"math/big"
	"slices"

	"assent/wire"
)

const scalarSize = 32

// Peer is the public half of an identity.
type Peer struct {
	ID     wire.Party
	Keys   wire.Keys
	seal   hpke.PublicKey
	verify *ecdsa.PublicKey
}

// NewPeer checks and parses a party's public keys.
func NewPeer(keys wire.Keys) (*Peer, error) {
	if len(keys) != 2*wire.PointSize {
		return nil, wire.Errorf(wire.CodeMalformed, "public keys have %d bytes, not %d", 2*wire.PointSize, len(keys))
	}
	seal, sealErr := kem().NewPublicKey(keys[:wire.PointSize])
	verify, verifyErr := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), keys[wire.PointSize:])
	if sealErr != nil || verifyErr != nil {
		return nil, wire.Errorf(wire.CodeMalformed, "a public key is not a point of P-256")
	}
	return &Peer{ID: wire.PartyOf(keys), Keys: slices.Clone(keys), seal: seal, verify: verify}, nil
}

// Verify reports whether signature is the peer's, of the concatenation of parts.
func (p *Peer) Verify(signature []byte, parts ...[]byte) bool {
	if len(signature) != wire.SignatureSize {
		return false
	}
	digest := wire.Sum(parts...)
	r, s := new(big.Int).SetBytes(signature[:scalarSize]), new(big.Int).SetBytes(signature[scalarSize:])
	return ecdsa.Verify(p.verify, digest[:], r, s)
}

// Identity is a host's or a device's two private keys.
type Identity struct {
	Peer
	secret []byte
	open   hpke.PrivateKey
	sign   *ecdsa.PrivateKey
}

// NewIdentity makes fresh keys.
func NewIdentity() *Identity {
	for {
		secret := make([]byte, 2*scalarSize)
		rand.Read(secret)
		// About one draw in two billion is outside the curve's order.
		if identity, err := ParseIdentity(secret); err == nil {
			return identity
		}
	}
}

// ParseIdentity reads what Secret returns.
func ParseIdentity(secret []byte) (*Identity, error) {
	damaged := errors.New("the private keys are damaged")
	if len(secret) != 2*scalarSize {
		return nil, damaged
	}
	open, openErr := kem().NewPrivateKey(secret[:scalarSize])
	sign, signErr := ecdsa.ParseRawPrivateKey(elliptic.P256(), secret[scalarSize:])
	if openErr != nil || signErr != nil {
		return nil, damaged
	}
	point, err := sign.PublicKey.Bytes()
	if err != nil {
		return nil, damaged
	}
	peer, err := NewPeer(slices.Concat(open.PublicKey().Bytes(), point))
	if err != nil {
		return nil, err
	}
	return &Identity{Peer: *peer, secret: slices.Clone(secret), open: open, sign: sign}, nil
}

// Secret returns the private keys: first the key that opens envelopes, then the key that signs.
func (i *Identity) Secret() []byte { return i.secret }

// Sign signs the concatenation of parts with ECDSA and SHA-256.
func (i *Identity) Sign(parts ...[]byte) []byte {
	digest := wire.Sum(parts...)
	r, s, err := ecdsa.Sign(rand.Reader, i.sign, digest[:])
	if err != nil {
		panic(err) // The key was checked when it was parsed.
	}
	signature := make([]byte, wire.SignatureSize)
	r.FillBytes(signature[:scalarSize])
	s.FillBytes(signature[scalarSize:])
	return signature
}

// Hello completes and signs the answer to a relay's challenge, for a host itself or for one of its devices.
func (i *Identity) Hello(challenge *wire.Challenge, hello wire.Hello) *wire.Hello {
	hello.Version, hello.Keys = wire.RelayVersion, i.Keys
	hello.Signature = i.Sign(wire.HelloText(challenge, &hello))
	return &hello
}

// CheckHello returns who sent hello, if it answers this challenge. The caller checks its Address.
func CheckHello(hello *wire.Hello, challenge *wire.Challenge) (wire.Party, error) {
	peer, err := NewPeer(hello.Keys)
	if err != nil {
		return wire.Party{}, err
	}
	if !peer.Verify(hello.Signature, wire.HelloText(challenge, hello)) {
		return wire.Party{}, wire.Errorf(wire.CodeForged, "the hello's signature does not answer this challenge")
	}
	return peer.ID, nil
}

func kem() hpke.KEM { return hpke.DHKEM(ecdh.P256()) }
