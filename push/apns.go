package push

import (
	"cmp"
	"context"
	"crypto/elliptic"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sideshow/apns2"
	"github.com/sideshow/apns2/payload"
	"github.com/sideshow/apns2/token"

	"assent/wire"
)

const (
	apnsName = "APNs"
	// maxDeviceToken is in hex digits. Apple's tokens have 64 today, and a simulator's 160.
	maxDeviceToken = 400
	// requestCategory names the buttons that the native app registers.
	requestCategory = "ASSENT_REQUEST"
)

// APNsConfig is a signing key from an Apple developer account. The zero value leaves APNs off.
type APNsConfig struct {
	// KeyFile is the path of the .p8 file.
	KeyFile       string
	KeyID, TeamID string
	// Topic is the app's bundle id.
	Topic string
	// URL replaces both of Apple's servers, for a gateway.
	URL string
}

type apns struct {
	topic, url string
	token      *token.Token
	client     *http.Client
	// refused holds the addresses that Apple asks never to be tried again.
	refused memo[apnsAddress, *fault]
}

type apnsAddress struct {
	token   string
	sandbox bool
}

func newAPNs(config APNsConfig, client *http.Client) (*apns, error) {
	keyID, teamID := strings.ToUpper(strings.TrimSpace(config.KeyID)), strings.ToUpper(strings.TrimSpace(config.TeamID))
	topic := strings.TrimSpace(config.Topic)
	if config.KeyFile == "" || keyID == "" || teamID == "" || topic == "" {
		return nil, errors.New("APNs needs all of --apns-key, --apns-key-id, --apns-team-id and --apns-topic")
	}
	key, err := token.AuthKeyFromFile(config.KeyFile)
	if err == nil && key.Curve != elliptic.P256() {
		err = errors.New("the key is not on P-256")
	}
	if err != nil {
		return nil, fmt.Errorf("--apns-key must name the .p8 file from Apple: %w", err)
	}
	url, err := gateway("--apns-url", config.URL)
	return &apns{topic: topic, url: url, client: client, token: &token.Token{AuthKey: key, KeyID: keyID, TeamID: teamID}}, err
}

// check must refuse anything but hex digits, because the library puts the token into the URL unescaped.
func (*apns) check(sub wire.Subscription) *fault {
	if _, err := hex.DecodeString(sub.Token); err != nil || sub.Token == "" || len(sub.Token) > maxDeviceToken {
		return faultf(ErrOperator, "an APNs device token is 2 to %d hex digits", maxDeviceToken)
	}
	return nil
}

func (a *apns) send(ctx context.Context, sub wire.Subscription, m Message) *fault {
	address := apnsAddress{sub.Token, sub.Sandbox}
	if f, _ := a.refused.get(address); f != nil && m.Event != wire.PushTest {
		return f
	}
	host := apns2.HostProduction
	if sub.Sandbox {
		host = apns2.HostDevelopment
	}
	bearer := a.token.GenerateIfExpired()
	client := apns2.Client{Host: cmp.Or(a.url, host), Token: a.token, HTTPClient: a.client}
	response, err := client.PushWithContext(ctx, a.notification(sub, m))
	if err != nil {
		return unreachable(apnsName, err)
	}
	if response.Sent() {
		if m.Event == wire.PushTest {
			a.refused.put(address, nil)
		}
		return nil
	}
	f := apnsRefusal(response, m.Registered)
	switch response.Reason {
	case apns2.ReasonBadDeviceToken, apns2.ReasonDeviceTokenNotForTopic:
		a.refused.put(address, f)
	case apns2.ReasonExpiredProviderToken:
		f.mended = a.renew(bearer)
	case "UnrelatedKeyIdInToken":
		a.client.CloseIdleConnections()
		f.mended = true
	case apns2.ReasonIdleTimeout:
		a.client.CloseIdleConnections()
	}
	return f
}

// renew replaces a stale token once, however many pushes it failed: Apple refuses frequent new ones.
func (a *apns) renew(stale string) bool {
	a.token.Lock()
	defer a.token.Unlock()
	if a.token.Bearer != stale {
		return true
	}
	_, err := a.token.Generate()
	return err == nil
}

func (a *apns) notification(sub wire.Subscription, m Message) *apns2.Notification {
	title, body := m.words()
	content := payload.NewPayload().AlertTitle(title).AlertBody(body).MutableContent().
		ThreadID(m.Host.String()).Badge(m.Waiting).Custom("assent", m.Push)
	priority := apns2.PriorityHigh
	switch {
	case m.asks():
		content.Sound("default").Category(requestCategory).InterruptionLevel(payload.InterruptionLevelTimeSensitive)
	case m.quiet():
		content.InterruptionLevel(payload.InterruptionLevelPassive)
		priority = apns2.PriorityLow
	default:
		content.Sound("default")
	}
	return &apns2.Notification{
		DeviceToken: sub.Token, Topic: a.topic, CollapseID: m.ID.String(), PushType: apns2.PushTypeAlert,
		Priority: priority, Expiration: time.Now().Add(m.life()), Payload: content,
	}
}

func apnsRefusal(response *apns2.Response, registered time.Time) *fault {
	f := refusal(apnsName, response.StatusCode, response.Reason)
	switch response.Reason {
	case apns2.ReasonBadDeviceToken, apns2.ReasonDeviceTokenNotForTopic:
		return f.as(ErrOperator, "check that --apns-topic is the app's bundle id, and that only a development build asks for the sandbox")
	case apns2.ReasonBadTopic, apns2.ReasonMissingTopic, apns2.ReasonTopicDisallowed:
		return f.as(ErrOperator, "--apns-topic must be a bundle id that this key may push to")
	case apns2.ReasonIdleTimeout:
		return f.as(ErrUnavailable, "")
	case apns2.ReasonTooManyProviderTokenUpdates:
		return f.as(ErrBug, "the key signed too many new tokens")
	}
	switch gone := response.Timestamp.Time; {
	case response.StatusCode == http.StatusGone && !gone.IsZero() && registered.After(gone):
		return f.as(ErrOperator, "the app has registered since, so the address is kept")
	case response.StatusCode == http.StatusGone:
		return f.dropped()
	case response.StatusCode == http.StatusForbidden:
		return f.as(ErrOperator, "check --apns-key, --apns-key-id, --apns-team-id, the key's environment and the relay's clock")
	}
	return f
}
