package main

import (
	"os"
	"strings"
	"testing"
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
