package doctor

import (
	"crypto/x509"
	"testing"
	"time"

	"assent/agent"
)

func TestACertificateIsDoubtedInTheLastTenthOfItsLife(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		age, left int
		want      agent.Level
	}{{60, 30, agent.OK}, {85, 5, agent.Warning}, {3, 3, agent.OK}} {
		certificate := &x509.Certificate{NotBefore: now.AddDate(0, 0, -c.age), NotAfter: now.AddDate(0, 0, c.left)}
		if got := judgeCertificate("https://example.org/", certificate, now).Level; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
