package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"assent/setup/console"
)

var errInterrupted = errors.New("interrupted")

// interruptibly returns what read does, unless Ctrl-C comes first. The read then ends with the program.
func interruptibly(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, errInterrupted
	}
}

// confirm asks at the terminal before a change, and returns an error unless the answer is yes.
func confirm(ctx context.Context, question string) error {
	if sure, _ := console.New(os.Stdin, os.Stderr).Confirm(ctx, question, false); !sure {
		return errors.New("nothing was changed")
	}
	return nil
}

// readInput returns standard input, up to limit bytes.
func readInput(ctx context.Context, limit int64) ([]byte, error) {
	return interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, limit)) })
}

// readWithoutEcho reads a value at a terminal, without echo, until Enter is pressed. A pasted value keeps its line breaks.
func readWithoutEcho(ctx context.Context, prompt string) ([]byte, error) {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	defer term.Restore(fd, before) //nolint:errcheck // Nothing more can be done for the terminal.
	screen := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	screen.SetBracketedPasteMode(true)
	defer screen.SetBracketedPasteMode(false)
	fmt.Fprint(os.Stderr, prompt)
	return interruptibly(ctx, func() ([]byte, error) {
		var value []byte
		for {
			line, err := screen.ReadPassword("")
			value = append(value, line...)
			if errors.Is(err, io.EOF) {
				return nil, errInterrupted
			} else if !errors.Is(err, term.ErrPasteIndicator) {
				return value, err
			}
			value = append(value, '\n')
		}
	})
}
