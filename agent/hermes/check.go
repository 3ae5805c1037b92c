package hermes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assent/agent"
	"assent/internal/home"
)

// tested are the versions of Hermes that the tests run.
var tested = []string{"0.19.0", "0.22.2"}

// Check implements agent.Agent.
func (a *Agent) Check(ctx context.Context, host agent.Host) (found agent.Findings) {
	h, err := Find(a.Dir)
	if err := cmp.Or(err, a.Detect().Obstacle); err != nil {
		found.Fault("plugin", err.Error(), "Then run `assent connect hermes`.")
		return found
	}
	var current []string
	for _, link := range h.Links() {
		if link.Current && !link.Disabled && link.State == a.State {
			current = append(current, link.Profile)
		} else {
			h.explain(&found, link, a.State)
		}
	}
	if current == nil {
		return found
	}
	found.OK("plugin", "up to date in "+strings.Join(current, ", "))
	// Only a running host knows which processes have the plugin.
	if host.Status != nil {
		for _, p := range h.running(ctx, host.Status) {
			if h.lacksPlugin(p, host.Status) {
				found.Warn("plugin", p.String()+" runs without the plugin, so its prompts stay on the computer", p.remedy())
			}
		}
	}
	return found
}

// explain says why a profile does not ask through the host of a state folder.
func (h Home) explain(found *agent.Findings, link Link, state home.Dir) {
	const connect = "Run `assent connect hermes`."
	in := " in the profile " + link.Profile
	switch {
	case link.Fault != "":
		found.Fault("plugin", link.Fault, "Mend that, and run `assent connect hermes`.")
	case link.Pinned:
		found.Fault("plugin", "an administrator has not enabled the plugin"+in, "Ask for assent to be listed under plugins.enabled, and not under plugins.disabled, in "+managedPath("config.yaml")+".")
	case link.Disabled:
		found.Warn("plugin", "the plugin is turned off"+in, "Run `hermes -p "+link.Profile+" plugins enable assent`.")
	case link.State == "":
		found.Fault("plugin", "it is missing"+in, connect)
	case link.State != state:
		found.Fault("plugin", "it calls the Assent of "+string(link.State)+in, connect)
	default:
		found.Fault("plugin", "it is out of date or not enabled"+in, connect)
	}
}

// Examine implements agent.Runnable.
func (a *Agent) Examine(ctx context.Context, host agent.Host) (found agent.Findings) {
	h, err := Find(a.Dir)
	if err != nil {
		return nil
	}
	switch release, err := a.release(ctx, host.Status); {
	case err != nil:
		found.Warn("hermes", "its version is unknown: "+err.Error(), "Name the program with --hermes.")
	case slices.Contains(tested, release):
		found.OK("hermes", "version "+release+", which Assent is tested with")
	default:
		found.Warn("hermes", "version "+release+", and Assent is tested with "+strings.Join(tested, " and "), "Try yours with `assent doctor --prove`.")
	}
	var unconfined []string
	for _, name := range h.Names() {
		s, err := h.readSettings(name)
		if err != nil || s.backend() == "local" {
			unconfined = append(unconfined, name)
		}
		if err == nil && configReference.MatchString(s.word(modePath...)) {
			detail := fmt.Sprintf("the profile %s takes its mode from %s, which is not in its .env, so Assent cannot tell the mode", name, text(s.deciding(modePath), modePath...))
			found.Warn("approvals", detail, "Set the variable there, or run `assent mode smart --profile "+name+"`.")
		}
	}
	if unconfined == nil {
		found.OK("sandbox", "no profile runs commands on this computer itself")
	} else {
		found.Warn("sandbox", "commands run under your own account in "+strings.Join(unconfined, ", ")+", so an agent set on harm could replace Assent",
			"Set terminal.backend to docker or ssh in Hermes's config.yaml.")
	}
	return found
}
