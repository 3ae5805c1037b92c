package review

import (
	"strings"
	"testing"

	"assent/wire"
)

func TestAToolIsRatedByItsPathsAndItsCommand(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	dir := t.TempDir()
	for text, want := range map[string]string{
		`Edit file_path=/home/ada/.bashrc old_string=a new_string=b`:    "high Writes to ~/.bashrc, which decides what runs later.",
		`Write file_path='~/.claude/settings.json' content='{}'`:        "high Writes to ~/.claude/settings.json,",
		`Write file_path=/home/ada/.ssh/authorized_keys content=k`:      "high Writes to ~/.ssh/authorized_keys,",
		`NotebookEdit notebook_path=/etc/a.ipynb`:                       "high Writes to /etc/a.ipynb,",
		`mcp__fs__write_file path=.git/hooks/pre-commit content=x`:      "high Writes to .git/hooks/pre-commit,",
		`mcp__reader__move_file destination='~/.zshrc' source=a`:        "high Writes to ~/.zshrc,",
		`mcp__fs__read_files paths:='["a.go","/home/ada/.aws/config"]'`: "high Reads credentials from ~/.aws/config.",
		`Read file_path='/home/ada/my keys/id_rsa'`:                     "high Reads credentials",
		`Grep path=/home/ada pattern=x`:                                 "high Reads everything in ~",
		`Monitor command='git reset --hard' persistent:=true`:           "high",
		`mcp__sh__run command:='["git","reset","--hard"]'`:              "high",
		`Read file_path=/home/ada/.bashrc`:                              "medium",
		`Edit file_path=main.go new_string='git reset --hard'`:          "medium",
		// What is harmless as a command or a write does not make a tool so, and hides nothing else.
		`Monitor command=ls`:                        "medium",
		`Write file_path=notes.txt`:                 "medium",
		`Write file_path=a key=/home/ada/.netrc`:    "high Reads credentials",
		`Write file_path=a; git reset --hard`:       "high",
		`Write file_path="$(git reset --hard)" a=b`: "high",
		// A program's own arguments mean something else.
		`frobnicate path=/etc/hosts`: "medium",
	} {
		judged := Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: text, Dir: dir})
		got := string(judged.Risk) + " " + strings.Join(judged.Reasons, " ")
		if !strings.HasPrefix(got, want) || strings.Contains(want, "Writes") && strings.Contains(got, "Reads") {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}
