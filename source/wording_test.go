package source_test

import (
	"testing"

	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

func TestAStepCountsTheFilesThatItDoesNotName(t *testing.T) {
	edits := []wire.FileEdit{{Path: "a"}, {Path: "b"}, {Path: "c"}}
	testkit.Equal(t, source.Step(wire.Ask{Subject: wire.SubjectEdit, Edits: edits[:1]}), edits[0].String())
	testkit.Equal(t, source.Step(wire.Ask{Subject: wire.SubjectEdit, Edits: edits}), edits[0].String()+", and 2 more")
}
