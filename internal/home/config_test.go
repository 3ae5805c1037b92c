package home

import (
	"os"
	"testing"
)

func TestSetConfigKeepsWhatAPersonWrote(t *testing.T) {
	for name, e := range map[string]struct{ before, url, after string }{
		"comments around":     {"# mine\n\nlisten: a # why\n\n# end\n", "new", "# mine\n\nlisten: a # why\nurl: new\n\n# end\n"},
		"only comments":       {"# listen: a", "new", "# listen: a\nurl: new\n"},
		"no change":           {"\ufeffURL:   new\r\n", "new", "\ufeffURL:   new\r\n"},
		"a key written twice": {"url: a\nlisten: b\nURL: c\n", "new", "url: new\nlisten: b\n"},
		"removed twice":       {"url: a\nlisten: b\nurl: c\n", "", "listen: b\n"},
		"the last key":        {"url: a\n", "", ""},
	} {
		d := Dir(t.TempDir())
		if err := os.WriteFile(d.ConfigPath(), []byte(e.before), 0o600); err != nil {
			t.Fatal(err)
		}
		err := d.SetConfig(map[string]string{"url": e.url})
		if got, _ := os.ReadFile(d.ConfigPath()); err != nil || string(got) != e.after {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
