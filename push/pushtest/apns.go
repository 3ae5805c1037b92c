package pushtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

// The account that the APNs stand-in knows.
const (
	APNsKeyID  = "KEY1234567"
	APNsTeamID = "TEAM123456"
	APNsTopic  = "org.example.assent"
)

// APNs stands in for both of Apple's environments, after "Sending notification requests to APNs"
// and "Handling notification responses from APNs". It speaks only HTTP/2, through its Transport.
type APNs struct {
	service
	// KeyFile is the .p8 file whose tokens it accepts.
	KeyFile string
	key     *ecdsa.PrivateKey
}

// NewAPNs starts a stand-in.
func NewAPNs(t testing.TB) *APNs {
	s := &APNs{key: must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	s.KeyFile = testkit.TempFile(t, "AuthKey.p8", privatePEM(s.key))
	s.start(t, s.handler(s), true)
	return s
}

// Subscribe makes a device token, which works in one environment only.
func (s *APNs) Subscribe(sandbox bool) *Device {
	token := hex.EncodeToString(random(32))
	return s.add(token, &Device{Subscription: wire.Subscription{Service: wire.APNs, Token: token, Sandbox: sandbox}})
}

func (s *APNs) read(r *http.Request, body []byte) (*Device, Delivery, *Refusal) {
	var payload struct {
		Aps    *struct{ Alert json.RawMessage }
		Assent wire.Push
	}
	token, routed := strings.CutPrefix(r.URL.Path, "/3/device/")
	device, refusal := s.device(token), s.checkToken(r)
	switch {
	case r.ProtoMajor != 2:
		refusal = &Refusal{}
	case !routed:
		refusal = &Refusal{Status: http.StatusNotFound, Reason: "BadPath"}
	case r.Method != http.MethodPost:
		refusal = &Refusal{Status: http.StatusMethodNotAllowed, Reason: "MethodNotAllowed"}
	case refusal != nil:
	case device == nil || device.Subscription.Sandbox != (r.Host == "api.sandbox.push.apple.com"):
		refusal = &Refusal{Status: http.StatusBadRequest, Reason: "BadDeviceToken"}
	case len(body) > maxBody:
		refusal = &Refusal{Status: http.StatusRequestEntityTooLarge, Reason: "PayloadTooLarge"}
	case json.Unmarshal(body, &payload) != nil || payload.Aps == nil || payload.Aps.Alert == nil:
		refusal = &Refusal{Status: http.StatusBadRequest, Reason: "PayloadEmpty"}
	case badAPNsHeader(r.Header) != "":
		refusal = &Refusal{Status: http.StatusBadRequest, Reason: badAPNsHeader(r.Header)}
	}
	return device, Delivery{Push: payload.Assent, Body: body}, refusal
}

func (s *APNs) checkToken(r *http.Request) *Refusal {
	bearer, given := strings.CutPrefix(r.Header.Get("Authorization"), "bearer ")
	c, ok := verifyJWT(bearer, &s.key.PublicKey)
	switch {
	case !given:
		return &Refusal{Status: http.StatusForbidden, Reason: "MissingProviderToken"}
	case !ok || c.Kid != APNsKeyID || c.Iss != APNsTeamID:
		return &Refusal{Status: http.StatusForbidden, Reason: "InvalidProviderToken"}
	case time.Since(time.Unix(c.Iat, 0)) > time.Hour:
		return &Refusal{Status: http.StatusForbidden, Reason: "ExpiredProviderToken"}
	}
	return nil
}

// badAPNsHeader returns Apple's reason for refusing these headers, or "".
func badAPNsHeader(header http.Header) string {
	_, err := strconv.ParseUint(header.Get("apns-expiration"), 10, 32)
	switch {
	case header.Get("apns-topic") == "":
		return "MissingTopic"
	case header.Get("apns-topic") != APNsTopic:
		return "DeviceTokenNotForTopic"
	case header.Get("apns-push-type") != "alert":
		return "InvalidPushType"
	case !slices.Contains([]string{"", "1", "5", "10"}, header.Get("apns-priority")):
		return "BadPriority"
	case len(header.Get("apns-collapse-id")) > 64:
		return "BadCollapseId"
	case err != nil && header.Get("apns-expiration") != "":
		return "BadExpirationDate"
	}
	return ""
}

func (*APNs) accepted(w http.ResponseWriter) { w.WriteHeader(http.StatusOK) }

func (*APNs) refusalBody(r Refusal) string {
	body := map[string]any{"reason": r.Reason}
	if r.Status == http.StatusGone {
		body["timestamp"] = time.Now().UnixMilli()
	}
	return string(wire.Marshal(body))
}
