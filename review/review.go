// Package review says what a command does and how risky that is, without running any part of it.
//
// [Analyse] gives the risk and the reasons for a command, and [Card] for a request. [Judge] decides in smart mode,
// and may ask a model about what the analysis leaves open. [Mask] covers credentials before a text is kept or sent.
package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/mask"
	"assent/review/internal/shell"
	"assent/wire"
)

const (
	// analysisTimeout bounds an analysis if its caller has set no earlier deadline.
	analysisTimeout = 5 * time.Second
	// shortText is the longest command that is read even after the deadline. That takes a few milliseconds.
	shortText = 16 << 10
)

// Analyse reviews a command from its text and from facts on this computer's disk. It approves, at
// low risk, only what it fully understands to be harmless. Given no directory it judges files by
// their names alone, so use [Card] or [Judge] for a command that is about to run.
//
// It waits for the disk no longer than ctx's deadline, and approves nothing whose facts are late.
// A short text is still read to its end after the deadline. A long text that is not read by then is high risk.
func Analyse(ctx context.Context, cmd wire.Command) wire.Review {
	return analyse(ctx, subject{Command: cmd}).Review()
}

// Card returns the review that a request's card shows, or nil if it shows no command.
func Card(ctx context.Context, ask *wire.Ask) *wire.Review {
	if ask.Kind != wire.KindApproval && (ask.Kind != wire.KindSudo || ask.Text == "") {
		return nil
	}
	judged := analyse(ctx, subject{Command: ask.Command(), imminent: true, keepFacts: true}).Review()
	if ask.Source.Scripted() && len(judged.Marks) == 0 && len(ask.Text) <= shortText && judged.Verdict != wire.VerdictDeny {
		// A script may ask in plain words, and need not run the text that it shows. So only a danger in that text is reported.
		judged = wire.Review{Verdict: wire.VerdictEscalate, Risk: wire.RiskMedium, Reasons: []string{"The script decides what happens next."}, Parts: judged.Parts}
	}
	// A card in the list has room for two reasons, so a larger edit gives its size right after the gravest one.
	if count := countFiles(ask.Edits); count > 2 {
		judged.Reasons = slices.Insert(judged.Reasons, 1, fmt.Sprintf("The edit covers %d files in all.", count))
	}
	return &judged
}

func countFiles(edits []wire.FileEdit) int {
	paths := map[string]bool{}
	for _, edit := range edits {
		paths[edit.Path] = true
	}
	return len(paths)
}

// Screen reviews a call that is about to run for its dangers and its parts. Every call of an agent is screened, so
// this leaves out slow facts that could only show a call to be harmless.
func Screen(ctx context.Context, cmd wire.Command) wire.Review {
	return analyse(ctx, subject{Command: cmd, imminent: true, screening: true}).Review()
}

// Mask covers the literal credentials in a command or in prose, and those that its source has named. It never covers anything that runs.
func Mask(text string, credentials ...string) string { return mask.Text(mask.Known(text, credentials)) }

// subject is a command under review.
type subject struct {
	wire.Command
	// imminent says that the command is about to run. If no directory is given, it then runs in an unknown directory.
	imminent bool
	// pastDeadline says that the caller's deadline has passed.
	pastDeadline bool
	// keepFacts says that the review is for a card, which shows what the command touches.
	keepFacts bool
	// screening says that the review only looks for dangers.
	screening bool
}

func analyse(ctx context.Context, cmd subject) *finding.Report {
	if len(cmd.Text) > wire.MaxText {
		return cmd.unread("it is longer than 2 MiB")
	}
	ctx, cancel := context.WithTimeout(ctx, analysisTimeout)
	defer cancel()
	// Facts get two thirds of the time, so that the text is still read to its end without them.
	deadline, _ := ctx.Deadline()
	facts, stopFacts := context.WithTimeout(ctx, time.Until(deadline)*2/3)
	defer stopFacts()
	// The work has its own goroutine because a call into a stalled file system cannot be cancelled.
	done := make(chan *finding.Report, 1)
	go func(cmd subject) {
		if report := inspect(ctx, facts, cmd); ctx.Err() == nil {
			done <- report
		}
	}(cmd)
	select {
	case report := <-done:
		return report
	case <-ctx.Done():
	}
	switch {
	case len(done) > 0:
		return <-done
	case len(cmd.Text) > shortText && cmd.Subject.IsCommand():
		return cmd.unread(shell.TooSlow)
	}
	// A stalled disk or a busy computer says nothing about the command, so its text is read without facts.
	grace, stop := context.WithTimeout(context.WithoutCancel(ctx), analysisTimeout)
	defer stop()
	cmd.pastDeadline = true
	return inspect(grace, ctx, cmd)
}

// inspect reads the text until ctx is done, and the disk until facts is.
func inspect(ctx, facts context.Context, cmd subject) (report *finding.Report) {
	// The parsers are fed hostile text, and a fault in one must not end the host.
	defer func() {
		if recover() != nil {
			report = cmd.unread("the analysis failed")
		}
	}()
	report = cmd.newReport()
	view := files.New(facts, cmd.Command, report)
	view.Uncertain = view.Uncertain || cmd.imminent && view.Nowhere()
	view.NoteDir()
	switch cmd.Subject {
	case wire.SubjectTool:
		shell.NewCall(ctx, len(cmd.Text), view, cmd.pastDeadline).Tool(cmd.Tool)
	case wire.SubjectEdit:
		call := shell.NewCall(ctx, len(cmd.Text), view, cmd.pastDeadline)
		for _, edit := range cmd.Edits {
			call.Edit(edit)
		}
	case wire.SubjectText:
		report.Add(finding.NeedsPerson, wire.Span{}, "Runs nothing now, but the agent may act on it later.")
	default:
		// A line that was pasted or saved with CRLF ends in a carriage return. At the very end, that hides nothing.
		text := strings.TrimRight(cmd.Text, "\r\n")
		if strings.TrimSpace(text) == "" {
			report.Add(finding.NeedsPerson, wire.Span{}, "The command is empty.")
		}
		shell.Walk(ctx, text, view, cmd.pastDeadline)
		checkWording(text, report)
		guardWording(text, report)
	}
	view.Finish()
	return report
}

func (cmd subject) newReport() *finding.Report {
	report := &finding.Report{}
	report.Screening, report.Subject = cmd.screening, cmd.Subject
	if cmd.keepFacts {
		report.KeepFacts()
	}
	return report
}

func (cmd subject) unread(why string) *finding.Report {
	report := cmd.newReport()
	report.GiveUp(why)
	guardWording(cmd.Text, report)
	return report
}
