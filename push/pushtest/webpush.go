package pushtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/wire"
)

// WebPush stands in for a browser's push service (RFC 8030, RFC 8292) and for the browser that
// decrypts (RFC 8291). Where services differ it is as strict as Apple's.
type WebPush struct{ service }

// NewWebPush starts a stand-in on plain HTTP, whose URL goes into --push-origin.
func NewWebPush(t testing.TB) *WebPush {
	s := &WebPush{}
	s.start(t, s.handler(s), false)
	return s
}

// NewSecureWebPush starts a stand-in on HTTP/2, which is reached through its Transport.
func NewSecureWebPush(t testing.TB) *WebPush {
	s := &WebPush{}
	s.start(t, s.handler(s), true)
	return s
}

// Subscribe makes an address, with the keys that a browser and the app would make.
func (s *WebPush) Subscribe() *Device { return s.SubscribeAt(s.URL) }

// SubscribeAt is Subscribe under the name of a real service, for use with Transport.
func (s *WebPush) SubscribeAt(origin string) *Device {
	key, auth, address := must.Get(ecdh.P256().GenerateKey(rand.Reader)), random(16), random(32).String()
	return s.add(address, &Device{
		Subscription: wire.Subscription{
			Service: wire.WebPush, Endpoint: origin + "/send/" + address,
			P256DH: key.PublicKey().Bytes(), Auth: auth, VAPID: must.Get(ecdh.P256().GenerateKey(rand.Reader)).Bytes(),
		},
		open: func(body []byte) ([]byte, error) { return Decrypt(body, key, auth) },
	})
}

func (s *WebPush) read(r *http.Request, body []byte) (*Device, Delivery, *Refusal) {
	var delivery Delivery
	device := s.device(path.Base(r.URL.Path))
	if device == nil {
		return nil, delivery, &Refusal{Status: http.StatusNotFound, Reason: "BadPath"}
	}
	if refusal := checkVAPID(r, device.Subscription); refusal != nil {
		return nil, delivery, refusal
	}
	if refusal := checkWebPush(r, body); refusal != nil {
		return nil, delivery, refusal
	}
	var err error
	if delivery.Body, err = device.open(body); err != nil {
		return nil, delivery, &Refusal{Status: http.StatusBadRequest, Reason: "BadWebPushRequest"}
	}
	// The push is the whole body, or the data of a declarative message.
	var declarative struct{ Notification struct{ Data *wire.Push } }
	declarative.Notification.Data = &delivery.Push
	_ = errors.Join(json.Unmarshal(delivery.Body, &delivery.Push), json.Unmarshal(delivery.Body, &declarative))
	return device, delivery, nil
}

func checkWebPush(r *http.Request, body []byte) *Refusal {
	ttl, _ := strconv.Atoi(r.Header.Get("TTL"))
	switch {
	case r.Method != http.MethodPost:
		return &Refusal{Status: http.StatusMethodNotAllowed, Reason: "MethodNotAllowed"}
	case ttl < 1:
		return &Refusal{Status: http.StatusBadRequest, Reason: "BadTtl"}
	case !slices.Contains([]string{"", "very-low", "low", "normal", "high"}, r.Header.Get("Urgency")):
		return &Refusal{Status: http.StatusBadRequest, Reason: "BadUrgency"}
	case r.Header.Get("Content-Encoding") != "aes128gcm":
		return &Refusal{Status: http.StatusBadRequest, Reason: "BadWebPushRequest"}
	case len(body) > maxBody:
		return &Refusal{Status: http.StatusRequestEntityTooLarge, Reason: "PayloadTooLarge"}
	}
	return nil
}

func checkVAPID(r *http.Request, sub wire.Subscription) *Refusal {
	token, named, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "vapid t="), ", k=")
	key := &must.Get(ecdsa.ParseRawPrivateKey(elliptic.P256(), sub.VAPID)).PublicKey
	if named != wire.Bytes(must.Get(key.Bytes())).String() {
		return &Refusal{Status: http.StatusBadRequest, Reason: "VapidPkHashMismatch"}
	}
	c, ok := verifyJWT(token, key)
	origin, _, _ := strings.Cut(sub.Endpoint, "/send/")
	left := time.Until(time.Unix(c.Exp, 0))
	contact := strings.HasPrefix(c.Sub, "mailto:") || strings.HasPrefix(c.Sub, "https://")
	if !ok || c.Aud != origin || left <= 0 || left > 24*time.Hour || !contact || strings.Contains(c.Sub, "localhost") {
		return &Refusal{Status: http.StatusForbidden, Reason: "BadJwtToken"}
	}
	return nil
}

func (*WebPush) accepted(w http.ResponseWriter) { w.WriteHeader(http.StatusCreated) }

func (*WebPush) refusalBody(r Refusal) string {
	return string(wire.Marshal(map[string]string{"reason": r.Reason}))
}

// Decrypt opens a body of one record as a browser does. It shares no code with the library that encrypts.
func Decrypt(body []byte, key *ecdh.PrivateKey, auth []byte) ([]byte, error) {
	const headerSize = 16 + 4 + 1 + wire.PointSize
	if len(body) < headerSize || body[20] != wire.PointSize || int(binary.BigEndian.Uint32(body[16:])) < len(body)-headerSize {
		return nil, errors.New("the header is not that of one aes128gcm record")
	}
	salt, senderPoint, record := body[:16], body[21:headerSize], body[headerSize:]
	sender, err := ecdh.P256().NewPublicKey(senderPoint)
	if err != nil {
		return nil, err
	}
	info := "WebPush: info\x00" + string(key.PublicKey().Bytes()) + string(senderPoint)
	secret := must.Get(hkdf.Key(sha256.New, must.Get(key.ECDH(sender)), auth, info, 32))
	contentKey := must.Get(hkdf.Key(sha256.New, secret, salt, "Content-Encoding: aes128gcm\x00", 16))
	nonce := must.Get(hkdf.Key(sha256.New, secret, salt, "Content-Encoding: nonce\x00", 12))
	padded, err := must.Get(cipher.NewGCM(must.Get(aes.NewCipher(contentKey)))).Open(nil, nonce, record, nil)
	if err != nil {
		return nil, err
	}
	text, last := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if !last {
		return nil, errors.New("the record is not marked as the last")
	}
	return text, nil
}
