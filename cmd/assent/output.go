package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"assent/wire"
)

// jsonFlag adds --json to a command that lists or reports.
func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print JSON")
}

// logFlag adds --verbose, and returns a function that makes the logger once the flags are read.
func logFlag(cmd *cobra.Command) func() *slog.Logger {
	verbose := cmd.Flags().BoolP("verbose", "v", false, "log every step (never a command, a password or a push address)")
	return func() *slog.Logger {
		level := slog.LevelInfo
		if *verbose {
			level = slog.LevelDebug
		}
		return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	}
}

// printJSON writes v on one line. Hidden characters are escaped, which changes no value and
// keeps them from steering a terminal.
func printJSON(w io.Writer, v any) error {
	_, err := fmt.Fprintf(w, "%s\n", wire.EscapeHidden(wire.Marshal(v)))
	return err
}

// printTable writes rows in columns. Line breaks and control characters in a cell are made visible.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = wire.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// either returns yes if holds is true, and no otherwise.
func either(holds bool, yes, no string) string {
	if holds {
		return yes
	}
	return no
}

// terminal reports whether file is a terminal.
func terminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
