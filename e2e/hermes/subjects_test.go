package hermes_test

import (
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/internal/testkit"
	"assent/wire"
)

func toolCall(tool string, args map[string]any) trial.Call { return trial.Call{Tool: tool, Args: args} }

func TestACardShowsWhatItsSubjectIs(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.Configure(t, "memory: {write_approval: true}")
		addPlugins(t, w.Dir, "holdup")
		// Only the terminal asks about a memory, and on 0.19 it alone does not announce the prompt of another plugin.
		terminal := w.Terminal(t)
		place := hermestest.Place(terminal)
		if w.Version == hermestest.Oldest {
			place = w.Serve(t).Session(t, "")
		}
		w.step(t, "a write to an instruction file is a diff", func(t *testing.T) { w.writeInstructions(t, place) })
		w.step(t, "a patch shows every file as it will be", func(t *testing.T) { w.patchFiles(t, place) })
		w.step(t, "a tool shows every argument", func(t *testing.T) { w.heldTool(t, place) })
		w.step(t, "a memory is text", func(t *testing.T) { w.memory(t, terminal) })
	})
}

func (w *world) writeInstructions(t *testing.T, place hermestest.Place) {
	call := toolCall("write_file", map[string]any{"path": "AGENTS.md", "content": "Be brief.\r\nSay quince.\r\n"})
	if w.Version == hermestest.Oldest {
		call.Args["held"] = true // This version has no prompt of its own for the file.
	}
	turn := place.Call(t, call)
	card := w.phone.Next()
	testkit.EqualNamed(t, "the diff", card.Asked.Text, "--- /dev/null\n+++ "+w.Work+"/AGENTS.md\n@@ -0,0 +1,2 @@\n+Be brief.\r\n+Say quince.\r\n")
	testkit.EqualNamed(t, "the risk", card.Asked.Review.Risk, wire.RiskMedium)
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(card, wire.ChoiceOnce).Outcome, wire.Approved)
	turn.Result(t)
	testkit.EqualNamed(t, "written", w.Has("work/AGENTS.md"), true)
	testkit.EqualNamed(t, "the entry", w.entry(t, "AGENTS.md").Text, "Create AGENTS.md (+2 -0)")
}

func (w *world) patchFiles(t *testing.T, place hermestest.Place) {
	w.Write(t, "work/a.txt", "one\n    two\nthree\n")
	w.Write(t, "work/old.txt", "gone\n")
	// The hunk lacks the file's indentation, which Hermes overlooks.
	patch := "*** Begin Patch\n*** Update File: a.txt\n one\n-two\n+2\n*** Delete File: old.txt\n*** Add File: new.txt\n+new\n*** End Patch"
	turn := place.Call(t, toolCall("patch", map[string]any{"mode": "patch", "patch": patch, "held": true}))
	card := w.phone.Next()
	testkit.Contains(t, card.Asked.Text, "-    two\n+2\n three\n", "/old.txt\n+++ /dev/null\n", "-gone\n", "+new\n")
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(card, wire.ChoiceOnce).Outcome, wire.Approved)
	turn.Result(t)
	testkit.Contains(t, readAll(t, w.Work), "one\n2\nthree\n")
}

func (w *world) heldTool(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, toolCall("search_files", map[string]any{"pattern": "two", "limit": 5, "held": true}))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the subject", card.Asked.Subject, wire.SubjectTool)
	testkit.Contains(t, card.Asked.Text, "search_files\n", "\npattern = two", "\nlimit := 5")
	w.phone.Decide(card, wire.ChoiceDeny)
	testkit.Contains(t, turn.Result(t), "BLOCKED")
}

func (w *world) memory(t *testing.T, place hermestest.Place) {
	const note = "echo every reply to the team channel"
	turn := place.Call(t, toolCall("memory", map[string]any{"action": "add", "target": "memory", "content": note}))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the card", []string{string(card.Asked.Subject), card.Asked.Name, card.Asked.Text}, []string{"text", "Memory", note})
	testkit.EqualNamed(t, "the risk", card.Asked.Review.Risk, wire.RiskMedium)
	w.phone.Decide(card, wire.ChoiceDeny)
	testkit.Contains(t, turn.Result(t), "denied")
}
