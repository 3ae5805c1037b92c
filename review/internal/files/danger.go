package files

import (
	"fmt"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	// sandboxes are the backends whose files and processes are thrown away. Any other, such as ssh, is a real computer.
	sandboxes = word.NewSet(`docker podman singularity apptainer modal managed_modal daytona vercel_sandbox`)
	// contained are the kinds of danger that end at the computer on which the command runs.
	contained = []wire.DangerKind{wire.DangerFiles, wire.DangerDownload, wire.DangerHidden, wire.DangerLogin, wire.DangerStartup, wire.DangerSystem}
)

// Found records a finding for which the safety net stops the command, unless its effect stays inside a sandbox.
func (v View) Found(level finding.Level, kind wire.DangerKind, at wire.Span, sentence string) {
	v.Report.Add(level, at, sentence)
	if !v.Sandboxed || !slices.Contains(contained, kind) {
		v.Report.Stops(v.Program, kind)
	}
}

func (v View) danger(kind wire.DangerKind, w word.Word, format string, args ...any) {
	v.Found(finding.Danger, kind, w.At, fmt.Sprintf(format, args...))
}

func (v View) ruin(kind wire.DangerKind, w word.Word, format string, args ...any) {
	v.Found(finding.Ruin, kind, w.At, fmt.Sprintf(format, args...))
}

// Sends records that data can leave this computer.
func (v View) Sends(at wire.Span, where string) { v.Report.Sends(at, v.Program, where) }

// Part counts what follow finds towards the simple command that has these words.
func (v View) Part(words []word.Word, follow func()) {
	v.Report.Within(words, v.Dir, func() {
		if v.Report.KeepsParts() {
			for _, arg := range words {
				v.noteIfPath(arg)
			}
		}
		follow()
	})
}

// noteIfPath records an argument that has a slash, or names a file, as a path of the current command.
func (v View) noteIfPath(arg word.Word) {
	text := v.Tilde(arg.Text[strings.LastIndexAny(arg.Text, "=@<")+1:])
	if text == "" || len(text) > maxMention || text[0] == '-' || strings.Contains(text, "://") || strings.Contains(text, "\n") {
		return
	}
	if t := v.locate(text, true); t.info != nil || strings.Contains(text, "/") {
		v.touches(t, false)
	}
}

func (v View) touches(t target, changed bool) {
	v.Report.Touches(t.name, changed)
	v.Report.Touches(t.real, changed)
}
