package console

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// ErrStopped says that the person pressed Ctrl-C or Ctrl-D instead of answering.
var ErrStopped = errors.New("stopped")

// Option is one answer to Choose. It can be picked by its number or by the start of its label.
type Option struct{ Label, Hint string }

// Choose returns the index of the option that is picked. Enter picks the option at the index usual.
func (c *Console) Choose(ctx context.Context, usual int, options ...Option) (int, error) {
	if !c.Asks {
		return usual, nil
	}
	for i, option := range options {
		c.print(fmt.Sprintf("  %s  %s\n", c.paint(cyan, strconv.Itoa(i+1)), c.fold(option.Label, 5)))
		if option.Hint != "" {
			c.print("     " + c.paint(faint, c.fold(option.Hint, 5)) + "\n")
		}
	}
	for {
		answer, err := c.Line(ctx, "Choose", strconv.Itoa(usual+1))
		if err != nil {
			return 0, err
		}
		if at := pick(options, strings.ToLower(strings.TrimRight(answer, ".)"))); at >= 0 {
			return at, nil
		}
		c.Sayf("Type a number from 1 to %d.", len(options))
	}
}

func pick(options []Option, answer string) int {
	if number, err := strconv.Atoi(answer); err == nil && number >= 1 && number <= len(options) {
		return number - 1
	}
	starts := func(option Option) bool { return strings.HasPrefix(strings.ToLower(option.Label), answer) }
	// One letter is too little: "n" means no, and must not pick "Never ask".
	if at := slices.IndexFunc(options, starts); at >= 0 && len(answer) > 2 && !slices.ContainsFunc(options[at+1:], starts) {
		return at
	}
	return -1
}

// Confirm asks for a yes or a no. Enter gives usual.
func (c *Console) Confirm(ctx context.Context, question string, usual bool) (bool, error) {
	for c.Asks {
		answer, err := c.read(ctx, question, map[bool]string{true: "Y/n", false: "y/N"}[usual], c.readLine)
		answer = strings.ToLower(answer)
		switch {
		case err != nil:
			return false, err
		case answer == "":
			return usual, nil
		case answer == "y" || answer == "yes":
			return true, nil
		case answer == "n" || answer == "no":
			return false, nil
		}
		c.Sayf("Type y or n.")
	}
	return usual, nil
}

// Line asks for a line of text. Enter gives usual.
func (c *Console) Line(ctx context.Context, question, usual string) (string, error) {
	if !c.Asks {
		return usual, nil
	}
	answer, err := c.read(ctx, question, usual, c.readLine)
	if answer == "" {
		answer = usual
	}
	return answer, err
}

// Secret asks for a line that the terminal does not show.
func (c *Console) Secret(ctx context.Context, question string) (string, error) {
	keyboard := int(os.Stdin.Fd())
	state, err := term.GetState(keyboard)
	if err != nil || !c.Asks || !c.Live {
		return c.Line(ctx, question, "")
	}
	defer func() { _ = term.Restore(keyboard, state) }() // Ctrl-C would leave the echo off.
	defer c.print("\n")
	return c.read(ctx, question, "hidden", func() (string, error) {
		secret, err := term.ReadPassword(keyboard)
		return string(secret), err
	})
}

func (c *Console) readLine() (string, error) { return c.in.ReadString('\n') }

func (c *Console) read(ctx context.Context, question, hint string, reader func() (string, error)) (string, error) {
	if hint != "" {
		question += " [" + hint + "]"
	}
	c.print(c.paint(cyan, "?") + " " + c.fold(question, 2) + " ")
	// A read cannot be cancelled. After Ctrl-C it ends with the process.
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if line, err := reader(); err == nil {
			answers <- line
		}
	}()
	select {
	case line, ok := <-answers:
		if ok {
			return strings.TrimSpace(line), nil
		}
	case <-ctx.Done():
	}
	c.print("\n")
	return "", ErrStopped
}
