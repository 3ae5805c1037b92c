package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assent/host/local"
	"assent/wire"
)

func logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "Show who decided what, and when",
		Example: "  assent log\n  assent log --search \"denied rm\" --limit 100\n  assent log --outcome denied --bot Rev\n  assent log verify",
		Args:    cobra.NoArgs,
	}
	filter, asJSON := filterFlags(cmd), jsonFlag(cmd)
	limit := cmd.Flags().IntP("limit", "n", 20, "show the newest `N` entries, or all for 0")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *limit < 0 {
			return fmt.Errorf("--limit is a number of entries, or 0 for all, and not %d", *limit)
		}
		out := &entryPrinter{Writer: bufio.NewWriter(os.Stdout), asJSON: *asJSON}
		if err := readLog(cmd.Context(), *filter, *limit, out.print); err != nil {
			return errors.Join(err, out.Flush())
		}
		return out.finish(*filter)
	}
	cmd.AddCommand(logVerifyCommand(), logExportCommand())
	return cmd
}

func filterFlags(cmd *cobra.Command) *wire.Query {
	filter := wire.Query{Details: true}
	cmd.Flags().StringVarP(&filter.Search, "search", "s", "", "keep entries that show each of these `words`, in any letter case")
	cmd.Flags().StringVar(&filter.Outcome, "outcome", "", "keep entries with this `outcome`: "+strings.Join(wire.OutcomeFilters(), ", "))
	cmd.Flags().StringVar(&filter.Bot, "bot", "", "keep the entries of the bot with this `name` or id")
	return &filter
}

// readLog calls each with the newest entries, oldest first. The whole record is never in memory at once.
func readLog(ctx context.Context, filter wire.Query, limit int, each func(*wire.Entry)) error {
	if limit == 0 {
		return exportLog(ctx, filter, func(line []byte) error {
			var entry wire.Entry
			if json.Unmarshal(line, &entry) == nil {
				each(&entry)
			}
			return nil
		})
	}
	entries, err := local.Entries(ctx, stateDir, filter, limit)
	for i := range entries {
		each(&entries[i])
	}
	return err
}

func exportLog(ctx context.Context, filter wire.Query, each func(line []byte) error) error {
	unreadable, err := local.Export(ctx, stateDir, filter, each)
	if unreadable > 0 {
		fmt.Fprintf(os.Stderr, "assent: damaged or missing entries are left out (%d): `assent log verify` names them\n", unreadable)
	}
	return err
}

// entryPrinter writes entries one at a time, as text or as one JSON array.
type entryPrinter struct {
	*bufio.Writer
	asJSON bool
	count  int
}

func (p *entryPrinter) print(e *wire.Entry) {
	if p.asJSON {
		fmt.Fprintf(p, "%s%s", either(p.count == 0, "[", ","), wire.EscapeHidden(wire.Marshal(e)))
	} else {
		printEntry(p, e)
	}
	p.count++
}

func (p *entryPrinter) finish(filter wire.Query) error {
	if p.asJSON {
		fmt.Fprintln(p, either(p.count == 0, "[]", "]"))
	} else if p.count == 0 {
		fmt.Fprintln(p, either(filter.Filters(), "No entry matches.", "The record is empty."))
	}
	return p.Flush()
}

// printEntry writes a heading that starts at the margin, and the entry's text indented, so that no text passes for a heading.
func printEntry(w io.Writer, e *wire.Entry) {
	heading := []string{verdictOf(e)}
	if e.Event != wire.EventChange {
		heading = append(heading, e.Name(), e.Room, e.Machine, e.Dir)
		if e.Kind != wire.KindApproval {
			heading = append(heading, string(e.Kind))
		} else if e.Risk == wire.RiskHigh {
			heading = append(heading, "high risk")
		}
	}
	heading = slices.DeleteFunc(heading, func(part string) bool { return part == "" })
	fmt.Fprintf(w, "#%d  %s  %s\n", e.Seq, e.At.Local().Format("2006-01-02 15:04:05"), wire.Line(strings.Join(heading, " · ")))
	for line := range strings.Lines(wire.Visible(e.Text)) {
		fmt.Fprintln(w, "   ", strings.TrimSuffix(line, "\n"))
	}
	if e.Shortened {
		fmt.Fprintln(w, "  (shortened)")
	}
	if e.Detail != "" && e.Decided() == e.Outcome {
		fmt.Fprintf(w, "  (%s)\n", wire.Line(e.Detail))
	}
	// The detail of a call that a rule allowed or denied names that rule already.
	if !strings.Contains(e.Detail, e.Rule) {
		fmt.Fprintf(w, "  (%s)\n", wire.Line(e.Rule))
	}
}

// verdictOf says how an entry ended, and which device chose what: "approved (once on Pixel)".
func verdictOf(e *wire.Entry) string {
	if e.Decided() != e.Outcome {
		return e.Detail // Such as "denied in the terminal".
	}
	var votes []string
	for _, d := range e.Decisions {
		vote := strings.TrimSpace(string(d.Choice) + " on " + d.Name)
		if d.Passkey {
			vote += " with a passkey"
		}
		votes = append(votes, vote)
	}
	verdict := cmp.Or(string(e.Outcome), string(e.Event))
	if e.Event == wire.EventAutomatic {
		verdict += " automatically"
	}
	if len(votes) > 0 {
		verdict += " (" + strings.Join(votes, ", ") + ")"
	}
	return verdict
}

func logExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print the whole record as JSON lines, oldest first",
		Example: "  assent log export > record.jsonl",
		Args:    cobra.NoArgs,
	}
	filter := filterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out := bufio.NewWriter(os.Stdout)
		err := exportLog(cmd.Context(), *filter, func(line []byte) error {
			// Only an entry that 0.1.1 wrote can still have a hidden character in its stored line.
			_, err := fmt.Fprintf(out, "%s\n", wire.EscapeHidden(line))
			return err
		})
		return cmp.Or(err, out.Flush())
	}
	return cmd
}

func logVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [HEAD]",
		Short: "Check the record's chain and the devices' signatures",
		Long: `Check that no entry was edited, removed or moved, and that each decision has its device's signature.
HEAD is the hash that an earlier check printed. Kept off this computer, it also shows a record that was rewritten whole.
The exit status is 0 if the record is whole, and 1 if it is not.`,
		Args: cobra.MaximumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var head wire.Hash
		if len(args) > 0 && head.UnmarshalText([]byte(strings.TrimSpace(args[0]))) != nil {
			return errors.New("HEAD is the 64 hex digits that an earlier `assent log verify` printed")
		}
		found, err := local.Verify(cmd.Context(), stateDir, head)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(os.Stdout, found)
		} else {
			printVerified(found)
		}
		if len(found.Faults) > 0 {
			return &exitError{1, "the record is not whole"}
		}
		return err
	}
	return cmd
}

func printVerified(found *wire.Verified) {
	if found.Repaired != "" {
		fmt.Println(found.Repaired)
	}
	for _, fault := range found.Faults {
		fmt.Println(wire.Line(fault))
	}
	switch {
	case len(found.Faults) > 0:
	case found.Entries == 0:
		fmt.Println("The record is empty.")
	default:
		fmt.Printf("The record is whole, from entry %d to %d.\nHead: %s\n", found.Retired+1, found.Last, found.Head)
	}
}
