package patch

import (
	"strings"
	"testing"

	"assent/wire"
)

const sample = `*** Begin Patch
  *** Delete File: gone.txt
*** Add File: new.txt
+hello
*** Update File: old.txt
*** Move to: moved.txt
@@ func main
 *** Add File: only-context
-b
+c
@@
+d
*** End of File
*** End Patch`

func TestEveryFileOfAPatchIsRead(t *testing.T) {
	const want = `[{"path":"gone.txt","delete":true},{"path":"new.txt","content":"hello\n","overwrite":true},{"path":"old.txt","replacements":[` +
		`{"old":"*** Add File: only-context\nb\n","new":"*** Add File: only-context\nc\n"},{"old":"","new":"d\n"}],"move_to":"moved.txt"}]`
	if got := string(wire.Marshal(Read(sample, Codex))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPatchIsReadAsItsAgentReadsIt(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		text, want string
	}{
		{Codex, "*** Update File: a\n*** Move to: b\n*** Move to: c\n", `[{"path":"a","move_to":"b"}]`},
		{Codex, "*** Update File: a\n@@\n x\n*** Move to: b\n", `[{"path":"a"}]`},
		{Codex, "*** Delete File: a\n*** Move to: b\n", `[{"path":"a","delete":true}]`},
		{Codex, "*** Update File: a\n*** End of File\n*** Move to: b\n", `[{"path":"a","move_to":"b"}]`},
		{OpenCode, "*** Update File: a\n*** End of File\n*** Move to: b\n", `[{"path":"a"}]`},
		{Codex, "*** Update File: a\n@@\n x\n\n-y\n", `[{"path":"a","replacements":[{"old":"x\n\ny\n","new":"x\n\n"}]}]`},
		{Codex, "*** Delete File:  a \r\n", `[{"path":" a","delete":true}]`},
		{OpenCode, "*** Delete File:  a\ufeff\r\n", `[{"path":"a","delete":true}]`},
		{OpenCode, "*** Add File: a\n *** Delete File: b\n+x\n", `[{"path":"a","content":"x\n","overwrite":true}]`},
		{OpenCode, "*** Add File: a\n+x\n*** Note\n+y\n", `[{"path":"a","content":"x\n","overwrite":true}]`},
	} {
		if got := string(wire.Marshal(Read(c.text, c.dialect))); got != c.want {
			t.Errorf("in dialect %d, %q gives %s", c.dialect, c.text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if read, named := len(Read(text, OpenCode)), strings.Count("\n"+text, "\n*** Add File:"); read < named {
			t.Errorf("%d of %d files are read in %q", read, named, text)
		}
	})
}
