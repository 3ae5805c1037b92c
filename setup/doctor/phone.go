package doctor

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"assent/agent"
	"assent/setup"
	"assent/setup/service"
	"assent/setup/tailscale"
	"assent/wire"
)

func (e *exam) service(context.Context) {
	switch s := service.For(e.State); {
	case !s.Installed():
		e.warn("service", "there is none, so Assent stops with its terminal", "Run `assent service install`.")
	case !e.status.Running:
		e.fault("service", "it is installed, and not running", "Run `assent service restart`. Its log: "+s.Logs)
	case !s.Current():
		e.warn("service", "it has another build of Assent than this one", "Run `assent service install` with the newer build.")
	default:
		e.ok("service", s.Manager+" starts it at login")
	}
}

func (e *exam) address(ctx context.Context) {
	e.tailscale(ctx, setup.SavedAddress(e.Config))
	if !e.status.Running {
		return
	}
	if state := e.status.Address; state != nil && state.Fault != "" {
		e.fault("address", state.Fault, "Follow that advice, and run `assent doctor` again.")
		return
	} else if state != nil && state.Warning != "" {
		e.warn("address", state.Warning, "Or run `assent setup` once it has expired, and sign in again.")
	}
	switch err := e.while("Checking "+e.status.URL, func() error { return setup.Reach(ctx, e.status) }); {
	case err != nil:
		e.fault("address", err.Error(), "Check its DNS and its proxy, or choose another address with `assent setup`.")
	case wire.Local(e.status.URL):
		e.warn("address", "only this computer can open "+e.status.URL, "For a phone, choose an address with `assent setup`.")
	default:
		e.ok("address", e.status.URL+" leads to this host")
	}
}

func (e *exam) tailscale(ctx context.Context, saved setup.Address) {
	if saved.Target == "" {
		return
	}
	node, err := tailscale.Find(ctx)
	if err != nil {
		e.fault("tailscale", err.Error(), "Bring Tailscale up, or choose another address with `assent setup`.")
		return
	}
	route, _ := node.Current(ctx, saved.Target)
	if route == nil || route.URL() != saved.URL || route.Public != (saved.Tailscale == setup.Funnel) {
		e.fault("tailscale", "it no longer has "+saved.Tailscale+" on for "+saved.URL, "Run `assent setup --tailscale "+saved.Tailscale+"`.")
		return
	}
	e.ok("tailscale", saved.Tailscale+" is on")
}

func (e *exam) certificate(ctx context.Context) {
	for _, address := range slices.Compact([]string{e.status.URL, e.status.Relay}) {
		if !strings.HasPrefix(address, "https:") {
			continue
		}
		if certificate, err := certificateOf(ctx, address); certificate != nil {
			e.add(judgeCertificate(address, certificate, time.Now()))
		} else if err != nil && strings.Contains(err.Error(), "tls: ") {
			e.fault("certificate", err.Error(), "A phone needs a current certificate for that name from a public authority. Renew it, or use Tailscale or --acme.")
		}
	}
}

func certificateOf(ctx context.Context, address string) (*x509.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return response.TLS.PeerCertificates[0], nil
}

// judgeCertificate warns in the last tenth of a certificate's life. Every client renews well before that.
func judgeCertificate(address string, c *x509.Certificate, now time.Time) agent.Finding {
	finding := agent.Finding{Check: "certificate", Level: agent.OK, Detail: fmt.Sprintf("the certificate of %s is valid until %s", address, c.NotAfter.Format(time.DateOnly))}
	if c.NotAfter.Sub(now) < c.NotAfter.Sub(c.NotBefore)/10 {
		finding.Level, finding.Remedy = agent.Warning, "It should have been renewed by now. Read the log of whatever serves HTTPS there."
	}
	return finding
}

func (e *exam) devices(context.Context) {
	if e.status.Name == "" {
		return
	}
	if setup.Owner(e.status) == nil {
		e.fault("devices", "none is paired", "Run `assent setup`, or `assent pair` while the host runs.")
		return
	}
	var names []string
	for _, device := range e.status.Devices {
		names = append(names, fmt.Sprintf("%s (%s)", device.Name, device.Role))
	}
	e.ok("devices", strings.Join(names, ", "))
	for _, device := range e.status.Devices {
		switch push := device.Push; {
		case !e.status.Linked: // Only the relay knows.
		case push.Dropped:
			e.fault("push", "the push service has forgotten "+device.Name, "Open the app on that device, and it registers again.")
		case push.Fault != "":
			e.fault("push", device.Name+": "+push.Fault, "Follow that advice, and send a test banner from the app's settings.")
		case push.Service == "":
			e.warn("push", device.Name+" gets no banners", "Turn on banners in the app. On an iPhone, add it to the Home Screen first.")
		default:
			e.ok("push", fmt.Sprintf("%s gets banners through %s", device.Name, push.Service))
		}
	}
}
