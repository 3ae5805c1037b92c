package wire

import (
	"encoding/binary"
	"slices"
)

// Type is the first byte of every WebSocket message. All messages are binary.
type Type byte

// Types of envelope, with the JSON that each one seals. A relay passes any other type below
// TypeControl between a host and its paired devices, so that a new feature needs no new relay.
const (
	// TypeRequest goes from host to device with a Card. The relay remembers the request until its outcome or its deadline.
	// Sending it again with the same id updates the card and the deadline, and causes no second push.
	TypeRequest Type = 1
	// TypeAnswer goes from device to host with an Answer. Its id is the request's.
	TypeAnswer Type = 2
	// TypeOutcome goes from host to device with a Result. Its id is the request's.
	TypeOutcome Type = 3
	// TypeBanner seals a Banner. It travels only inside another envelope, and in a push.
	TypeBanner Type = 4
	// TypeCall goes from device to host with a Call. Its id is a fresh nonce.
	TypeCall Type = 5
	// TypeReply goes from host to device with a Reply. Its id is that of the call, join or answer.
	TypeReply Type = 6
	// TypeNotice goes from host to device with a Notice. If it has a banner, the relay pushes it like a request, but does not
	// store it.
	TypeNotice Type = 7
	// TypeJoin goes from a device to a host that may not know it, with a Join. Its Extra is the device's Keys.
	TypeJoin Type = 8
	// TypeRequests and TypeOutcomes are batches. A batch replaces up to MaxBatch envelopes of TypeRequest or TypeOutcome that
	// have no banner, and seals an array of their bodies. Its Extra is their ids, one after another, and its Left is the
	// longest of their times left. Neither is signed, so only a relay uses them.
	TypeRequests Type = 9
	TypeOutcomes Type = 10
)

// Types that pass between a client and its relay only.
const (
	// TypeControl is followed by a Control in JSON.
	TypeControl Type = 0x80
	// TypePing is one byte from a client, which the relay sends back. Browsers cannot see WebSocket's own pings.
	TypePing Type = 0x81
	// TypeSeen is followed by the id of a request or notice that is on the device's screen.
	TypeSeen Type = 0x82
)

// SignatureSize is the length of an ECDSA P-256 signature: r, then s.
const SignatureSize = 64

// headerSize covers, in order: type (1), from (32), to (32), id (16), left (4),
// and the lengths of Extra (2) and Hint (1). Integers are big-endian. Extra, Hint and Sealed follow.
const headerSize = 1 + 32 + 32 + 16 + 4 + 2 + 1

// minSealed is an empty body: HPKE's encapsulated key and tag, and the signature.
const minSealed = PointSize + 16 + SignatureSize

// Envelope is all that a relay sees of a message.
type Envelope struct {
	Type     Type
	From, To Party
	ID       ID
	// Left is a request's time left, which tells the relay when to forget the request. Devices trust only the sealed copy.
	Left Millis
	// Extra is usually a sealed Banner for the push, or empty. The banner is sealed like a body, with TypeBanner and this
	// envelope's addresses and id. TypeJoin and the batches use Extra for other data.
	Extra []byte
	// Hint is a banner's title in the clear. It is empty unless the device asked for ClearTitles.
	Hint []byte
	// Sealed is the HPKE ciphertext, then the signature.
	Sealed []byte
}

// FromHost reports whether hosts send this type of envelope.
func (t Type) FromHost() bool {
	return t == TypeRequest || t == TypeOutcome || t == TypeReply || t == TypeNotice || t.IsBatch()
}

// FromDevice reports whether devices send this type of envelope.
func (t Type) FromDevice() bool { return t == TypeAnswer || t == TypeCall || t == TypeJoin }

// IsBatch reports whether this type of envelope takes the place of several.
func (t Type) IsBatch() bool { return t == TypeRequests || t == TypeOutcomes }

// Batch returns the type that takes the place of several envelopes of this type, or 0 if there is none.
func (t Type) Batch() Type { return batchTypes[t] }

var batchTypes = map[Type]Type{TypeRequest: TypeRequests, TypeOutcome: TypeOutcomes}

// Parts yields an envelope for each id in a batch, with the fields that a relay reads and without a body.
func (e *Envelope) Parts(yield func(Envelope) bool) {
	part := Envelope{Type: TypeRequest, From: e.From, To: e.To, Left: e.Left}
	if e.Type == TypeOutcomes {
		part.Type = TypeOutcome
	}
	for id := range slices.Chunk(e.Extra, len(ID{})) {
		part.ID = ID(id)
		if !yield(part) {
			return
		}
	}
}

// Header returns the hash that binds a sealed body to its envelope's type, addresses and id.
func (e *Envelope) Header() Hash {
	return Sum([]byte("assent/1"), []byte{byte(e.Type)}, e.From[:], e.To[:], e.ID[:])
}

// Encode returns the envelope as a WebSocket message. Extra must fit MaxBanner and Hint 255 bytes.
func (e *Envelope) Encode() []byte {
	b := make([]byte, 0, headerSize+len(e.Extra)+len(e.Hint)+len(e.Sealed))
	b = append(b, byte(e.Type))
	b = append(append(append(b, e.From[:]...), e.To[:]...), e.ID[:]...)
	b = binary.BigEndian.AppendUint32(b, uint32(e.Left))
	b = binary.BigEndian.AppendUint16(b, uint16(len(e.Extra)))
	b = append(b, byte(len(e.Hint)))
	return append(append(append(b, e.Extra...), e.Hint...), e.Sealed...)
}

// ParseEnvelope reads a WebSocket message. The result's slices point into frame.
func ParseEnvelope(frame []byte) (Envelope, error) {
	if len(frame) < headerSize+minSealed {
		return Envelope{}, Errorf(CodeMalformed, "an envelope of %d bytes is too short", len(frame))
	}
	e := Envelope{
		Type: Type(frame[0]), From: Party(frame[1:33]), To: Party(frame[33:65]), ID: ID(frame[65:81]),
		Left: Millis(binary.BigEndian.Uint32(frame[81:])),
	}
	extra, hint, rest := int(binary.BigEndian.Uint16(frame[85:])), int(frame[87]), frame[headerSize:]
	switch {
	case e.Type == 0 || e.Type == TypeBanner || e.Type >= TypeControl:
		return Envelope{}, Errorf(CodeMalformed, "no envelope has type %d", e.Type)
	case extra > MaxBanner:
		return Envelope{}, Errorf(CodeTooLarge, "a banner of %d bytes is over the limit of %d", extra, MaxBanner)
	case e.Type.IsBatch() && (extra%len(ID{}) != 0 || extra > MaxBatch*len(ID{})):
		return Envelope{}, Errorf(CodeMalformed, "a batch has at most %d ids of %d bytes each, which cannot take %d bytes", MaxBatch, len(ID{}), extra)
	case len(rest) < extra+hint+minSealed:
		return Envelope{}, Errorf(CodeMalformed, "an envelope is shorter than its header says")
	}
	e.Extra, e.Hint, e.Sealed = rest[:extra], rest[extra:extra+hint], rest[extra+hint:]
	return e, nil
}
