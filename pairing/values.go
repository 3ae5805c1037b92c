package pairing

import (
	"bytes"
	"crypto/hpke"

	"assent/wire"
)

// ValueKey opens the password or secret of one request. It is never stored,
// so whoever later steals the host's disk cannot open the value in recorded traffic.
type ValueKey struct{ key hpke.PrivateKey }

// NewValueKey makes a fresh key.
func NewValueKey() *ValueKey {
	key, err := kem().GenerateKey()
	if err != nil {
		panic(err) // The system's random source does not fail.
	}
	return &ValueKey{key}
}

// Public returns what goes in Request.SealTo.
func (k *ValueKey) Public() wire.Bytes { return k.key.PublicKey().Bytes() }

// Open reads Answer.Values.
func (k *ValueKey) Open(id wire.ID, digest wire.Hash, sealed []byte) (values wire.Values, err error) {
	err = open(k.key, wire.ValuesInfo(id, digest), sealed, &values)
	return values, err
}

// SealValues makes Answer.Values for a request that has this digest.
func SealValues(request *wire.Request, digest wire.Hash, values wire.Values) (wire.Bytes, error) {
	to, err := kem().NewPublicKey(request.SealTo)
	if err != nil {
		return nil, wire.Errorf(wire.CodeMalformed, "this request has no key to seal a value to")
	}
	text := wire.Marshal(values)
	blocks := (len(text) + wire.ValuePadding - 1) / wire.ValuePadding
	text = append(text, bytes.Repeat([]byte{' '}, blocks*wire.ValuePadding-len(text))...)
	defer clear(text)
	return seal(to, wire.ValuesInfo(request.ID, digest), text), nil
}
