package wire

import "encoding/json"

// Answer is what a device sends for the request that its envelope names. Sending it again is
// harmless. The host responds with the outcome, or with a Reply if it is refused or only counted.
type Answer struct {
	Digest Hash   `json:"digest"`
	Choice Choice `json:"choice"`
	// Proof is the device's signature of ProofText, which the record keeps.
	Proof Bytes `json:"proof"`
	// Replies has, for each question in order, the labels picked or the text typed. An empty one skips it.
	Replies [][]string `json:"replies,omitempty"`
	// Values is a Values in JSON, padded with spaces to a multiple of ValuePadding and sealed
	// with HPKE to the request's SealTo, with ValuesInfo as info.
	Values Bytes `json:"values,omitempty"`
	// Note is passed to the bot with a denial.
	Note string `json:"note,omitempty"`
	// Stop also ends the turn that asked. It applies only to a denial.
	Stop bool `json:"stop,omitempty"`
	// Passkey is a WebAuthn assertion of PasskeyChallenge, as PublicKeyCredential.toJSON gives it.
	Passkey json.RawMessage `json:"passkey,omitempty"`
}

// Values maps a field's name to a password, a secret or a setting.
type Values map[string]string

// ValuePadding hides the length of a password.
const ValuePadding = 1024

// ProofText is what a device signs to decide. It never holds a value.
func ProofText(id ID, digest Hash, choice Choice) []byte {
	return append(append(append([]byte("assent/1 answer"), id[:]...), digest[:]...), choice...)
}

// ValuesInfo binds sealed values to one request.
func ValuesInfo(id ID, digest Hash) Hash { return Sum([]byte("assent/1 values"), id[:], digest[:]) }

// PasskeyChallenge is what a passkey signs to allow one choice for one request. For a Change,
// id is its token, digest the hash of its text, and choice PasskeyChange. To make a passkey,
// id is that token, digest the device's id, and choice PasskeyCreate.
func PasskeyChallenge(id ID, digest Hash, choice Choice) Hash {
	return Sum([]byte("assent/1 passkey"), id[:], digest[:], []byte(choice))
}

// These take the place of the choice in a PasskeyChallenge that is not for an answer.
const (
	PasskeyChange = "change"
	PasskeyCreate = "create"
)
