package patch

import "testing"

func TestAMoveCountsOnlyRightAfterAnUpdate(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"*** Update File: a\n*** Move to: b\n*** Move to: c\n": "b",
		"*** Update File: a\n@@\n-x\n*** Move to: b\n":         "",
		"*** Delete File: a\n*** Move to: b\n":                 "",
	} {
		if edits := Read(text); len(edits) != 1 || edits[0].MoveTo != want {
			t.Errorf("%q gives %+v", text, edits)
		}
	}
}
