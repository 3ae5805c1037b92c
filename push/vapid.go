package push

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"assent/wire"
)

// vapidLife is half of the 24 hours that RFC 8292 allows, which leaves a margin for a wrong clock.
const vapidLife = 12 * time.Hour

// vapid signs the Authorization headers of RFC 8292, and reuses them as Apple asks.
type vapid struct {
	headers memo[wire.Hash, string]
}

func vapidKey(sub wire.Subscription) (*ecdsa.PrivateKey, error) {
	return ecdsa.ParseRawPrivateKey(elliptic.P256(), sub.VAPID)
}

func (v *vapid) header(sub wire.Subscription, audience string) (string, error) {
	name := wire.Sum(sub.VAPID, []byte(audience))
	if header, ok := v.headers.get(name); ok {
		return header, nil
	}
	key, err := vapidKey(sub)
	if err != nil {
		return "", err
	}
	public, err := key.PublicKey.Bytes()
	if err != nil {
		return "", err
	}
	claims := jwt.MapClaims{"aud": audience, "exp": time.Now().Add(vapidLife).Unix(), "sub": contact(sub.App)}
	token, err := jwt.NewWithClaims(jwt.SigningMethodES256, claims).SignedString(key)
	if err != nil {
		return "", err
	}
	header := "vapid t=" + token + ", k=" + wire.Bytes(public).String()
	v.headers.put(name, header)
	return header, nil
}

// contact names the sender by the app's own site. Apple insists on a name, and refuses a local one.
func contact(app string) string {
	if u, err := url.Parse(app); err == nil && u.Scheme == "https" {
		host := u.Hostname()
		if strings.Contains(host, ".") && !strings.HasSuffix(host, ".local") && !wire.Loopback(host) {
			return "https://" + host
		}
	}
	return "mailto:assent@example.org"
}
