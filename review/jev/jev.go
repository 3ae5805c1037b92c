// Package jev asks the Jev decision model six typed questions about a command, in one request.
package jev

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// askTimeout bounds all attempts together. After this long, it is quicker to ask a person.
	askTimeout = 8 * time.Second
	attempts   = 3
	firstPause = 250 * time.Millisecond
	maxReply   = 1 << 20
)

type provider struct{ endpoint, model, keylessModel string }

var providers = map[string]provider{
	"typesafe":   {endpoint: "https://api.typesafe.ai/v1/systemone", model: "jev-latest"},
	"openrouter": {endpoint: "https://openrouter.ai/api/alpha/decisions", model: "~typesafe/jev-latest"},
	"zen":        {endpoint: "https://opencode.ai/zen/v1/systemone", model: "jev-1.13", keylessModel: "jev-1.13-free"},
}

// Client asks one provider. It is safe for concurrent use.
type Client struct {
	// Endpoint is the provider's URL. Tests set it before the first question.
	Endpoint string

	model, key string
	http       http.Client
}

// New returns a client for "typesafe", "openrouter" or "zen". Only Zen works without a key, on its free model.
func New(providerName, key string) (*Client, error) {
	name := strings.ToLower(strings.TrimSpace(providerName))
	p, ok := providers[name]
	if !ok {
		return nil, fmt.Errorf("%q is no provider of Jev: choose typesafe, openrouter or zen", providerName)
	}
	c := &Client{Endpoint: p.endpoint, model: p.model, key: strings.TrimSpace(key)}
	if c.key == "" {
		c.model = p.keylessModel
		if c.model == "" {
			return nil, fmt.Errorf("asking Jev through %s needs an API key", name)
		}
	}
	// A redirect would carry the command somewhere that the owner did not choose.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}

// Ask puts the questions. The caller masks credentials first. An answer that is missing or out of range is an error.
func (c *Client) Ask(ctx context.Context, state State) (Answers, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	body, err := json.Marshal(map[string]any{"model": c.model, "state": state, "questions": questions()})
	if err != nil {
		return Answers{}, err
	}
	for attempt := 1; ; attempt++ {
		reply, err := c.post(ctx, body)
		if err == nil {
			return readAnswers(reply)
		}
		passing, ok := errors.AsType[*transientError](err)
		if !ok || attempt == attempts || !pause(ctx, max(passing.wait, firstPause*time.Duration(attempt))) {
			return Answers{}, err
		}
	}
}

// transientError is an error after which another attempt may succeed.
type transientError struct {
	error
	wait time.Duration
}

func (c *Client) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if ctx.Err() != nil && err != nil {
		return nil, errors.New("no answer in time")
	} else if err != nil {
		return nil, &transientError{error: err}
	}
	defer response.Body.Close()
	status := response.StatusCode
	refusal := fmt.Errorf("HTTP status %d", status)
	switch {
	case status == http.StatusOK:
		return io.ReadAll(io.LimitReader(response.Body, maxReply))
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return nil, fmt.Errorf("the key was refused (%w)", refusal)
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return nil, &transientError{refusal, retryAfter(response.Header)}
	}
	return nil, refusal
}

func retryAfter(header http.Header) time.Duration {
	if millis, err := strconv.ParseInt(header.Get("Retry-After-Ms"), 10, 32); err == nil {
		return time.Duration(millis) * time.Millisecond
	}
	seconds, _ := strconv.ParseInt(header.Get("Retry-After"), 10, 32)
	return time.Duration(seconds) * time.Second
}

// pause waits, unless the wait would outlast ctx, and reports whether it did.
func pause(ctx context.Context, wait time.Duration) bool {
	if deadline, _ := ctx.Deadline(); time.Until(deadline) <= wait {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
