package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/internal/testkit"
)

func TestALineWithNoDirectoryIsJudgedInTheCurrentOne(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", []byte("API_KEY=quince77quince77\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	cmd := reviewCommand()
	cmd.SetArgs([]string{})
	cmd.SetIn(strings.NewReader(`{"command": "grep -r KEY ."}`))
	cmd.SetOut(&out)
	if err := cmd.Execute(); err != nil || !strings.Contains(out.String(), `"escalate"`) || !strings.Contains(out.String(), "credentials in .env") {
		t.Errorf("%s %v", out.String(), err)
	}
}

func TestReviewTakesItsFlagsAfterAQuotedCommandAndRefusesAnUnquotedOne(t *testing.T) {
	t.Setenv("ASSENT_HOME", testkit.TempDir(t))
	t.Setenv("ASSENT_CWD", t.TempDir()) // A typed flag must win over its variable.
	dir := filepath.Dir(testkit.TempFile(t, ".env", "API_KEY=quince77quince77\n"))
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"grep -r KEY .", "--cwd", dir, "--bot", "hermes/ops"}, "credentials in .env"},
		{[]string{"--cwd", dir, "ls", "--JSON"}, `"verdict":"approve"`},
		{[]string{"git push", "--help"}, "Examples:"},
		{[]string{"git push", "--bto", "ops"}, "unknown flag: --bto"},
		{[]string{"git push", "--bot"}, "needs an argument"},
		{[]string{"git push", "--json", "origin"}, "one argument"},
		{[]string{"git", "push", "--json"}, "one argument"},
		{[]string{"ls", "-la"}, "one argument"},
		{[]string{"df", "-h"}, "one argument"},
		{[]string{"yarn", "--cwd", "web", "build"}, "one argument"},
	} {
		var out strings.Builder
		root := rootCommand()
		root.SetArgs(append([]string{"review"}, c.args...))
		root.SetOut(&out)
		if err := root.Execute(); err != nil {
			out.WriteString(err.Error())
		}
		testkit.Contains(t, out.String(), c.want)
	}
}
