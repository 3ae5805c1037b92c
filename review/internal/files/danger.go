package files

import (
	"cmp"
	"fmt"
	"path"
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
		v.Report.RequireAsking(v.Program, kind)
	}
}

func (v View) danger(kind wire.DangerKind, w word.Word, format string, args ...any) {
	v.Found(finding.Danger, kind, w.At, fmt.Sprintf(format, args...))
}

func (v View) ruin(kind wire.DangerKind, w word.Word, format string, args ...any) {
	v.Found(finding.Catastrophic, kind, w.At, fmt.Sprintf(format, args...))
}

// Secret records that the program gets hold of a credential.
func (v View) Secret(exposure finding.Exposure, at wire.Span, what string) {
	v.Report.Secret(exposure, at, v.Program, what)
}

// Part counts what follow finds towards the simple command that has these words.
func (v View) Part(words []word.Word, follow func()) {
	v.Report.WithinPart(words, func() {
		v.NoteDir()
		// These lookups only serve rules. If they are late, that must not raise the risk of a command that needs no facts.
		late := v.Disk.Late
		for i := 0; i < len(words) && v.Report.HasRoom(); i++ {
			v.noteIfPath(words[i])
		}
		v.Disk.Late = late
		follow()
	})
}

// NoteDir records the view's directory as one that the current part works in.
func (v View) NoteDir() {
	late := v.Disk.Late
	resolved, _ := v.Here()
	v.Disk.Late = late
	if path.IsAbs(v.Dir) {
		v.Report.WorksIn(cmp.Or(resolved, v.Dir))
	}
	if v.Lost || v.Uncertain || !path.IsAbs(v.Dir) {
		v.Report.WorksIn("")
	}
}

// noteIfPath records an argument that has a slash, or names a file, as a path of the current command.
// Where the disk cannot say whether there is such a file, a dot in the name is enough.
func (v View) noteIfPath(arg word.Word) {
	text := v.Tilde(arg.Text[strings.LastIndexAny(arg.Text, "=@<")+1:])
	if text == "" || len(text) > maxMention || text[0] == '-' || strings.Contains(text, "://") || strings.Contains(text, "\n") {
		return
	}
	if t := v.locate(text, true); t.info != nil || strings.Contains(text, "/") || t.real == "" && strings.Contains(text, ".") {
		v.touches(t)
	}
}

// touchesTrees records that the current part takes everything below the paths that w names.
func (v View) touchesTrees(w word.Word, followLast bool) {
	for _, t := range v.expand(w, followLast) {
		v.Report.Touches(t.name, true)
		v.Report.Touches(t.real, true)
	}
}

func (v View) touches(t target) {
	v.Report.Touches(t.name, false)
	v.Report.Touches(t.real, false)
}
