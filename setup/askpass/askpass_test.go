package askpass

import (
	"strings"
	"testing"

	"assent/wire"
)

func TestTheNameThatIsRecordedHoldsNoTokenFromThePrompt(t *testing.T) {
	const token = "quince77quince77"
	ask := request("Password for 'https://ci:"+token+"@git.example.org':", "", "git")
	if ask.Kind != wire.KindSecret || strings.Contains(ask.Name, token) || !strings.Contains(ask.Name, "git.example.org") {
		t.Errorf("the request is a %s named %q", ask.Kind, ask.Name)
	}
}
