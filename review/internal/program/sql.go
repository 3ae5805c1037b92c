package program

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
)

var (
	// sqlToken is a string without escapes, a name with the bracket that makes it a call, or one other character.
	sqlToken = lazy.Regexp(`'[^'\\]*'|"[\w .]*"|[A-Za-z_][\w.]*\s*\(?|--|/\*|\S`)
	// sqlInspects are the clients' own commands that describe a database.
	sqlInspects = lazy.Regexp(`(?i)^(\.(tables|schema|indexes|databases)|\\(d[tinvsf]?|l|conninfo)\+?|(show (tables|databases|columns from|create table)|describe|desc))( [\w.]+)?;?$` +
		`|^pragma (table_info|index_list|foreign_key_list)\(['"]?\w+['"]?\);?$|^pragma (integrity_check|user_version|journal_mode);?$`)

	// sqlCalls may stand before a bracket: keywords, and functions without effects.
	sqlCalls = word.NewSet(`select from where and or not in on as by exists over join using values when then else case having filter union all
		count sum avg min max round abs length lower upper trim substr substring coalesce ifnull nullif cast date datetime strftime now
		extract date_trunc group_concat string_agg json_extract typeof distinct version row_number rank current_database pg_size_pretty`)
	sqlWrites = word.NewSet(`insert update delete merge replace into create drop alter copy call do set lock for attach vacuum analyze
		outfile dumpfile procedure exec execute`)
	sqlSecrets = lazy.Regexp(`(?i)passw|secret|token|api_?key|credential|pg_shadow|pg_authid|mysql\.user|user_mapping|cookies|logins|private`)
)

// sql is for a database client, whose statements come in flags or on its input.
func sql(c *Call, o options) {
	statements := o.values("-c", "--command", "-e", "--execute", "--eval", "-Q", "-q", "--query")
	if c.name == "psql" || c.name == "mysql" || c.name == "mariadb" {
		if slices.ContainsFunc(o.operands, func(w word.Word) bool { return strings.ContainsAny(w.Text, "=?") }) {
			c.unknown("Gives %s connection options that are not understood.", c.name)
		}
	} else {
		c.say(finding.Changes, "Runs statements with %s.", c.name)
	}
	for _, operand := range o.operands {
		c.warnStatements(operand)
	}
	// A statement that has lost its quotes goes on in the operands.
	if len(statements) == 1 && !strings.Contains(statements[0].Text, " ") && len(o.operands) > 0 {
		c.warnStatements(word.Join(append(slices.Clip(statements), o.operands...)))
	}
	for _, file := range o.values("-f", "--file", "-i") {
		c.runsStatementsIn(file)
	}
	c.scratchDatabase = slices.ContainsFunc(append(o.values("-d", "--dbname", "-D", "--database"), o.operands...), func(w word.Word) bool {
		return !strings.Contains(w.Text, " ") && scratchObject().MatchString(path.Base(w.Text))
	})
	c.statements(statements)
}

func sqlite(c *Call, o options) {
	if len(o.operands) == 0 {
		group(c, o)
		return
	}
	if database := o.operands[0]; database.Kind != word.Literal || strings.HasPrefix(database.Text, "file:") {
		c.unknown("Opens a database that is known only when it runs.")
	} else if !database.Is(":memory:") {
		c.Files.Read(database)
	}
	c.scratchDatabase = c.Files.IsScratchDatabase(o.operands[0])
	c.statements(append(o.values("-cmd"), o.operands[1:]...))
}

func (c *Call) statements(statements []word.Word) {
	if c.Stdin.Text != nil {
		statements = append(statements, *c.Stdin.Text)
	} else if len(statements) == 0 || c.Stdin.Piped {
		c.say(finding.Changes, "Runs statements that cannot be seen in the command.")
		if c.Stdin.File != nil {
			c.runsStatementsIn(*c.Stdin.File)
		} else if c.Stdin.Hint != nil {
			c.warnStatements(*c.Stdin.Hint)
		}
	}
	for _, statement := range statements {
		switch text := strings.TrimSpace(statement.Text); {
		case statement.Kind == word.Literal && (sqlInspects().MatchString(text) || onlySelects(text)):
			if sqlSecrets().MatchString(text) {
				c.say(finding.NeedsPerson, "Queries a database for what may be credentials.")
				c.Files.Secret(finding.Passed, c.At, "a database")
			}
			c.say(finding.ReadOnly, "Only reads from a database.")
		default:
			if !c.warnStatements(statement) {
				c.say(finding.Changes, "Runs statements that could change a database.")
				c.findSigns(statement, signs)
				c.guardCode(statement)
			}
		}
	}
}

// onlySelects reports whether text is nothing but plain SELECT statements. Comments, escapes and
// unknown functions mean different things to different databases, so any of them rules that out.
func onlySelects(text string) bool {
	starts := true
	for _, token := range sqlToken().FindAllString(strings.ToLower(text), -1) {
		name, isCall := strings.CutSuffix(token, "(")
		name = strings.TrimSpace(name)
		switch {
		case starts && name != "select" && name != "with" && name != "explain", sqlWrites[name], isCall && name != "" && !sqlCalls[name]:
			return false
		case token == "--", token == "/*", len(token) == 1 && !strings.ContainsAny(token, "abcdefghijklmnopqrstuvwxyz0123456789;,.*()=<>!+-/%|:"):
			return false
		}
		starts = token == ";"
	}
	return text != "" && !hiddenCall().MatchString(text)
}

// hiddenCall is a function called by a quoted name or, as PostgreSQL allows, as a field of its argument.
var hiddenCall = lazy.Regexp(`["']\s*\(|\)\s*\.`)
