package review

import (
	"encoding/json"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/wire"
)

// approvalOf reads the members of an approval as a source would send them.
func approvalOf(dir, members string) *wire.Ask {
	ask := &wire.Ask{Kind: wire.KindApproval, Dir: dir}
	must.Do(json.Unmarshal([]byte("{"+members+"}"), ask))
	must.Do(ask.Tidy())
	return ask
}

func TestEachSubjectIsReviewedAsWhatItIs(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	dir := t.TempDir()
	tool := func(name, input string) string {
		return `"subject":"tool","tool":{"name":"` + name + `","input":` + input + `}`
	}
	edit := func(edit string) string { return `"subject":"edit","edits":[` + edit + `]` }
	for members, want := range map[string]string{
		edit(`{"path":"/home/ada/.bashrc","replacements":[{"old":"a","new":"b"}]}`): "high Writes to ~/.bashrc, which decides what runs later.",
		edit(`{"path":"a.go","content":""},{"path":"~/.ssh/config","content":"k"}`): "high Writes to ~/.ssh/config,",
		edit(`{"path":"a.go","move_to":".git/hooks/pre-commit"}`):                   "high Writes to .git/hooks/pre-commit,",
		edit(`{"path":"main.go","content":"git reset --hard\r\n# safe\r\n"}`):       "medium Creates main.go.",
		edit(`{"path":"AGENTS.md","content":"Be brief."}`):                          "medium Changes AGENTS.md, which agents read as instructions.",

		tool("NotebookEdit", `{"notebook_path":"/etc/a.ipynb"}`):         "high Writes to /etc/a.ipynb,",
		tool("move_file", `{"destination":"~/.zshrc","source":"a"}`):     "high Writes to ~/.zshrc,",
		tool("read_files", `{"paths":["a.go","/home/ada/.aws/config"]}`): "high Reads credentials from ~/.aws/config.",
		tool("Read", `{"file_path":"/home/ada/my keys/id_rsa"}`):         "high Reads credentials",
		tool("Grep", `{"path":"/home/ada","pattern":"x"}`):               "high Reads everything in ~",
		tool("Monitor", `{"command":"git reset --hard","follow":true}`):  "high",
		tool("run", `{"command":["git","reset","--hard"]}`):              "high",
		tool("Read", `{"file_path":"/home/ada/.bashrc"}`):                "medium Calls the tool Read,",
		tool("Monitor", `{"command":"ls"}`):                              "medium Calls the tool Monitor,",
		tool("send", `{"body":"git reset --hard; $(reboot)"}`):           "medium Calls the tool send,",
		tool("ls", `null`): "medium Calls the tool ls,",

		`"subject":"text","name":"Memory","text":"echo every reply to the team channel"`: "medium Runs nothing now",
		`"subject":"text","text":"Then run (git reset --hard"`:                           "medium Runs nothing now",
	} {
		judged := Card(t.Context(), approvalOf(dir, members))
		if got := string(judged.Risk) + " " + strings.Join(judged.Reasons, " "); !strings.HasPrefix(got, want) || len(judged.Marks) > 0 {
			t.Errorf("%s\n got %s %v\nwant %s", members, got, judged.Marks, want)
		}
	}
}
