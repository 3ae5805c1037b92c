package relaydb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"assent/internal/atomicfile"
	"assent/store/internal/boltfile"
	"assent/wire"
)

// Token is what is kept of a token that enrols hosts: never the token itself.
type Token struct {
	Hash    wire.Hash `json:"hash"`
	Name    string    `json:"name"`
	Made    time.Time `json:"made"`
	Revoked bool      `json:"revoked,omitempty"`
}

// TokenBook is where tokens are kept: a Store on Redis, or a TokenDir.
type TokenBook interface {
	Tokens(ctx context.Context) ([]Token, error)
	PutToken(ctx context.Context, token Token) error
}

// Tokens returns every token, also the revoked.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return readAll[Token](ctx, s, tokens, wire.Party{})
}

// PutToken adds a token, or replaces the one with its hash unless that is revoked.
func (s *Store) PutToken(ctx context.Context, token Token) error {
	return update(ctx, s, row{table: tokens, name: token.Hash.String()}, func(stored *Token) *Token {
		if stored != nil && stored.Revoked {
			return stored
		}
		return &token
	})
}

// TokenDir is a folder with a file for each token. Tokens are not in the bbolt file, because a running
// relay locks that file, and a command must still be able to revoke a token.
type TokenDir string

// tokenSuffix ends a token file's name. The file is one line: the format's version, a space and the record.
const tokenSuffix = ".token"

// Tokens returns every token, also the revoked.
func (d TokenDir) Tokens(context.Context) (all []Token, err error) {
	entries, err := os.ReadDir(string(d))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), tokenSuffix) {
			continue
		}
		path := filepath.Join(string(d), entry.Name())
		token, err := readToken(path)
		if err != nil {
			return nil, fmt.Errorf("cannot open the relay's token %s: %w", path, err)
		}
		all = append(all, *token)
	}
	return all, nil
}

func readToken(path string) (*Token, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	version, value, _ := bytes.Cut(bytes.TrimSpace(text), []byte(" "))
	if err := boltfile.CheckFormat(string(version), format); err != nil {
		return nil, err
	}
	return decode[Token](append([]byte{}, value...)) // Nil would mean that there is no record.
}

// PutToken adds a token, or replaces the one with its hash.
func (d TokenDir) PutToken(_ context.Context, token Token) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	path := filepath.Join(string(d), token.Hash.String()+tokenSuffix)
	return atomicfile.Write(path, fmt.Appendf(nil, "%d %s\n", format, encode(token)), 0o600)
}
