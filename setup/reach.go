package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"assent/link"
	"assent/pairing"
	"assent/wire"
)

// visitTimeout bounds one attempt to reach an address.
const visitTimeout = 20 * time.Second

// Reach checks an address as a phone would use it: it loads the app, and asks the relay for this host.
func Reach(ctx context.Context, status *wire.Status) error {
	if err := reachApp(ctx, status.URL); err != nil {
		return err
	}
	return reachHost(ctx, cmp.Or(status.Relay, status.URL), status.ID)
}

func reachApp(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, visitTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s: %w", address, failed.Err)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %q, and not with the app", address, response.Status)
	}
	if !bytes.Contains(page, []byte("<title>Assent")) {
		return fmt.Errorf("%s serves another page than the app", address)
	}
	return nil
}

// probeRelay connects to a relay with keys that it does not know, and asks whether a host is online.
func probeRelay(ctx context.Context, relay string, host wire.Party) (online bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, visitTimeout)
	defer cancel()
	conn, err := link.Dial(ctx, link.Target{Address: relay, Identity: pairing.NewIdentity(), Host: host})
	if err != nil {
		return false, err
	}
	defer conn.Close()
	return conn.Welcome.Online, nil
}

func reachHost(ctx context.Context, relay string, host wire.Party) error {
	online, err := probeRelay(ctx, relay, host)
	if code := wire.CodeOf(err); code == wire.CodeUnknownHost || code == wire.CodeHostAway || err == nil && !online {
		return fmt.Errorf("%s leads to an Assent that this computer is not connected to", relay)
	}
	return err
}

// findRelay checks that a relay answers at an address. Only a relay says that it knows no such host.
func findRelay(ctx context.Context, relay string) error {
	if _, err := probeRelay(ctx, relay, pairing.NewIdentity().ID); wire.CodeOf(err) != wire.CodeUnknownHost {
		return err
	}
	return nil
}
