// Package console is a conversation in a terminal: short lines, numbered choices, and progress.
// Without a terminal it asks nothing, and every question takes its default.
package console

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"assent/wire"
)

// Console writes to a person, and reads their answers. Control characters in its text are made visible, so they cannot steer the terminal.
type Console struct {
	// Asks is false if nobody is there to answer, or they have agreed to every default.
	Asks bool
	// Live says that the output is a terminal, where a line can be drawn again.
	Live   bool
	Colour bool

	in  *bufio.Reader
	out io.Writer

	mu sync.Mutex
	// progress is the last line while work goes on. Other lines push it down.
	progress string
}

// New returns a console that asks on in and writes plain lines to out.
func New(in io.Reader, out io.Writer) *Console {
	return &Console{Asks: true, in: bufio.NewReader(in), out: out}
}

// Standard returns the console of this process.
func Standard(colour bool) *Console {
	c := New(os.Stdin, os.Stdout)
	visible := term.IsTerminal(int(os.Stdout.Fd()))
	c.Asks, c.Live, c.Colour = visible && term.IsTerminal(int(os.Stdin.Fd())), visible && os.Getenv("TERM") != "dumb", colour
	return c
}

// The styles, as terminal codes.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func (c *Console) paint(style, text string) string {
	if !c.Colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// Write adds whole lines as they are, above any line of progress.
func (c *Console) Write(lines []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress == "" {
		return c.out.Write(lines)
	}
	_, err := fmt.Fprintf(c.out, "\r\x1b[K%s%s", lines, c.progress)
	return len(lines), err
}

// Out returns the underlying writer, for a caller that must ask the terminal for its size. No line of progress may be showing.
func (c *Console) Out() io.Writer { return c.out }

func (c *Console) print(text string) { _, _ = c.Write([]byte(text)) }

// width returns the terminal's width, capped at what reads well. Output that is not a terminal has no limit.
func (c *Console) width() int {
	const widest, unlimited = 100, 1 << 20
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); c.Live && err == nil && columns > 0 {
		return min(columns, widest) - 1
	}
	return unlimited
}

// fold breaks text between words, for lines that start at a column. A long word, such as a link, stays whole.
func (c *Console) fold(text string, indent int) string {
	var folded strings.Builder
	margin, width := "\n"+strings.Repeat(" ", indent), c.width()
	for i, line := range strings.Split(wire.Visible(text), "\n") {
		if i > 0 {
			folded.WriteString(margin)
		}
		column := indent
		for j, word := range strings.Split(line, " ") {
			size := utf8.RuneCountInString(word)
			if j > 0 && column+1+size > width {
				folded.WriteString(margin)
				column = indent
			} else if j > 0 {
				folded.WriteByte(' ')
				column++
			}
			folded.WriteString(word)
			column += size
		}
	}
	return folded.String()
}

func (c *Console) mark(style, sign, format string, args []any) {
	c.print(c.paint(style, sign) + " " + c.fold(sentence(fmt.Sprintf(format, args...)), 2) + "\n")
}

// sentence gives an error's text a capital, if it starts with a plain word.
func sentence(text string) string {
	if word, _, _ := strings.Cut(text, " "); word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// Heading starts a step.
func (c *Console) Heading(text string) { c.print("\n" + c.paint(bold, c.fold(text, 0)) + "\n") }

// Sayf writes a paragraph.
func (c *Console) Sayf(format string, args ...any) {
	c.print("  " + c.fold(fmt.Sprintf(format, args...), 2) + "\n")
}

// Code writes lines to copy, which are never folded.
func (c *Console) Code(text string) {
	for line := range strings.SplitSeq(wire.Visible(text), "\n") {
		c.print("    " + c.paint(cyan, line) + "\n")
	}
}

// Donef reports something that went well.
func (c *Console) Donef(format string, args ...any) { c.mark(green, "✓", format, args) }

// Warnf reports something that needs attention.
func (c *Console) Warnf(format string, args ...any) { c.mark(yellow, "!", format, args) }

// Failf reports something that did not work.
func (c *Console) Failf(format string, args ...any) { c.mark(red, "✗", format, args) }

// While shows a line of progress until work returns.
func (c *Console) While(doing string, work func() error) error {
	if !c.Live {
		c.Sayf("%s…", doing)
		return work()
	}
	finished := make(chan error)
	go func() { finished <- work() }()
	defer c.show("")
	frames, start := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Now()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for frame := 0; ; frame++ {
		select {
		case err := <-finished:
			return err
		case <-tick.C:
			line := fmt.Sprintf("%s (%s)", wire.Line(doing), time.Since(start).Truncate(time.Second))
			c.show(c.paint(cyan, string(frames[frame%len(frames)])) + " " + wire.Shorten(line, c.width()-2))
		}
	}
}

func (c *Console) show(progress string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress = progress
	fmt.Fprint(c.out, "\r\x1b[K"+progress)
}
