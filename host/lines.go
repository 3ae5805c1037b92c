package host

import (
	"context"
	"time"

	"assent/session"
	"assent/wire"
)

// takeLine acts on one line from a source.
func (k *socket) takeLine(ctx context.Context, s *source, line wire.SourceLine) error {
	switch {
	case line.Admin != nil:
		reply, err := k.admin(ctx, *line.Admin)
		if err == nil {
			s.Tell(wire.HostLine{Ref: line.Ref, Admin: reply})
		}
		return err
	case line.Hello != nil:
		return k.greet(s, line.Hello)
	case s.hello.Load() == nil:
		return wire.Errorf(wire.CodeMalformed, "the first line must be a hello")
	case line.Report != nil:
		return k.noteReport(asking{s, line.Ref}, line.Report)
	case line.Run != nil:
		return k.noteRun(s, line.Ref, line.Run)
	case line.Ref == "" || len(line.Ref) > wire.MaxName:
		return wire.Errorf(wire.CodeMalformed, "a line needs a ref of 1 to %d bytes", wire.MaxName)
	case line.Ask != nil:
		return k.ask(ctx, asking{s, line.Ref}, line.Ask, line.Left)
	case line.Check != nil:
		return k.check(ctx, asking{s, line.Ref}, line.Check)
	case line.Review != nil:
		return k.judge(ctx, asking{s, line.Ref}, line.Review)
	case line.Obeyed != nil:
		k.runs.Obeyed(line.Ref, *line.Obeyed)
	case line.Update != nil:
		k.do(func() { k.desk.Update(s.open[line.Ref], *line.Update) })
	case line.Close != nil:
		k.do(func() { k.desk.Close(s.open[line.Ref], *line.Close) })
	default:
		return wire.Errorf(wire.CodeMalformed, "this line says nothing that the host knows")
	}
	return nil
}

func (k *socket) greet(s *source, hello *wire.SourceHello) error {
	switch {
	case hello.Version != wire.Version:
		return wire.Errorf(wire.CodeVersion, "the host speaks version %d of the source protocol, not %d", wire.Version, hello.Version)
	case hello.Source == "" || hello.Source == wire.SourceHost || len(hello.Source) > wire.MaxName:
		return wire.Errorf(wire.CodeMalformed, "a hello must name its source, such as %q", wire.SourceScript)
	}
	k.sourcesMu.Lock()
	defer k.sourcesMu.Unlock()
	s.hello.Store(hello)
	k.sources[s] = struct{}{}
	s.Tell(wire.HostLine{State: k.sourceState()})
	return nil
}

// tidy checks an ask, and marks it with the source that said hello, whatever it claims itself.
// Its bot counts as seen from then on.
func (k *socket) tidy(s *source, ask *wire.Ask) error {
	ask.Source = s.hello.Load().Source
	if err := ask.Tidy(); err != nil {
		return err
	}
	k.seen.note(ask.Asker)
	return nil
}

// ask opens a request. The review takes time in proportion to the size, so it runs outside the lock.
func (k *socket) ask(ctx context.Context, a asking, ask *wire.Ask, left wire.Millis) error {
	if left == 0 {
		left = wire.ToMillis(wire.MaxWait)
	}
	deadline := time.Now().Add(left.Duration())
	if err := k.tidy(a.source, ask); err != nil {
		return err
	}
	return k.openRequest(ctx, ask.Key(a.ref), ask, func(draft *session.Draft) (err error) {
		k.do(func() { err = a.openOn(k.desk, draft, deadline) })
		k.Log.Debug("ask", "request", draft.ID, "kind", ask.Kind, "refusal", wire.CodeOf(err))
		return err
	})
}

func (a asking) openOn(desk *session.Desk, draft *session.Draft, deadline time.Time) error {
	if _, taken := a.open[a.ref]; taken {
		return wire.Errorf(wire.CodeMalformed, "the ref %q already names an open request", a.ref)
	}
	if err := desk.Open(draft, time.Until(deadline), a); err != nil {
		return err
	}
	a.open[a.ref] = draft.ID
	return nil
}

// noteRun takes news of a run. It needs neither the host's lock nor the disk.
func (k *socket) noteRun(s *source, ref string, report *wire.RunReport) error {
	report.Source = s.hello.Load().Source
	if err := session.TidyReport(report); err != nil {
		return err
	}
	if report.Bot != "" {
		k.seen.note(report.Asker)
	}
	if err := k.runs.Report(s, report); err != nil {
		return err
	}
	if ref != "" {
		s.Tell(wire.HostLine{Ref: ref, Noted: true})
	}
	return nil
}
