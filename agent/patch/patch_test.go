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
	if got := string(wire.Marshal(Read(sample))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if read, named := len(Read(text)), strings.Count("\n"+text, "\n*** Add File:"); read < named {
			t.Errorf("%d of %d files are read in %q", read, named, text)
		}
	})
}
