package review

import (
	"context"
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/grammar"
)

// PatternWords splits the pattern of a rule into words, as a shell splits a command. A * that is not
// quoted stays a wildcard. A quoted one, and every backslash, gets a backslash before it.
func PatternWords(pattern string) ([]string, error) {
	file, err := grammar.Parse(context.Background(), pattern, syntax.LangBash)
	if err != nil {
		return nil, errors.New("it is not valid shell, so check its quotes and brackets")
	}
	if len(file.Stmts) == 0 || len(file.Last)+len(file.Stmts[0].Comments) > 0 {
		return nil, errors.New("a # starts a comment, so put it in quotes")
	}
	stmt := file.Stmts[0]
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	switch {
	case !simple || len(file.Stmts) > 1 || stmt.Background || stmt.Negated:
		return nil, errors.New("a pattern is one program with its arguments, so make a rule for each command of a chain or a pipe")
	case len(stmt.Redirs) > 0:
		return nil, errors.New("a pattern has no redirection, so make a rule for the path instead")
	case len(call.Assigns) > 0:
		return nil, errors.New("a pattern starts with its program, so leave out the variables before it")
	}
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		words[i], err = patternWord(arg.Parts, false)
		if err != nil {
			return nil, err
		}
	}
	return words, nil
}

var plainInPattern = strings.NewReplacer(`\`, `\\`, `*`, `\*`)

func patternWord(parts []syntax.WordPart, quoted bool) (string, error) {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(patternLiteral(part.Value, quoted))
		case *syntax.SglQuoted:
			text.WriteString(plainInPattern.Replace(part.Value))
		case *syntax.DblQuoted:
			inner, err := patternWord(part.Parts, true)
			if err != nil {
				return "", err
			}
			text.WriteString(inner)
		default:
			return "", errors.New("a pattern has no variable or substitution, so write * in its place")
		}
	}
	return text.String(), nil
}

// patternLiteral takes the shell's backslashes out of text. In double quotes they escape only some characters.
func patternLiteral(text string, quoted bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		escaped := text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\\\"", text[i+1]) >= 0)
		if escaped {
			i++
		}
		if text[i] == '\\' || text[i] == '*' && (quoted || escaped) {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
