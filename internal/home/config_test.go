package home

import (
	"os"
	"strings"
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
		d := configured(t, e.before)
		err := d.SetConfig(map[string]string{"url": e.url})
		if got, _ := os.ReadFile(d.ConfigPath()); err != nil || string(got) != e.after {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func configured(t *testing.T, text string) Dir {
	t.Helper()
	d := Dir(t.TempDir())
	if err := os.WriteFile(d.ConfigPath(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestAFileWithNoSettingsIsEmptyAndTakesOne(t *testing.T) {
	for _, text := range []string{
		"", " \n\n", "---", "---\n# mine\n", "# mine\n---\n", "--- # mine\n...\n", "\ufeff---\r\n# mine\r\n", "---\n---\n# mine\n",
		"%YAML 1.1\n---\n# mine\n", "null\n", "~ # mine\n", "{}\n", "---\n  # mine\n",
	} {
		d := configured(t, text)
		if config, err := d.Config(); err != nil || len(config) > 0 {
			t.Errorf("%q: got %v, %v", text, config, err)
		}
		err := d.SetConfig(map[string]string{"url": "new"})
		saved, _ := os.ReadFile(d.ConfigPath())
		if config, _ := d.Config(); err != nil || config.Get("url") != "new" || strings.Contains(text, "# mine") != strings.Contains(string(saved), "# mine") {
			t.Errorf("%q: saved as %q, %v", text, saved, err)
		}
	}
}

func TestNoSettingIsSilentlySkipped(t *testing.T) {
	for _, text := range []string{"---\nurl: a\n...\n", "---\n# mine\n---\nurl: a\n", "url: a\n---\n", "relay: &same a\nurl: *same\n"} {
		if config, err := configured(t, text).Config(); err != nil || config.Get("url") != "a" {
			t.Errorf("%q: got %v, %v", text, config, err)
		}
	}
	if _, err := configured(t, "url: a\n---\nlisten: b\n").Config(); err == nil || !strings.Contains(err.Error(), "line 2: a second document") {
		t.Errorf("two documents: got %v", err)
	}
}
