package program

import (
	"cmp"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	// destructiveSQL matches the start of what changes or removes stored data or rights, in SQL and in languages like it.
	destructiveSQL = lazy.Regexp(`(?i)\b(drop\s+\w+|truncate\s|delete\s+(?:\w+\s+)?from|detach\s+delete|update\s+\S+\s+set|alter\s+(?:user|role|system)|` +
		`alter\s+table\s+\S+\s+delete|create\s+or\s+replace\s+table|insert\s+overwrite|grant\s|revoke\s|shutdown\b|(?:reset|purge)\s+(?:master|binary)|pg_drop_\w+|restore\s+(?:database\s|\S+\.db))`)
	// startsStatement matches a text that starts as such a statement does, and not as a sentence.
	startsStatement = lazy.Regexp(`(?i)^\s*(drop\s+(table|database|schema|keyspace|collection|user|role|index|measurement|series|stream|topic)\s|` +
		`truncate\s+(table\s|\S+\s*(;|$|cascade))|delete\s+from\s+\S+\s*(;|$|where\s)|update\s+\S+\s+set\s+\S+\s*=|alter\s+table\s)`)
	// wipesStore matches the commands of Redis, memcached and MongoDB that remove many things.
	wipesStore = lazy.Regexp(`(?i)(?:^|[\n'"])\s*(flushall|flushdb|flush_all)\b|\.(dropDatabase|deleteMany|dropUser|dropAllUsers|drop)\((?:\)|\{|['"])|\.(remove|updateMany)\(\s*\{\s*\}`)
	// sqlText matches strings and comments.
	sqlText = lazy.Regexp(`'(?:[^'\\]|\\.)*'|(?m)--\s.*$|(?s)/\*[^!].*?\*/`)

	// These match a statement that the safety net lets pass.
	oneRow      = lazy.Regexp(`(?is)\swhere\s+(?:\w+\.)?"?(?:id|uuid|email|username|name|slug|key)"?\s*=\s*(?:\d+|'_*'|\?|%s|[$:]\w+)\s*(?:returning.*)?$`)
	losesNoRows = lazy.Regexp(`(?i)^drop\s+(?:index|view|materialized|function|procedure|trigger|constraint|default|not|policy|temporary|type)\b|` +
		`^grant\s+(?:select|usage|connect|execute)\b|^truncate\s*\(`)
	onlyExplains   = lazy.Regexp(`(?i)^\s*(?:explain\s+(?:query\s+plan\s+)?|create\s+(?:trigger|policy|function|rule)\b.*)$|\bon\s+$|\\h\s+$`)
	makesTemporary = lazy.Regexp(`(?is)^\s*create\s+temp\w*\s+table\s[^;]*;.*\bdrop\s+table\s+\w+\s*;?\s*$`)
	rolledBack     = lazy.Regexp(`(?is)^\s*(?:begin|start\s+transaction)\b.*\brollback\s*;?\s*$`)
	// scratchObject matches the name of a database or a table that is made for tests.
	scratchObject = lazy.Regexp(`(?i)(?:^|\s)["\x60]?(?:(?:test|tmp|temp|scratch)_\w+|\w+_(?:test|tmp|temp))["\x60]?\s*(?:cascade\s*)?$`)
)

// warnStatements reports the destructive statements in a text for a database, and whether there is one.
func (c *Call) warnStatements(text word.Word) (found bool) {
	if at := wipesStore().FindStringSubmatchIndex(text.Text); at != nil {
		name := slices.MaxFunc([][]int{at[2:4], at[4:6], at[6:8]}, func(a, b []int) int { return a[0] - b[0] })
		c.Files.Found(finding.Danger, wire.DangerData, text.Part(name[0], name[1]), "Runs "+text.Text[name[0]:name[1]]+" on a database.")
		found = true
	}
	// Strings and comments are blanked, so that places stay as they are.
	code := sqlText().ReplaceAllStringFunc(text.Text, func(s string) string {
		if s[0] == '\'' {
			return "'" + strings.Repeat("_", len(s)-2) + "'"
		}
		return strings.Repeat(" ", len(s))
	})
	undone := rolledBack().MatchString(code) && !strings.Contains(strings.ToLower(code), "commit")
	// If a text makes a temporary table and then drops exactly one table, it is taken to drop that temporary table.
	undone = undone || makesTemporary().MatchString(code) && len(destructiveSQL().FindAllString(code, 2)) == 1
	start := 0
	for statement := range strings.SplitSeq(code, ";") {
		if at := destructiveSQL().FindStringIndex(statement); at != nil {
			found = true
			c.warnStatement(text.Part(start+at[0], start+at[1]), statement[:at[0]], statement[at[0]:], undone)
		}
		start += len(statement) + 1
	}
	return found
}

func (c *Call) warnStatement(at wire.Span, before, statement string, undone bool) {
	verb := strings.ToUpper(strings.Fields(statement)[0])
	sentence := "Runs " + verb + " on a database."
	switch {
	case undone, c.scratchDatabase, oneRow().MatchString(statement), losesNoRows().MatchString(statement), onlyExplains().MatchString(before),
		scratchObject().MatchString(statement) && !strings.Contains(statement, ","):
		c.Files.Report.Add(finding.Danger, at, sentence)
	case verb == "GRANT", verb == "REVOKE", verb == "ALTER" && !strings.Contains(strings.ToLower(statement), "table"):
		c.Files.Found(finding.Danger, wire.DangerAccess, at, sentence)
	default:
		c.Files.Found(finding.Danger, wire.DangerData, at, sentence)
	}
}

// runsStatementsIn reads and follows a file of statements.
func (c *Call) runsStatementsIn(file word.Word) {
	text, written := c.writtenTexts[c.Files.Name(file)]
	if written {
		c.warnStatements(text)
	} else if content, ok := c.readFile(file); ok {
		c.follows(content.Name, content.Text, func() { c.warnStatements(word.Word{Text: content.Text, At: c.At}) })
	}
}

// dropsDatabase is for a program that drops the database that its operand names.
func dropsDatabase(c *Call, o options) {
	if len(o.operands) == 1 && scratchObject().MatchString(o.operands[0].Text) || isHelpOrDryRun(c.args) {
		c.say(finding.Danger, "Drops %s.", list(o.operands))
	} else {
		c.danger(wire.DangerData, "Drops %s.", cmp.Or(list(o.operands), "a database"))
	}
}

// redis is for the commands of Redis that the tables do not list, and for those on its input.
func redis(c *Call, o options) {
	c.role = dataTool
	c.unknownSubcommand(o)
	c.mentions()
	if len(o.operands) > 0 {
		// Past a flag that is not listed, the command may be any operand.
		if at := slices.IndexFunc(o.operands[1:], func(w word.Word) bool { return redisWipes[strings.ToLower(w.Text)] }); at >= 0 && o.undeclared != nil {
			c.probe(func() { c.Run(append([]word.Word{{Text: c.name}}, o.operands[at+1:]...)) })
		}
		return
	}
	input, _ := c.Stdin.Seen()
	for line := range strings.Lines(input.Text) {
		words := []word.Word{{Text: c.name, At: c.At}}
		for field := range strings.FieldsSeq(line) {
			words = append(words, input.With(field))
		}
		if len(words) > 1 {
			c.probe(func() { c.Run(words) })
		}
	}
}

var redisWipes = word.NewSet(`flushall flushdb shutdown del unlink`)

// redisDelete lets a few keys that are named one by one pass the safety net.
func redisDelete(c *Call, o options) {
	if len(o.operands) <= 3 && !slices.ContainsFunc(o.operands, func(w word.Word) bool { return w.Kind != word.Literal }) {
		c.say(finding.Danger, "Deletes the key %s.", list(o.operands))
	} else {
		c.danger(wire.DangerData, "Deletes many keys: %s.", list(o.operands))
	}
}
