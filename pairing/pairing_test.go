package pairing

import (
	"encoding/json"
	"image"
	"image/color"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	zxing "github.com/makiuchi-d/gozxing/qrcode"
	"pgregory.net/rapid"

	"assent/internal/must"
	_ "assent/internal/testkit/seeded"
	"assent/wire"
)

func TestAnyChangeToWhatIsSignedIsRefused(t *testing.T) {
	host, device := NewIdentity(), NewIdentity()
	frame := host.Seal(wire.TypeOutcome, &device.Peer, wire.NewID(), "text").Encode()
	const leftAt, leftEnd = 81, 85 // The relay's copy of the time left is not signed, and not believed.
	for at := range frame {
		altered := append([]byte(nil), frame...)
		altered[at] ^= 1
		e, err := wire.ParseEnvelope(altered)
		if err == nil {
			err = device.Open(&e, &host.Peer, new(string))
		}
		if refused := err != nil; refused == (at >= leftAt && at < leftEnd) {
			t.Errorf("byte %d altered: got %v", at, err)
		}
	}
}

func TestOnlyTheAddresseeOpensAndOnlyFromTheSigner(t *testing.T) {
	host, device, other := NewIdentity(), NewIdentity(), NewIdentity()
	e := host.Seal(wire.TypeOutcome, &device.Peer, wire.NewID(), "text")
	posing := other.Seal(wire.TypeOutcome, &device.Peer, e.ID, "text")
	posing.From = host.ID
	for name, err := range map[string]error{"other opens": other.Open(e, &host.Peer, new(string)), "other signs": device.Open(posing, &host.Peer, new(string))} {
		if wire.CodeOf(err) != wire.CodeForged {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestValuesComeBackExactlyAndHideTheirLength(t *testing.T) {
	key := NewValueKey()
	request := &wire.Request{ID: wire.NewID(), SealTo: key.Public()}
	rapid.Check(t, func(r *rapid.T) {
		value := rapid.StringN(0, 100, -1).Draw(r, "value")
		sealed := must.Get(SealValues(request, wire.Hash{}, wire.Values{"v": value}))
		values, err := key.Open(request.ID, wire.Hash{}, sealed)
		if err != nil || values["v"] != value || len(sealed) != wire.PointSize+wire.ValuePadding+16 {
			r.Fatalf("got %q in %d bytes, %v", values, len(sealed), err)
		}
		if _, err := key.Open(wire.NewID(), wire.Hash{}, sealed); err == nil {
			r.Fatal("a value opened for another request")
		}
	})
}

func TestAnErrorNeverQuotesWhatWasSealed(t *testing.T) {
	host, device := NewIdentity(), NewIdentity()
	// The decoder's own error quotes a number that does not fit.
	err := host.Open(device.Seal(wire.TypeOutcome, &host.Peer, wire.NewID(), 77123456), &device.Peer, new(uint8))
	if wire.CodeOf(err) != wire.CodeMalformed || strings.Contains(err.Error(), "77123456") {
		t.Errorf("got %v", err)
	}
}

func TestAHelloAnswersOneChallengeForOneHost(t *testing.T) {
	device, challenge := NewIdentity(), &wire.Challenge{Nonce: wire.NewID()}
	hello := device.Hello(challenge, wire.Hello{Host: wire.Party{1}})
	if who, err := CheckHello(hello, challenge); err != nil || who != device.ID {
		t.Fatalf("got %v, %v", who, err)
	}
	_, replayed := CheckHello(hello, &wire.Challenge{Nonce: wire.NewID()})
	hello.Host = wire.Party{2}
	if _, moved := CheckHello(hello, challenge); replayed == nil || moved == nil {
		t.Fatalf("replayed: %v; for another host: %v", replayed, moved)
	}
}

var longInvitation = Invitation{
	App: "https://workstation-under-the-desk.tail1a2b3c.ts.net:8443/tools/approve/", Relay: "https://relay.a-rather-long-company-name.example.org/assent/",
	Host: wire.Sum([]byte("host")), Secret: wire.ID([]byte("a made-up secret")),
}

func TestALinkIsReadAsPeoplePasteIt(t *testing.T) {
	// The app's tests read the same file.
	var forms map[string][]string
	must.Do(json.Unmarshal(must.Get(os.ReadFile("testdata/pasted.json")), &forms))
	for link, all := range forms {
		for _, pasted := range all {
			if got, err := ParseInvitation(pasted); err != nil || got.URL() != link {
				t.Errorf("%q: got %+v, %v", pasted, got, err)
			}
		}
	}
	link := longInvitation.URL()
	for pasted, cause := range map[string]string{longInvitation.App: "no invitation", link[:100]: "cut short", link[:len(link)-4]: "cut short", "http://" + link[8:]: "plain HTTP"} {
		if _, err := ParseInvitation(pasted); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", pasted, err, cause)
		}
	}
}

func TestTheQRCodeScansInEightyColumnsAndIsLeftOutInForty(t *testing.T) {
	link := longInvitation.URL()
	for _, colour := range []bool{true, false} {
		text := regexp.MustCompile("\x1b[^m]*m").ReplaceAllString(must.Get(QR(link, 80, colour)), "")
		bitmap := must.Get(gozxing.NewBinaryBitmapFromImage(picture(t, text, colour)))
		if got := must.Get(zxing.NewQRCodeReader().Decode(bitmap, nil)).GetText(); got != link {
			t.Errorf("scanned %q", got)
		}
	}
	if _, err := QR(link, 40, true); err == nil || !strings.Contains(err.Error(), "columns") {
		t.Errorf("in 40 columns: got %v", err)
	}
}

// picture draws text as a terminal of 80 columns would, with dark blocks or light ones.
func picture(t *testing.T, text string, darkBlocks bool) image.Image {
	const scale = 6
	img := image.NewGray(image.Rect(0, 0, 80*scale, 80*scale))
	for y, line := range strings.Split(text, "\n") {
		for x, r := range []rune(line) {
			if x >= 80 {
				t.Fatal("a line is wider than the terminal")
			}
			for dot := range 2 * scale * scale {
				block := r == '█' || r == []rune("▀▄")[dot/(scale*scale)]
				if block != darkBlocks {
					img.SetGray(x*scale+dot%scale, 2*y*scale+dot/scale, color.Gray{Y: 255})
				}
			}
		}
	}
	return img
}

func FuzzParseInvitation(f *testing.F) {
	f.Add(longInvitation.URL())
	f.Fuzz(func(t *testing.T, link string) {
		if v, err := ParseInvitation(link); err == nil {
			if again, err := ParseInvitation(v.URL()); err != nil || again != v {
				t.Fatalf("%+v came back as %+v, %v", v, again, err)
			}
		}
	})
}

func FuzzOpen(f *testing.F) {
	host, device := NewIdentity(), NewIdentity()
	f.Add(host.Seal(wire.TypeOutcome, &device.Peer, wire.ID{}, "text").Encode())
	f.Fuzz(func(t *testing.T, frame []byte) {
		var body string
		if e, err := wire.ParseEnvelope(frame); err == nil && device.Open(&e, &host.Peer, &body) == nil && body != "text" {
			t.Fatalf("opened %q, which was never sealed", body)
		}
	})
}
