package session

import (
	"testing"

	"assent/wire"
)

func TestAReportOfARunNamesNoMoreCredentialsThanARequest(t *testing.T) {
	report := wire.RunReport{ID: "one", Asker: wire.Asker{Source: "agent"}, Credentials: make([]string, wire.MaxCredentials+1)}
	if err := TidyReport(&report); wire.CodeOf(err) != wire.CodeTooMany {
		t.Errorf("got %v", err)
	}
}
