package relaydb

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// quietRedis stops the library's own lines on standard error. Every fault also comes back as an error.
var quietRedis = sync.OnceFunc(logging.Disable)

// dialRedis returns a client for an address, and a name for it that holds no password.
func dialRedis(address string) (redis.UniversalClient, string, error) {
	quietRedis()
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || passwordSpills(u) {
		// The parser's own error quotes the address, and so the password.
		return nil, "", errors.New("the Redis address cannot be read: give one such as redis://:password@localhost:6379/0, with a password's special characters percent-encoded")
	}
	var kind string
	u.Scheme, kind, _ = strings.Cut(u.Scheme, "+")
	query := u.Query()
	authorities := query.Get("ca_file")
	query.Del("ca_file")
	u.RawQuery = query.Encode()
	client, err := newClient(kind, u.String(), authorities)
	if err != nil {
		return nil, "", fmt.Errorf("the Redis address for %s is wrong: %w", u.Host, err)
	}
	return client, u.Host, nil
}

// passwordSpills reports whether a "/", "?" or "#" in a password has moved the rest of it to
// where the library's errors would quote it.
func passwordSpills(u *url.URL) bool {
	firstOption, _, _ := strings.Cut(u.RawQuery, "=")
	return strings.Contains(u.Path+u.Fragment+firstOption, "@")
}

func newClient(kind, address, authorities string) (redis.UniversalClient, error) {
	switch kind {
	case "":
		options, err := redis.ParseURL(address)
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled = true
		return redis.NewClient(options), trust(options.TLSConfig, authorities)
	case "sentinel":
		options, err := redis.ParseFailoverURL(address)
		if err != nil {
			return nil, err
		}
		if options.MasterName == "" {
			return nil, errors.New("it needs ?master_name=NAME")
		}
		options.ContextTimeoutEnabled = true
		return redis.NewFailoverClient(options), trust(options.TLSConfig, authorities)
	case "cluster":
		options, err := redis.ParseClusterURL(address)
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled = true
		return redis.NewClusterClient(options), trust(options.TLSConfig, authorities)
	default:
		return nil, fmt.Errorf("it starts with redis, redis+sentinel or redis+cluster, and %q is none of them", kind)
	}
}

// trust sets up a client's TLS, if it has any, before its first connection.
func trust(config *tls.Config, authorities string) error {
	if authorities == "" {
		return nil
	}
	if config == nil {
		return errors.New("ca_file needs TLS, and so an address that starts with rediss")
	}
	text, err := os.ReadFile(authorities)
	if err != nil {
		return err
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(text) {
		return fmt.Errorf("%s holds no certificate in PEM", authorities)
	}
	return nil
}
