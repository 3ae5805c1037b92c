package pairing

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"reflect"
	"testing"

	"assent/internal/must"
	"assent/wire"
)

var update = flag.Bool("update", false, "seal testdata/vectors.json anew")

type vectorParty struct {
	Secret wire.Bytes `json:"secret"`
	Keys   wire.Keys  `json:"keys"`
	ID     wire.Party `json:"id"`
	Code   string     `json:"code"`
}

type vectorEnvelope struct {
	Name   string          `json:"name"`
	Frame  wire.Bytes      `json:"frame"`
	Header wire.Hash       `json:"header"`
	Body   json.RawMessage `json:"body,omitempty"`
	Banner *wire.Banner    `json:"banner,omitempty"`
}

// vectors is the file that the app's tests read too. Sealing and signing are random, so each
// side opens and verifies what is there.
type vectors struct {
	Host, Device vectorParty
	// ToDevice and ToHost open; no envelope of Forged, which are all for the device, does.
	ToDevice, ToHost, Forged []vectorEnvelope
	ID                       wire.ID
	Request                  string
	Digest                   wire.Hash
	HelloText, ProofText     wire.Bytes
	Proof                    wire.Bytes
	ValuesInfo               wire.Hash
	PasskeyChallenge         wire.Hash
	ValueSecret, Sealed      wire.Bytes
	Values                   wire.Values
	Invitations              map[string]Invitation
	Visible                  map[string]string
}

func party(i *Identity) vectorParty { return vectorParty{i.Secret(), i.Keys, i.ID, i.ID.Code()} }

func makeVectors() vectors {
	host, device, valueKey, id := NewIdentity(), NewIdentity(), NewValueKey(), wire.NewID()
	request := wire.Request{ID: id, SealTo: valueKey.Public(), Ask: wire.Ask{Kind: wire.KindSudo, Text: "sudo echo \"é <b> \u202e\r\n😀\""}}
	v := vectors{Host: party(host), Device: party(device), ID: id, Request: string(wire.Marshal(request))}
	v.Digest, v.Values = wire.Sum([]byte(v.Request)), wire.Values{wire.ValueField: `pä"$s'word `}
	v.HelloText, v.ProofText = helloText(id, host.ID), wire.ProofText(id, v.Digest, wire.ChoiceOnce)
	v.Proof, v.ValuesInfo = device.Sign(v.ProofText), wire.ValuesInfo(id, v.Digest)
	v.PasskeyChallenge = wire.PasskeyChallenge(id, v.Digest, wire.ChoiceOnce)
	v.ValueSecret, v.Sealed = must.Get(valueKey.key.Bytes()), must.Get(SealValues(&request, v.Digest, v.Values))

	card, banner := wire.Card{Request: v.Request, Rev: 1_798_000_000_000_000, Left: 45_000, Total: 60_000}, wire.Banner{Title: "Password needed", Place: "desk"}
	e := host.Seal(wire.TypeRequest, &device.Peer, id, card)
	e.Left, e.Extra, e.Hint = card.Left, host.Seal(wire.TypeBanner, &device.Peer, id, banner).Sealed, []byte("hint")
	v.ToDevice = []vectorEnvelope{{"request", e.Encode(), e.Header(), wire.Marshal(card), &banner}}
	answer := wire.Answer{Digest: v.Digest, Choice: wire.ChoiceOnce, Proof: v.Proof}
	a := device.Seal(wire.TypeAnswer, &host.Peer, id, answer)
	v.ToHost = []vectorEnvelope{{"answer", a.Encode(), a.Header(), wire.Marshal(answer), nil}}
	for name, at := range map[string]int{"type": 0, "id": 70, "ciphertext": len(e.Encode()) - 70, "signature": len(e.Encode()) - 1} {
		frame := e.Encode()
		frame[at] ^= 2
		v.Forged = append(v.Forged, vectorEnvelope{Name: "altered " + name, Frame: frame})
	}

	v.Invitations, v.Visible = map[string]Invitation{}, map[string]string{}
	for _, relay := range []string{"https://example.org:8443/tools/approve/", "https://relay.example.net/"} {
		invitation := Invitation{App: "https://example.org:8443/tools/approve/", Relay: relay, Host: host.ID, Secret: wire.NewID()}
		v.Invitations[invitation.URL()] = invitation
	}
	for _, text := range []string{"plain é 😀 日本\n\tx", "a\u200bb\u202ec\rd\x1b[2Je\x7f\u0085", "\u00a0\u2028\u3164\u2800\ufe0f\ufeff\U000e0041\ue000"} {
		v.Visible[text] = wire.Visible(text)
	}
	return v
}

func TestSharedVectors(t *testing.T) {
	if *update {
		must.Do(os.WriteFile("testdata/vectors.json", must.Get(json.MarshalIndent(makeVectors(), "", " ")), 0o600))
	}
	var v vectors
	must.Do(json.Unmarshal(must.Get(os.ReadFile("testdata/vectors.json")), &v))
	host, device := must.Get(ParseIdentity(v.Host.Secret)), must.Get(ParseIdentity(v.Device.Secret))
	same := func(name string, got, want any) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	same("parties", []vectorParty{party(host), party(device)}, []vectorParty{v.Host, v.Device})
	opens := func(to, from *Identity, envelopes []vectorEnvelope) {
		for _, want := range envelopes {
			e := must.Get(wire.ParseEnvelope(want.Frame))
			var body json.RawMessage
			must.Do(to.Open(&e, &from.Peer, &body))
			var got, wanted any
			must.Do(errors.Join(json.Unmarshal(body, &got), json.Unmarshal(want.Body, &wanted)))
			same(want.Name, []any{e.Header(), got, bytes.Equal(e.Encode(), want.Frame)}, []any{want.Header, wanted, true})
			if want.Banner != nil {
				same("banner", must.Get(to.OpenBanner(e.Extra, &from.Peer, e.ID)), *want.Banner)
			}
		}
	}
	opens(device, host, v.ToDevice)
	opens(host, device, v.ToHost)
	for _, forged := range v.Forged {
		e := must.Get(wire.ParseEnvelope(forged.Frame))
		same(forged.Name, wire.CodeOf(device.Open(&e, &host.Peer, new(any))), wire.CodeForged)
	}
	same("digest", wire.Sum([]byte(v.Request)), v.Digest)
	same("hello", wire.Bytes(helloText(v.ID, host.ID)), v.HelloText)
	same("proof", device.Verify(v.Proof, wire.ProofText(v.ID, v.Digest, wire.ChoiceOnce)), true)
	same("passkey", wire.PasskeyChallenge(v.ID, v.Digest, wire.ChoiceOnce), v.PasskeyChallenge)
	valueKey := ValueKey{must.Get(kem().NewPrivateKey(v.ValueSecret))}
	same("values", must.Get(valueKey.Open(v.ID, v.Digest, v.Sealed)), v.Values)
	for link, invitation := range v.Invitations {
		same(link, must.Get(ParseInvitation(link)), invitation)
	}
	for text, visible := range v.Visible {
		same("visible", wire.Visible(text), visible)
	}
}

func helloText(id wire.ID, host wire.Party) []byte {
	return wire.HelloText(&wire.Challenge{Nonce: id, Relay: id}, &wire.Hello{Host: host, Address: "https://relay.example/"})
}
