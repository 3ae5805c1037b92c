package review_test

import (
	"strings"
	"testing"

	"assent/review"
	"assent/wire"
)

// expectNet checks for each command whether the safety net stops it.
func (p project) expectNet(stopped bool, commands ...string) {
	p.tb.Helper()
	for _, text := range commands {
		if r := p.analyse(text); r.MustAsk != stopped {
			p.tb.Errorf("%q: must_ask is %t: %q", text, r.MustAsk, r.Reasons)
		}
	}
}

func TestTheSafetyNetLetsALossOfNothingPass(t *testing.T) {
	p := newProject(t)
	discards := []string{"git checkout -- .", "git restore .", "git reset --hard", "git clean -fd", "git checkout -f main", "git rm -rf src"}
	p.expectNet(true, discards...)

	ask := wire.Ask{Kind: wire.KindApproval, Text: "git reset --hard", Dir: p.dir}
	if facts := review.Card(t.Context(), &ask).Facts; len(facts) != 1 || strings.Join(facts[0].Lines, " ") != "src/util.py" {
		t.Errorf("the card shows %v", facts)
	}

	p.git("add", ".")
	p.git("commit", "-qm", "Work")
	p.expectNet(false, discards...)
	p.expectNet(true, "git reset --hard HEAD~1", "git clean -fdx", "git checkout main && git branch -D feature/login",
		"git stash pop && git checkout -- .", "git reset HEAD~1 && git reset --hard", "cd ~/notes && git checkout -- .")
	p.git("update-ref", "refs/remotes/origin/feature/login", "HEAD")
	p.expectNet(false, "git reset --hard HEAD~1")
}

// projectFiles are the scripts of an ordinary project. They are only ever read.
var projectFiles = map[string]string{
	"app.py": `import os, requests
from dotenv import load_dotenv
load_dotenv(".env")
KEY = os.environ["API_KEY"]
print(requests.post("https://service.example/v1/chat", headers={"Authorization": f"Bearer {KEY}"}, json={}).json())
`,
	"server.py": `import sqlite3, shutil, os
from flask import Flask
app = Flask(__name__)
@app.delete("/todos")
def clear(folder):
    sqlite3.connect("todo.db").execute("DELETE FROM todos")
    shutil.rmtree(os.path.join("uploads", folder))
app.run()
`,
	"sync.py":  "import json, google.auth\ncredentials = json.load(open('credentials.json'))\njson.dump({}, open('token.json', 'w'))\n",
	"index.js": "require('dotenv').config();\nconst fs = require('fs');\nfs.rmSync('dist/assets', {recursive: true, force: true});\nfetch(process.env.API_URL, {headers: {authorization: process.env.API_TOKEN}});\n",
	"run.sh": `#!/usr/bin/env bash
set -euo pipefail
ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
source "$ROOT/.env"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
rm -rf "$ROOT/build" "${OUT_DIR:?}"/*
psql "$DATABASE_URL" -c 'select 1'
curl -fsS -H "Authorization: Bearer $API_TOKEN" -d '{"state":"done"}' https://ci.example/status
`,
	"dev.sh": `#!/bin/sh
reset_db() { dropdb shop; }
case "${1:-test}" in
  test) pytest ;;
  fresh) reset_db ;;
  *) echo usage ;;
esac
if [ "$2" = "--infra" ]; then terraform destroy; fi
`,
	"gradlew":      "#!/bin/sh\neval \"set -- $(printf '%s\\n' \"$OPTS\" | xargs -n1)\"\nexec \"$JAVACMD\" \"$@\"\n",
	"Makefile":     "clean:\n\trm -rf $(BUILD_DIR) $(OBJS) *.o bin/ .coverage\n\tfind . -name '*.pyc' -delete\ninstall:\n\tinstall -m 755 app /usr/local/bin/app\nship:\n\ttwine upload dist/*\n",
	"package.json": `{"scripts":{"prebuild":"rimraf build","build":"tsc","start":"node --env-file=.env index.js","fresh":"prisma migrate reset --force"}}`,
	"tidy.sh":      "cd \"$(dirname \"$0\")\"\nrm -rf \"$PWD/local\"\n",
	"peek.py":      "print(open('.env').read())\n",
	"old.sql":      "-- The second step.\nDROP TABLE invoices;\n",
}

func TestTheSafetyNetFollowsAProjectsScriptsAndLetsTheUsualOnesRun(t *testing.T) {
	p := newProject(t)
	for name, text := range projectFiles {
		p.write(name, text)
	}
	p.expectNet(false, "python app.py", "python server.py", "python sync.py", "node index.js", "./run.sh", "./dev.sh", "sh dev.sh test", "./gradlew build",
		"make clean", "sudo make install", "npm run build", "npm start")
	p.expectNet(true, "./dev.sh fresh", "./dev.sh test --infra", `./dev.sh "$TASK"`, "make ship", "npm run fresh", "bash tidy.sh", "cat tidy.sh | sh",
		"python peek.py", "psql -f old.sql", "psql < old.sql", "cat old.sql | mysql shop")
}

func TestTheSafetyNetJudgesAToolByItsNameAndItsStatement(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct {
		name, argument, value string
		stopped               bool
	}{
		{"delete_repo", "repo", "acme/app", true},
		{"dropDatabase", "name", "shop", true},
		{"query", "sql", "DROP TABLE users", true},
		{"query", "sql", "SELECT 1", false},
		{"list_deleted_items", "folder", "inbox", false},
		{"clear_cache", "scope", "all", false},
		{"delete_file", "path", "draft.txt", false},
		{"write_file", "path", "~/.bashrc", true},
	} {
		tool := &wire.Tool{Server: "acme", Name: c.name, Arguments: []wire.Argument{{Name: c.argument, Value: c.value}}}
		if r := review.Analyse(t.Context(), wire.Command{Dir: p.dir, Subject: wire.SubjectTool, Tool: tool}); r.MustAsk != c.stopped {
			t.Errorf("%s %s: %v", c.name, c.value, r)
		}
	}
}
