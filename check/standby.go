package check

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"assent/internal/home"
	"assent/session"
	"assent/wire"
)

// Standby answers checks and takes reports while the host does not. It is for one goroutine.
type Standby struct {
	Home home.Dir

	// text is the content of the copy's file when it was last parsed. policy and fault are the result.
	text   []byte
	policy Copy
	fault  error
}

// Serve answers each line of the source protocol in turn, until the input ends. Each line names its own source.
func (s *Standby) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, wire.MaxFrame+1)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var line wire.SourceLine
		reply := wire.HostLine{Error: wire.Errorf(wire.CodeMalformed, "a line is not the JSON of the source protocol")}
		if json.Unmarshal(lines.Bytes(), &line) == nil {
			reply = s.Reply(ctx, line)
		}
		if _, err := out.Write(append(wire.Marshal(reply), '\n')); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is over the limit of %d MiB", wire.MaxFrame>>20)
	}
	return lines.Err()
}

// Reply answers a check or a report as the host would.
func (s *Standby) Reply(ctx context.Context, line wire.SourceLine) wire.HostLine {
	reply := wire.HostLine{Ref: line.Ref}
	var err error
	switch {
	case line.Check != nil:
		reply.Checked, err = s.check(ctx, line.Check)
	case line.Report != nil:
		err = s.spool(line.Ref, line.Report)
		reply.Noted = err == nil
	default:
		err = wire.Errorf(wire.CodeMalformed, "without the host, only a check or a report is taken")
	}
	if err != nil {
		reply.Error = wire.AsError(err)
	}
	return reply
}

func (s *Standby) check(ctx context.Context, check *wire.Check) (*wire.Checked, error) {
	check.Kind = wire.KindApproval
	if err := check.Tidy(); err != nil {
		return nil, err
	}
	s.readCopy()
	checked := Answer(ctx, check, Basis{Policy: &session.Policy{Rules: s.policy.Rules}, Judge: s.judge})
	if s.fault != nil {
		checked.Fault = fmt.Sprintf("The copy of your rules, %s, %v.", s.Home.Path(CopyFile), s.fault)
	}
	return &checked, nil
}

// readCopy reads the file for every check, and parses it when it has changed.
func (s *Standby) readCopy() {
	text, err := os.ReadFile(s.Home.Path(CopyFile))
	if err == nil && s.fault == nil && len(text) > 0 && bytes.Equal(text, s.text) {
		return
	}
	s.text = text
	s.policy, s.fault = parseCopy(text, err)
	if _, err := os.Stat(s.Home.HostDB()); errors.Is(err, os.ErrNotExist) && errors.Is(s.fault, ErrCopyMissing) {
		// A host that has never run has no rules.
		s.fault = nil
	}
}

// judge reviews a flagged call without a model. It leaves the call to a person if the copy is unsound, or if the host
// would have asked its own model, since the agent's reviewer might approve what the host would not.
func (s *Standby) judge(ctx context.Context, ask *wire.ReviewAsk) wire.Review {
	judged := WithModel(nil)(ctx, ask)
	if judged.Verdict != wire.VerdictDeny && (s.fault != nil || s.policy.Model && judged.Verdict == wire.VerdictDefer) {
		judged.Verdict = wire.VerdictEscalate
	}
	return judged
}

func (s *Standby) spool(ref string, report *wire.SourceReport) error {
	entry, err := Entry(ref, report)
	if err != nil {
		return err
	}
	entry.Detail = strings.TrimSpace(entry.Detail + " (while the host was away)")
	if err := SpoolOf(s.Home).Add(entry); err != nil {
		return wire.Errorf(wire.CodeStorage, "cannot keep an entry for the record: %v", err)
	}
	return nil
}
