package wire

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
)

// ID names a request or a call: 128 random bits. Its text is lower-case hex,
// which never starts with a dash on a command line.
type ID [16]byte

// NewID returns a random ID.
func NewID() (id ID) {
	rand.Read(id[:])
	return id
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error { return decodeHex(id[:], text) }

// Hash is a SHA-256 value. Its text is lower-case hex.
type Hash [sha256.Size]byte

// Party names a host or a device: the hash of its public keys.
type Party = Hash

// Sum hashes the concatenation of parts.
func Sum(parts ...[]byte) (sum Hash) {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	h.Sum(sum[:0])
	return sum
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Code is the start of the hash, for a person to compare between two screens: "3F9A 07C2".
func (h Hash) Code() string { return fmt.Sprintf("%X %X", h[:2], h[2:4]) }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error { return decodeHex(h[:], text) }

func decodeHex(dst, text []byte) error {
	if len(text) != 2*len(dst) {
		return Errorf(CodeMalformed, "an id has %d hex digits, not %d", 2*len(dst), len(text))
	}
	if _, err := hex.Decode(dst, text); err != nil {
		return Errorf(CodeMalformed, "an id has only the digits 0-9 and a-f")
	}
	return nil
}

// Bytes is binary data. Its text is unpadded base64url.
type Bytes []byte

func (b Bytes) String() string { return base64.RawURLEncoding.EncodeToString(b) }

// MarshalText implements encoding.TextMarshaler.
func (b Bytes) MarshalText() ([]byte, error) { return base64.RawURLEncoding.AppendEncode(nil, b), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bytes) UnmarshalText(text []byte) (err error) {
	*b, err = base64.RawURLEncoding.DecodeString(strings.TrimRight(string(text), "="))
	return err
}

// PointSize is the length of an uncompressed P-256 public key.
const PointSize = 65

// Keys is a party's two public keys: first the key for encryption, and then the key for signatures.
type Keys = Bytes

// PartyOf returns the id of whoever holds keys.
func PartyOf(keys Keys) Party { return Sum(keys) }
