package scripted

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
)

// shownOnFailure is how many bytes of output an error quotes.
const shownOnFailure = 3000

// Output is what a program has printed.
type Output struct {
	escapes *regexp.Regexp

	mu      sync.Mutex
	raw     []byte
	ended   bool
	changed chan struct{}
}

// Follow collects r until it ends.
func Follow(r io.Reader) *Output {
	o := &Output{escapes: regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\))`), changed: make(chan struct{})}
	go func() {
		buffer := make([]byte, 64<<10)
		for ended := false; !ended; {
			n, err := r.Read(buffer)
			ended = err != nil
			o.mu.Lock()
			o.raw, o.ended = append(o.raw, buffer[:n]...), ended
			close(o.changed)
			o.changed = make(chan struct{})
			o.mu.Unlock()
		}
	}()
	return o
}

// Mark returns the present place in the output, for Since and Await.
func (o *Output) Mark() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.raw)
}

// Since returns the output after mark, without terminal escapes.
func (o *Output) Since(mark int) string {
	o.mu.Lock()
	raw := o.raw[mark:]
	o.mu.Unlock()
	return string(o.escapes.ReplaceAll(raw, nil))
}

// Tail returns the end of the output.
func (o *Output) Tail() string {
	text := o.Since(0)
	return text[max(0, len(text)-shownOnFailure):]
}

// Await waits until text is printed after mark.
func (o *Output) Await(ctx context.Context, mark int, text string) error {
	for {
		o.mu.Lock()
		changed, ended := o.changed, o.ended
		o.mu.Unlock()
		if strings.Contains(o.Since(mark), text) {
			return nil
		}
		if ended {
			return fmt.Errorf("the program ended before it printed %q:\n%s", text, o.Tail())
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("the program did not print %q (%w):\n%s", text, context.Cause(ctx), o.Tail())
		}
	}
}
