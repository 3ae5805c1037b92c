package pushtest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

const (
	fcmProject = "assent-test"
	fcmAccount = "sender@assent-test.example.org"
)

// accountKey is shared, since an RSA key is slow to make.
var accountKey = sync.OnceValue(func() *rsa.PrivateKey { return must.Get(rsa.GenerateKey(rand.Reader, 2048)) })

// FCM stands in for the FCM v1 API and for Google's exchange of a signed assertion for an
// access token (RFC 7523). It is reached through its Transport.
type FCM struct {
	service
	// CredentialsFile is the key of the service account that it accepts.
	CredentialsFile string
	// SignIns counts the requests for an access token.
	SignIns atomic.Int64
	// SignInStatus, if set, refuses them.
	SignInStatus atomic.Int64
	accessToken  string
}

// NewFCM starts a stand-in.
func NewFCM(t testing.TB) *FCM {
	s := &FCM{accessToken: random(32).String()}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /token", s.signIn)
	mux.Handle("POST /v1/projects/"+fcmProject+"/messages:send", s.handler(s))
	s.start(t, mux, true)
	s.CredentialsFile = testkit.TempFile(t, "account.json", wire.Marshal(map[string]string{
		"type": "service_account", "project_id": fcmProject, "client_email": fcmAccount,
		"private_key_id": "1", "private_key": string(privatePEM(accountKey())), "token_uri": s.URL + "/token",
	}))
	return s
}

// Subscribe makes a registration token.
func (s *FCM) Subscribe() *Device {
	token := random(16).String() + ":" + random(100).String()
	return s.add("token "+token, &Device{Subscription: wire.Subscription{Service: wire.FCM, Token: token}})
}

// Install makes an installation id.
func (s *FCM) Install() *Device {
	id := random(16).String()
	return s.add("fid "+id, &Device{Subscription: wire.Subscription{Service: wire.FCM, Installation: id}})
}

func (s *FCM) signIn(w http.ResponseWriter, r *http.Request) {
	s.SignIns.Add(1)
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	c, ok := verifyJWT(r.PostFormValue("assertion"), &accountKey().PublicKey)
	ok = ok && r.PostFormValue("grant_type") == "urn:ietf:params:oauth:grant-type:jwt-bearer" &&
		c.Iss == fcmAccount && c.Aud == s.URL+"/token" && c.Exp > time.Now().Unix() && c.Exp-c.Iat <= 3600 &&
		slices.Contains(strings.Fields(c.Scope), "https://www.googleapis.com/auth/firebase.messaging")
	switch status := int(s.SignInStatus.Load()); {
	case status != 0:
		http.Error(w, `{"error":"invalid_grant"}`, status)
	case !ok:
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
	default:
		_, _ = w.Write(wire.Marshal(map[string]any{"access_token": s.accessToken, "token_type": "Bearer", "expires_in": 3599}))
	}
}

type fcmMessage struct {
	Token, Fid string
	Data       map[string]string
	Android    struct{ Priority, TTL string }
}

func (m *fcmMessage) valid() bool {
	size := 0
	for key, value := range m.Data {
		if key == "from" || key == "message_type" || strings.HasPrefix(key, "google") || strings.HasPrefix(key, "gcm") {
			return false
		}
		size += len(key) + len(value)
	}
	ttl, err := time.ParseDuration(m.Android.TTL)
	return size <= maxBody && err == nil && ttl <= 28*24*time.Hour && (m.Token == "") != (m.Fid == "") &&
		slices.Contains([]string{"normal", "high"}, strings.ToLower(m.Android.Priority))
}

func (s *FCM) read(r *http.Request, body []byte) (*Device, Delivery, *Refusal) {
	var request struct{ Message fcmMessage }
	message, delivery := &request.Message, Delivery{Body: body}
	if r.Header.Get("Authorization") != "Bearer "+s.accessToken {
		return nil, delivery, &Refusal{Status: http.StatusUnauthorized}
	}
	if json.Unmarshal(body, &request) != nil || !message.valid() {
		return nil, delivery, &Refusal{Status: http.StatusBadRequest, Reason: "INVALID_ARGUMENT"}
	}
	address := "token " + message.Token
	if message.Fid != "" {
		address = "fid " + message.Fid
	}
	device := s.device(address)
	if device == nil {
		return nil, delivery, &Refusal{Status: http.StatusNotFound, Reason: "UNREGISTERED"}
	}
	_ = json.Unmarshal([]byte(message.Data["assent"]), &delivery.Push)
	return device, delivery, nil
}

func (*FCM) accepted(w http.ResponseWriter) {
	_, _ = io.WriteString(w, `{"name":"projects/`+fcmProject+`/messages/1"}`)
}

func (*FCM) refusalBody(r Refusal) string {
	status := map[string]any{"code": r.Status, "message": strings.TrimSpace(http.StatusText(r.Status) + " " + r.Reason)}
	if r.Reason != "" {
		status["details"] = []any{map[string]string{"@type": "type.googleapis.com/google.firebase.fcm.v1.FcmError", "errorCode": r.Reason}}
	}
	return string(wire.Marshal(map[string]any{"error": status}))
}
