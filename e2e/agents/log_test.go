package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/store/hostdb"
	"assent/wire"
)

// recorded starts a host whose record has a pairing, an approval and a denial.
func recorded(t *testing.T) *rig.Host {
	host := rig.Start(t)
	owner := host.Pair("Pixel", wire.Owner)
	for i, text := range []string{ordinary, "echo \x1b[2J\u202e\n#9  approved; psql postgres://me:hunter2hunter2@db/shop"} {
		end := raise(host, command(text))
		owner.Decide(owner.Next(), []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny}[i])
		end()
	}
	return host
}

func appendWhileStopped(host *rig.Host, entries ...wire.Entry) {
	host.Running.Kill()
	db := must.Get(hostdb.Open(host.State().HostDB()))
	must.Do(db.Append(entries...))
	must.Do(db.Close())
}

func TestTheLogIsReadableAndStaysText(t *testing.T) {
	t.Parallel()
	host := recorded(t)
	log := host.Must("log")
	want := `(?s)^#1 .*Pixel.*\n#2  \d{4}-\d\d-\d\d [\d:]{8}  approved \(once on Pixel\) · Rev · Release · /srv/shop\n    ` + ordinary +
		`\n#3 .* denied \(deny on Pixel\).*\n    echo ⟨U\+001B⟩\[2J⟨U\+202E⟩\n    #9  approved`
	if !regexp.MustCompile(want).MatchString(log) || strings.Contains(log+host.Must("log", "export"), "hunter2") {
		t.Errorf("the log is:\n%s", log)
	}
	host.Running.Kill()
	if stopped := host.Must("log"); stopped != log {
		t.Errorf("without the host it is:\n%s", stopped)
	}
	for args, want := range map[string]string{"--limit=2": "[2 3]", "--search=PIXEL  amend": "[2]", "--search=nothing": "[]"} {
		var entries []struct{ Seq int }
		must.Do(json.Unmarshal([]byte(host.Must("log", "--json", args)), &entries))
		if got := strings.NewReplacer("{", "", "}", "").Replace(fmt.Sprint(entries)); got != want || entries == nil {
			t.Errorf("%s gives %s", args, got)
		}
	}
	for _, args := range [][]string{{"log", "--limit=-1"}, {"log", "verfy"}, {"log", "verify", "abc"}} {
		wantStatus(t, host.Go(args...), 3)
	}
}

func TestAnExportIsWholeAndChecksOutByItself(t *testing.T) {
	t.Parallel()
	host := recorded(t)
	appendWhileStopped(host, slices.Repeat([]wire.Entry{{Event: wire.EventBlocked, Text: "<x>"}}, 2*wire.MaxPage)...)
	stopped := host.Must("log", "export")
	host.Restart()
	lines, before := 0, wire.Hash{}
	for line := range strings.Lines(host.Must("log", "export")) {
		var entry wire.Entry
		must.Do(json.Unmarshal([]byte(line), &entry))
		body, _, _ := strings.Cut(line, `,"hash":"`)
		lines++
		if entry.Prev != before || wire.Sum([]byte(body+"}")) != entry.Hash {
			t.Fatalf("line %d does not match its hashes: %s", lines, line)
		}
		before = entry.Hash
	}
	if strings.Contains(stopped, "\u202e") || !strings.Contains(stopped, `\u202e`) {
		t.Error("a direction character is not escaped")
	}
	if lines != 3+2*wire.MaxPage || strings.Count(stopped, "\n") != lines || !strings.Contains(host.Must("log", "verify"), before.String()) {
		t.Errorf("%d lines end with %s", lines, before)
	}
}

func TestVerifyNamesWhatWasDoneToTheRecord(t *testing.T) {
	t.Parallel()
	host := recorded(t)
	path, denial := host.State().HostDB(), host.Log()[0]
	host.Running.Kill()
	sound := must.Get(os.ReadFile(path))
	wantFault := func(want string, args ...string) {
		t.Helper()
		if out := wantStatus(t, host.Go(append([]string{"log", "verify"}, args...)...), 1).Out; !strings.HasPrefix(out, want) {
			t.Errorf("want %q, got %q", want, out)
		}
		must.Do(os.WriteFile(path, sound, 0o600)) //nolint:gosec // A temporary file.
	}
	must.Do(os.WriteFile(path, bytes.ReplaceAll(sound, []byte("--amend"), []byte("--quiet")), 0o600)) //nolint:gosec // A temporary file.
	wantFault("entry 2 was edited")

	forged := denial
	forged.Outcome, forged.Decisions[0].Choice = wire.Approved, wire.ChoiceOnce
	appendWhileStopped(host, forged)
	wantFault("entry 4: the signature of Pixel does not hold")

	appendWhileStopped(host, wire.Entry{Event: wire.EventBlocked})
	head := host.Log()[0].Hash.String()
	host.Must("log", "verify", strings.ToUpper(denial.Hash.String()))
	must.Do(os.WriteFile(path, sound, 0o600)) //nolint:gosec // A temporary file.
	wantFault("no entry has that head", head)
}
