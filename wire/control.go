package wire

import (
	"encoding/json"
	"slices"
)

// SocketPath is where a relay takes WebSockets, below its address. An address is
// http(s) and ends in a slash, such as "https://example.org/tools/approve/".
const SocketPath = "ws"

// HostParameter is the query parameter of SocketPath that names the client's host. A client that sets it can connect even
// while strangers at the same network address are being rate-limited.
const HostParameter = "host"

// SocketProtocol is the WebSocket subprotocol that a relay accepts. A client need not offer it.
//
// A device that offers it may offer its early call as a second subprotocol. That is a TypeCall envelope in base64url. The
// relay passes the call to the host at once, and sends the reply without waiting for the hello, which saves a round trip when
// the app starts. The relay may ignore an early call, so the device must not rely on it.
const SocketProtocol = "assent"

// Control is a message between a client and its relay. Exactly one field is set.
//
// The relay opens with Challenge, the client answers Hello, and the relay says Welcome, or
// Refusal and closes. A client may send more right after Hello, without waiting.
type Control struct {
	Challenge *Challenge `json:"challenge,omitempty"`
	Hello     *Hello     `json:"hello,omitempty"`
	Welcome   *Welcome   `json:"welcome,omitempty"`
	Refusal   *Refusal   `json:"refusal,omitempty"`

	// Roster is from a host: first after Hello, and whenever it changes.
	Roster *Roster `json:"roster,omitempty"`
	// Open is from a host, after Roster. The relay forgets every request that it holds and that is not in the set.
	Open *OpenSet `json:"open,omitempty"`
	// Leave is from a host that will not use this relay with these keys again. The relay finishes its pushes and forgets the
	// host.
	Leave bool `json:"leave,omitempty"`
	// Inspect is from a host, and is answered by a Report with the same id.
	Inspect *ID     `json:"inspect,omitempty"`
	Report  *Report `json:"report,omitempty"`

	// Address goes from a relay to a host when a device's push address changes. The host keeps a copy, and sends an Address
	// for each device after Roster. The relay uses that copy only if it has no record for the device.
	Address *PushAddress `json:"address,omitempty"`
	// Resend goes to a host when the relay's store may have been emptied. The host sends each Address again.
	Resend bool `json:"resend,omitempty"`
	// Duplicate goes to a host when a hello with its keys was refused because of Standby.
	Duplicate bool `json:"duplicate,omitempty"`

	// Presence goes to a device when its host comes or goes, and whenever envelopes may have been
	// lost. If the host is there, the device lists again and repeats its unconfirmed answers.
	Presence *Presence `json:"presence,omitempty"`
	// Lapsed goes to a device: this request's time is up, and the host is out of reach.
	Lapsed *ID `json:"lapsed,omitempty"`
	// Subscribe is from a device, and replaces its push address. The zero Subscription turns push off.
	Subscribe *Subscription `json:"subscribe,omitempty"`
	// Test is from a device, which wants this banner pushed to itself now.
	Test *Test `json:"test,omitempty"`
	// Push answers Subscribe, and Test once the push service has replied.
	Push *PushState `json:"push,omitempty"`
}

// Encode returns c as a WebSocket message.
func (c *Control) Encode() []byte { return append([]byte{byte(TypeControl)}, Marshal(c)...) }

// ParseControl reads a WebSocket message of TypeControl.
func ParseControl(frame []byte) (*Control, error) {
	var c Control
	if len(frame) == 0 || Type(frame[0]) != TypeControl || json.Unmarshal(frame[1:], &c) != nil {
		return nil, Errorf(CodeMalformed, "a control message cannot be read")
	}
	return &c, nil
}

// Challenge opens a connection.
type Challenge struct {
	Versions []int `json:"versions" ts:"nonnull"`
	Nonce    ID    `json:"nonce"`
	// Relay is a random id, which is the same for all nodes and restarts of one relay. It lets a host tell a new relay from a
	// new address of the old relay.
	Relay ID `json:"relay"`
}

// Hello proves who a client is. A client whose Keys hash to Host is that host; any other is a device.
type Hello struct {
	Version int   `json:"version"`
	Keys    Keys  `json:"keys"`
	Host    Party `json:"host"`
	// Address is the relay's, as the client dialled it.
	Address string `json:"address"`
	// Standby is set by a host that another computer with the same keys has replaced. The relay admits it only if that
	// computer is no longer connected.
	Standby bool `json:"standby,omitempty"`
	// Token enrols a host on a shared relay.
	Token string `json:"token,omitempty"`
	// Signature covers HelloText.
	Signature Bytes `json:"signature"`
}

// HelloText is what a client signs to be admitted. It names the relay and its address, so that the
// hello is of no use at any other.
func HelloText(challenge *Challenge, hello *Hello) []byte {
	return slices.Concat([]byte("assent/2 hello"), challenge.Nonce[:], challenge.Relay[:], hello.Host[:], []byte(hello.Address+"\x00"+hello.Token))
}

// Welcome admits a connection. A host has one connection, the newest; a device may have several.
type Welcome struct {
	// HostKeys must hash to the host's id.
	HostKeys Keys `json:"host_keys"`
	Presence
	Push PushState `json:"push"`
}

// Presence tells a device whether its host is connected, and whether the device is on the host's roster.
type Presence struct {
	Online bool `json:"online"`
	// Member is false for a guest: a device not on the roster, which may only send TypeJoin and get
	// TypeReply. A guest becomes a member, and a member a guest, as soon as the roster says so.
	Member bool `json:"member"`
}

// Refusal says that the relay did not accept a hello, or the message with this id. It is not signed, so it never ends a
// request.
type Refusal struct {
	Error
	ID ID `json:"id,omitzero"`
}

// Roster is every device of a host. The relay forgets the push address of any other.
type Roster struct {
	Devices []Party `json:"devices"`
}

// MaxPushAddress bounds a Subscription in JSON.
const MaxPushAddress = 8 << 10

// PushAddress is where to push to a device. The zero Subscription is none.
type PushAddress struct {
	Device       Party        `json:"device"`
	Subscription Subscription `json:"subscription"`
}

// OpenSet is every request that waits on a host.
type OpenSet struct {
	IDs []ID `json:"ids"`
}

// Report is what a relay knows of a host's devices.
type Report struct {
	ID      ID            `json:"id"`
	Devices []DeviceState `json:"devices"`
	// Services lists the push services that the relay can send through.
	Services []Service `json:"services"`
}

// DeviceState is how a device can be reached.
type DeviceState struct {
	ID        Party     `json:"id"`
	Connected bool      `json:"connected"`
	Push      PushState `json:"push"`
}

// Test asks the relay to push Banner, which the host has sealed for this id in reply to Call.Test.
type Test struct {
	ID     ID    `json:"id"`
	Banner Bytes `json:"banner"`
}
