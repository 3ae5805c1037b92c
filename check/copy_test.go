package check_test

import (
	"testing"

	"assent/check"
	"assent/wire"
)

func TestARuleThatWasTypedIntoTheCopyLeavesTheOthersInForce(t *testing.T) {
	c := newComputer(t)
	c.write(c.state.Path(check.CopyFile), `{"copy":{"rules":{"list":[
		{"action":"deny","target":"command","pattern":"ls *"},
		{"action":"deny","target":"command","pattern":"git push *","parts":["git","push","*"]}]}}}`)
	if checked := c.alone("git push", false); checked.Action != wire.CheckDeny || checked.Fault == "" {
		t.Errorf("got %+v", checked)
	}
}
