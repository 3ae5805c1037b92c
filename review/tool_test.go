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

func TestTheReasonsOfAnEditAccountForEveryFile(t *testing.T) {
	dir := folderWith(t, map[string]string{"cart.js": "50\n"})
	for paths, want := range map[string]string{
		"NEWS.md cart.js":                  "Changes cart.js. Creates NEWS.md.",
		"cart.js AGENTS.md":                "Changes AGENTS.md, which agents read as instructions. Changes cart.js.",
		"a.md b.md c.md d.md e.md cart.js": "Changes cart.js. The edit covers 6 files in all. Creates a.md. Creates b.md. Creates c.md. It does 2 more things. Read all the changes.",
		"cart.js cart.js new":              "Changes cart.js. Creates new.",
	} {
		var edits []wire.FileEdit
		for path := range strings.FieldsSeq(paths) {
			edit := wire.FileEdit{Path: path, Content: new("new\n")}
			if path == "cart.js" {
				edit = wire.FileEdit{Path: path, Replacements: []wire.Replacement{{Old: "50", New: "40"}}}
			}
			edits = append(edits, edit)
		}
		judged := Card(t.Context(), approvalOf(dir, `"subject":"edit","edits":`+string(wire.Marshal(edits))))
		if got := strings.Join(judged.Reasons, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", paths, got, want)
		}
	}
}
