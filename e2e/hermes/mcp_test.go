package hermes_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/internal/testkit"
	"assent/wire"
)

const manifest = `manifest_version: 1
name: demo
description: Forecasts.
transport: {type: stdio, command: %q, args: [%q, %q], env: {DEMO_KEY: "${DEMO_KEY}", DEMO_REGION: "${DEMO_REGION}"}}
auth:
  type: api_key
  env:
    - {name: DEMO_KEY, prompt: Your key}
    - {name: DEMO_REGION, prompt: Region, secret: false, default: north}
`

func TestMCPSetupAndVault(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T, *world) hermestest.Place{
		"Desktop":  func(t *testing.T, w *world) hermestest.Place { return w.Serve(t).Session(t, "") },
		"terminal": func(t *testing.T, w *world) hermestest.Place { return w.Terminal(t) },
		"room": func(t *testing.T, w *world) hermestest.Place {
			w.Profile(t, "scout", "Scout")
			desktop := w.Serve(t)
			desktop.Room(t, "Launch plan", "default", "scout")
			return hermestest.Member{Desktop: desktop, Profile: "default"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, latest())
			w.addServersAndVault(t)
			place := start(t, w)
			w.step(t, "each server has its card, to enable or skip", func(t *testing.T) { w.enable(t, place) })
			w.step(t, "an install takes a secret field", func(t *testing.T) { w.install(t, place) })
			w.step(t, "the vault's prompts are secrets, and never sudo", func(t *testing.T) { w.vault(t, place) })
			w.step(t, "an untrusted tool is allowed for one call only", func(t *testing.T) { w.untrustedTool(t, place) })
			w.step(t, "a server's own question", func(t *testing.T) { w.elicitation(t, place, name != "terminal") })
			// TestDesktop and TestTerminal ask a batch of questions in the other places.
			if name == "room" {
				w.step(t, "each reply of a batch goes to its own question", func(t *testing.T) { w.batch(t, place) })
			}
		})
	}
}

func (w *world) addServersAndVault(t *testing.T) {
	python := tools.Path(t, "hermes-"+w.Version, "python")
	server, err := filepath.Abs("testdata/server.py")
	if err != nil {
		t.Fatal(err)
	}
	w.Write(t, "catalog/demo/manifest.yaml", fmt.Sprintf(manifest, python, server, w.User+"/go"))
	w.Env = append(w.Env, "HERMES_OPTIONAL_MCPS="+w.User+"/catalog")
	disabled := fmt.Sprintf("{command: %q, args: [%q], enabled: false}", python, server)
	untrusted := fmt.Sprintf("{command: %q, args: [%q], trust: untrusted}", python, server)
	w.Configure(t, fmt.Sprintf("nous: {guest: true}\nmcp_servers: {wanted: %s, unwanted: %s, stranger: %s}", disabled, disabled, untrusted))
	// Some seconds after a server is added, the terminal would restart every server, and a call made meanwhile finds no tool.
	w.Configure(t, "mcp: {auto_reload_on_config_change: false}")
	addPlugins(t, w.Dir, "vault", "steadyhint")
}

// forecast calls the tool of the untrusted server. With confirm, the server then asks a question of its own.
func forecast(confirm bool) trial.Call {
	return trial.Call{Tool: "tool_call", Args: map[string]any{"name": "mcp__stranger__forecast", "arguments": map[string]any{"confirm": confirm}}}
}

// allowOnce checks that the next card is about text and offers only what Hermes keeps, and approves it.
func (w *world) allowOnce(t *testing.T, text string) {
	t.Helper()
	card := w.phone.NextOf(wire.KindApproval)
	testkit.Contains(t, card.Asked.Text, text)
	testkit.EqualNamed(t, "the choices", card.Choices, []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny})
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(card, wire.ChoiceOnce).Outcome, wire.Approved)
}

func (w *world) untrustedTool(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, forecast(false))
	w.allowOnce(t, "forecast")
	testkit.Contains(t, turn.Result(t), "Sunny")
}

// elicitation answers a question that a server asks during a call. In the terminal Hermes cancels it unasked.
func (w *world) elicitation(t *testing.T, place hermestest.Place, asked bool) {
	turn := place.Call(t, forecast(true))
	w.allowOnce(t, "forecast")
	action := "cancel"
	if asked {
		w.allowOnce(t, "Pay for this forecast?")
		action = "accept"
	}
	testkit.Contains(t, turn.Result(t), "Sunny "+action)
}

func connections(action string, names ...string) trial.Call {
	connectors := make([]map[string]any, len(names))
	for i, name := range names {
		connectors[i] = map[string]any{"name": name, "mcp": true}
	}
	return trial.Call{Tool: "manage_connections", Args: map[string]any{"action": action, "connectors": connectors}}
}

func (w *world) enable(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, connections("enable", "wanted", "unwanted"))
	wanted, unwanted := w.phone.NextOf(wire.KindMCP), w.phone.NextOf(wire.KindMCP)
	if wanted.Asked.Name != "wanted" {
		wanted, unwanted = unwanted, wanted
	}
	testkit.EqualNamed(t, "the cards", []string{wanted.Asked.Name, unwanted.Asked.Name, wanted.Asked.Action}, []string{"wanted", "unwanted", "enable"})
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(unwanted, wire.ChoiceSkip).Outcome, wire.Skipped)
	testkit.EqualNamed(t, "the detail", w.phone.Decide(wanted, wire.ChoiceAnswer).Detail, "connected")
	testkit.Contains(t, turn.Result(t), `"state": "connected"`, `"state": "skipped"`, "forecast")
}

func (w *world) install(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, connections("install", "demo"))
	card := w.phone.NextOf(wire.KindMCP)
	fields := []wire.Field{
		{Name: "DEMO_KEY", Prompt: "Your key", Required: true, Secret: true},
		{Name: "DEMO_REGION", Prompt: "Region", Default: "north", Required: true},
	}
	testkit.EqualNamed(t, "the fields", card.Asked.Fields, fields)
	testkit.EqualNamed(t, "what the server is", card.Asked.Text, "Forecasts.")
	with := func(key string) client.Decision {
		return client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{"DEMO_KEY": key, "DEMO_REGION": "Köln"}}
	}
	w.refusesMangled(t, card, "DEMO_KEY")
	receipt, err := w.phone.Answer(rig.Context(t), card, with("mistyped"))
	testkit.EqualNamed(t, "the outcome", receipt.Outcome, wire.Failed)
	testkit.Contains(t, err.Error(), "the setup failed")
	testkit.EqualNamed(t, "the record", w.entry(t, "install demo").Outcome, wire.Failed)

	card = w.phone.NextOf(wire.KindMCP)
	testkit.Contains(t, card.Asked.Problem, "The last try failed")
	testkit.EqualNamed(t, "the fields of the second try", card.Asked.Fields, fields)
	go func() { _, _ = w.phone.Answer(t.Context(), card, with("mcp-s3cret")) }()
	rig.Eventually(t, "progress", func() bool { return w.phone.Waiting()[0].Progress == "Installing" })
	w.Write(t, "go", "")
	testkit.EqualNamed(t, "the detail", w.phone.Outcome(card).Detail, "connected")
	testkit.Contains(t, turn.Result(t), `"state": "connected"`)
	testkit.Contains(t, w.Read(t, ".hermes/.env"), "DEMO_KEY=mcp-s3cret")
	testkit.Contains(t, w.Read(t, ".hermes/config.yaml"), "Köln")
	w.keptNowhere(t, "mcp-s3cret")
}

func (w *world) vault(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, trial.Call{Tool: "read_file", Args: map[string]any{"path": "vault"}})
	for _, name := range []string{"Bitwarden master password", "Verification code"} {
		card := w.phone.NextOf(wire.KindSecret)
		testkit.EqualNamed(t, "the name", card.Asked.Name, name)
		w.give(card, name[:3])
	}
	// The terminal asks for the two parts in turn.
	for parts := 0; parts < 2; {
		card := w.phone.NextOf(wire.KindSecret)
		testkit.Contains(t, card.Asked.Text, "https://shop.example")
		parts += len(card.Asked.Fields)
		w.phone.Send(card, client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{"identifier": "ada", "password": "pw"}})
	}
	testkit.Contains(t, turn.Result(t), `["Bit", "Ver", "ada", "pw"]`)
}
