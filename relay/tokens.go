package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

var (
	errToken   = wire.Errorf(wire.CodeToken, "the relay does not take this token: ask its operator for one, and give it with --token")
	errRevoked = wire.Errorf(wire.CodeToken, "the token that this host enrolled with is revoked: ask the relay's operator for a new one")
)

// Tokens holds the tokens that enrol hosts on a shared relay: those given at its start, and those in its stored TokenBook.
type Tokens struct {
	book  relaydb.TokenBook
	given []wire.Hash

	mu sync.Mutex
	// kept is every token that the book ever had.
	kept map[wire.Hash]relaydb.Token
}

// NewTokens reads the book. A token that the book lists as revoked is refused even if it is also in given.
func NewTokens(ctx context.Context, book relaydb.TokenBook, given []string) (*Tokens, error) {
	t := &Tokens{book: book, kept: map[wire.Hash]relaydb.Token{}}
	for _, token := range given {
		if strings.TrimSpace(token) != "" {
			t.given = append(t.given, hashToken(token))
		}
	}
	return t, t.refresh(ctx)
}

func hashToken(token string) wire.Hash {
	return wire.Sum([]byte("assent/1 token"), []byte(strings.TrimSpace(token)))
}

// AddFirst makes a token if none is given and the book never had one. Otherwise it returns "".
func (t *Tokens) AddFirst(ctx context.Context) (string, error) {
	t.mu.Lock()
	some := len(t.kept)+len(t.given) > 0
	t.mu.Unlock()
	if some {
		return "", nil
	}
	token, err := t.Add(ctx, "first")
	if wire.CodeOf(err) == wire.CodeTaken {
		return "", nil // Another node has just made it.
	}
	return token, err
}

// List returns the book, oldest first.
func (t *Tokens) List(ctx context.Context) ([]relaydb.Token, error) {
	all, err := t.book.Tokens(ctx)
	slices.SortFunc(all, func(a, b relaydb.Token) int { return a.Made.Compare(b.Made) })
	return all, err
}

// Add makes a token. Only its hash is kept, so this is the one time that it can be shown.
func (t *Tokens) Add(ctx context.Context, name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" || len(name) > wire.MaxName {
		return "", wire.Errorf(wire.CodeMalformed, "a token's name has 1 to %d bytes", wire.MaxName)
	}
	all, err := t.List(ctx)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(all, func(old relaydb.Token) bool { return !old.Revoked && strings.EqualFold(old.Name, name) }) {
		return "", wire.Errorf(wire.CodeTaken, "there is already a token named %q: revoke it, or pick another name", name)
	}
	token := rand.Text()
	if err := t.book.PutToken(ctx, relaydb.Token{Hash: hashToken(token), Name: name, Made: time.Now()}); err != nil {
		return "", err
	}
	return token, t.refresh(ctx)
}

// Revoke ends a token, by its name or by the token itself. Every node ends its hosts' connections within seconds.
func (t *Tokens) Revoke(ctx context.Context, which string) error {
	all, err := t.List(ctx)
	if err != nil {
		return err
	}
	hash := hashToken(which)
	all = slices.DeleteFunc(all, func(token relaydb.Token) bool {
		return token.Hash != hash && !strings.EqualFold(token.Name, strings.TrimSpace(which))
	})
	if len(all) == 0 && slices.Contains(t.given, hash) {
		all = append(all, relaydb.Token{Hash: hash, Name: "given " + hash.Code(), Made: time.Now()})
	}
	if len(all) == 0 {
		return wire.Errorf(wire.CodeGone, "the relay keeps no such token: `assent relay token list` shows them, and one from --token ends when the relay starts without it")
	}
	for _, token := range all {
		token.Revoked = true
		if err := t.book.PutToken(ctx, token); err != nil {
			return err
		}
	}
	return t.refresh(ctx)
}

// refresh reads the book. Tokens are never deleted from a book, so a missing token means that data was lost, as when Redis is
// flushed. refresh writes such tokens back.
func (t *Tokens) refresh(ctx context.Context) error {
	all, err := t.book.Tokens(ctx)
	if err != nil {
		return err
	}
	for _, token := range t.merge(all) {
		err = errors.Join(err, t.book.PutToken(ctx, token))
	}
	return err
}

// merge adds the book's tokens to kept. It returns the tokens that the book has lost, or whose revocation the book has lost.
func (t *Tokens) merge(all []relaydb.Token) map[wire.Hash]relaydb.Token {
	t.mu.Lock()
	defer t.mu.Unlock()
	lost := maps.Clone(t.kept)
	for _, token := range all {
		if token.Revoked || !t.kept[token.Hash].Revoked {
			t.kept[token.Hash] = token
			delete(lost, token.Hash)
		}
	}
	return lost
}

func (t *Tokens) state(hash wire.Hash) (valid, known bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	token, known := t.kept[hash]
	known = known || slices.Contains(t.given, hash)
	return known && !token.Revoked, known
}

// checkToken returns the hash of a valid token. Once an address has sent too many wrong tokens, it is not told whether further
// tokens are valid. A host that is already enrolled with its token is still admitted.
func (a *admission) checkToken(c *conn, token string) (wire.Hash, error) {
	hash, guesser := hashToken(token), attempt{rateLimit: &guessRate, address: c.address}
	exhausted := a.attempts.exhausted(guesser)
	if _, known := a.options.Tokens.state(hash); !known {
		// The guess is counted before the book is read, or any number of concurrent guesses would get through during the read.
		exhausted = !a.attempts.allow(guesser)
	}
	if exhausted && cmp.Or(a.store.host(c.party), &relaydb.Host{}).Token != hash {
		return hash, wire.Errorf(wire.CodeTooMany, "too many wrong tokens from this address: check the token, and wait a minute")
	}
	return hash, a.judgeToken(hash)
}

// judgeToken returns why a token is refused, or nil. For an unknown token it reads the book again, since the token may be new.
func (a *admission) judgeToken(hash wire.Hash) error {
	tokens := a.options.Tokens
	if _, known := tokens.state(hash); !known && a.store.try(tokens.refresh) != nil {
		return errStore
	}
	switch valid, known := tokens.state(hash); {
	case valid:
		return nil
	case known:
		return errRevoked
	default:
		return errToken
	}
}

// checkEnrolment says why the devices of a host may not connect: its token is revoked, or no longer given.
func (a *admission) checkEnrolment(record relaydb.Host) error {
	if record.Keys == nil {
		return errNoHost
	}
	if a.options.Tokens == nil {
		return nil
	}
	err := a.judgeToken(record.Token)
	if errors.Is(err, errToken) {
		return errRevoked
	}
	return err
}

// enforceTokens ends the connections of each host whose token is revoked, and of its devices.
func (a *admission) enforceTokens() {
	_ = a.store.try(a.options.Tokens.refresh)
	a.tenants.each(func(t *tenant) {
		if valid, known := a.options.Tokens.state(t.record.Token); known && !valid {
			t.conns.dismiss(errRevoked)
		}
	})
}
