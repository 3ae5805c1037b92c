package push

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdh"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/webpush-go/v2"

	"assent/wire"
)

const (
	webPushName = "the push service"
	// recordSize is what every body is padded to, which hides a banner's length. Firefox for Android takes no more.
	recordSize = 2820
	// bareRecordSize holds a push without its banner, for a service that refused the full size.
	bareRecordSize = 1280
	// maxApp bounds the app's address, which rides in every push to Apple.
	maxApp = 512
	// maxRefusal is how much of a service's answer is read.
	maxRefusal = 16 << 10
)

// webPush sends as RFC 8030 says, encrypted as RFC 8291 says.
type webPush struct {
	origins origins
	client  *http.Client
	vapid   vapid
}

func newWebPush(accepted []string, client *http.Client) (*webPush, error) {
	parsed, err := parseOrigins(accepted)
	return &webPush{origins: parsed, client: client}, err
}

func (w *webPush) check(sub wire.Subscription) *fault {
	if f := w.origins.admit(sub.Endpoint); f != nil {
		return f
	}
	if _, err := browserKeys(sub); err != nil {
		return faultf(ErrOperator, "the subscription's keys cannot be used: %v", err)
	}
	if _, err := vapidKey(sub); err != nil {
		return faultf(ErrOperator, "the subscription's VAPID key is not a P-256 private key of 32 bytes")
	}
	if sub.App != "" && (len(sub.App) > maxApp || originOf(sub.App) == "") {
		return faultf(ErrOperator, "the app's address must start with https:// and have at most %d bytes", maxApp)
	}
	return nil
}

func browserKeys(sub wire.Subscription) (keys webpush.Keys, err error) {
	if len(sub.Auth) != len(keys.Auth) {
		return keys, errors.New("auth must have 16 bytes")
	}
	copy(keys.Auth[:], sub.Auth)
	if keys.P256dh, err = ecdh.P256().NewPublicKey(sub.P256DH); err != nil {
		return keys, errors.New("p256dh must be an uncompressed P-256 point")
	}
	return keys, nil
}

func (w *webPush) send(ctx context.Context, sub wire.Subscription, m Message) *fault {
	origin := originOf(sub.Endpoint)
	// WebKit cannot replace a banner, and ends a subscription whose pushes show nothing.
	if apple(origin) && m.Event == wire.PushSettled && !m.Late {
		return nil
	}
	request, err := w.request(ctx, origin, sub, m)
	if err != nil {
		f := faultf(ErrBug, "the push cannot be written")
		f.reason, f.tooLarge = err.Error(), errors.Is(err, webpush.ErrRecordSizeTooSmall)
		return f
	}
	response, err := w.client.Do(request)
	if err != nil {
		return unreachable(webPushName, err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	if response.StatusCode/100 == 2 {
		return nil
	}
	return webPushRefusal(response, body)
}

// request sets no Topic: Apple refuses some, and Google rations messages that have one.
func (w *webPush) request(ctx context.Context, origin string, sub wire.Subscription, m Message) (*http.Request, error) {
	body, err := encrypt(origin, sub, m)
	if err != nil {
		return nil, err
	}
	authorization, err := w.vapid.header(sub, origin)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, sub.Endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	urgency := webpush.UrgencyHigh
	if m.quiet() {
		urgency = webpush.UrgencyNormal
	}
	request.Header.Set("Authorization", authorization)
	request.Header.Set("Content-Encoding", "aes128gcm")
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("TTL", strconv.Itoa(int(m.life()/time.Second)))
	request.Header.Set("Urgency", string(urgency))
	return request, nil
}

func encrypt(origin string, sub wire.Subscription, m Message) ([]byte, error) {
	keys, err := browserKeys(sub)
	switch {
	case err != nil:
		return nil, err
	case apple(origin) && sub.App != "":
		return webpush.EncryptNotification(declarative(sub.App, m), keys, webpush.MaxRecordSize)
	case m.Banner == nil:
		return webpush.EncryptNotification(wire.Marshal(m.Push), keys, bareRecordSize)
	default:
		return webpush.EncryptNotification(wire.Marshal(m.Push), keys, recordSize)
	}
}

// declarative is a Declarative Web Push message, whose words Safari shows if the worker fails.
// Without "mutable" the worker never runs, and Safari's versions look for it in different places.
func declarative(app string, m Message) []byte {
	title, body := m.words()
	// The tag tells the app which request the banner is for, since Safari does not keep its data.
	tag := m.Host.String() + "." + m.ID.String()
	navigate := app + "#card=" + tag
	if m.Event == wire.PushNotice || m.Event == wire.PushTest {
		tag, navigate = "", app
	}
	return wire.Marshal(map[string]any{
		"web_push": 8030,
		"mutable":  true,
		"notification": map[string]any{
			"title":    title,
			"body":     body,
			"navigate": navigate,
			"tag":      tag,
			"silent":   m.quiet(),
			"mutable":  true,
			"data":     m.Push,
		},
	})
}

func webPushRefusal(response *http.Response, body []byte) *fault {
	status := response.StatusCode
	f := refusal(webPushName, status, webPushReason(body))
	f.wait = retryAfter(response.Header)
	switch {
	case status == http.StatusNotFound, status == http.StatusGone:
		return f.dropped()
	case f.reason == "VapidPkHashMismatch", status == http.StatusForbidden && strings.Contains(f.reason, "correspond"):
		return f.as(ErrOperator, "the address was made for another key, so tap Reset banners in the app's settings")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return f.as(ErrOperator, "check the relay's clock, then tap Reset banners in the app's settings")
	case status < http.StatusBadRequest:
		return f.as(ErrOperator, "Assent follows no redirect, so register the service's final address")
	}
	return f
}

// webPushReason reads Apple's JSON, Mozilla's JSON or Google's plain text.
func webPushReason(body []byte) string {
	var answer struct{ Reason, Message string }
	if json.Unmarshal(body, &answer) == nil {
		return cmp.Or(answer.Reason, answer.Message)
	}
	return string(body)
}
