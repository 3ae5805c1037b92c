package hermestest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"assent/agent/hermes/trial"
	"assent/internal/testkit"
)

const (
	telegramUser = 1001
	// longPoll is how long getUpdates waits for a message.
	longPoll = time.Second
)

// Telegram is a private chat with Hermes's gateway, through a stand-in for the Bot API.
type Telegram struct {
	*trial.Output
	model       *trial.Model
	said, heard journal[string]
	turn        int
}

// Telegram starts the messaging gateway, until the test ends. Only Latest can use a stand-in.
func (h *Hermes) Telegram(t testing.TB) *Telegram {
	t.Helper()
	chat := &Telegram{model: h.Model}
	api := httptest.NewServer(http.HandlerFunc(chat.serve))
	t.Cleanup(api.Close)
	h.Configure(t, fmt.Sprintf("platforms: {telegram: {enabled: true, extra: {base_url: %q}}}", api.URL+"/bot"))
	// The kanban dispatcher reaps every child of the gateway, sometimes a child that a tool waits for. That child then seems to
	// have exited with 0. If it was Hermes's test of whether sudo needs a password, Hermes asks for none.
	h.Configure(t, "kanban: {dispatch_in_gateway: false}")
	user := strconv.Itoa(telegramUser)
	chat.Output = h.start(t, []string{
		"TELEGRAM_BOT_TOKEN=123456:" + strings.Repeat("x", 35), "TELEGRAM_ALLOWED_USERS=" + user, "TELEGRAM_HOME_CHANNEL=" + user,
		"HERMES_TELEGRAM_DISABLE_FALLBACK_IPS=1", "TELEGRAM_PROXY=" + api.URL,
	}, "gateway", "run")
	return chat
}

func (c *Telegram) serve(w http.ResponseWriter, r *http.Request) {
	var result any = true
	switch path.Base(r.URL.Path) {
	case "getMe":
		result = map[string]any{"id": 123456, "is_bot": true, "first_name": "Hermes", "username": "test_bot"}
	case "getUpdates":
		next, _ := strconv.Atoi(r.FormValue("offset"))
		ctx, cancel := context.WithTimeout(r.Context(), longPoll)
		defer cancel()
		next = max(next, 1)
		result = []any{}
		if text, err := c.said.await(ctx, next-1, func(string) bool { return true }); err == nil {
			result = []any{map[string]any{"update_id": next, "message": telegramMessage(next, text)}}
		}
	case "sendMessage", "editMessageText":
		// Markdown escapes are no part of what a person reads.
		c.heard.add(strings.ReplaceAll(r.FormValue("text"), `\`, ""))
		result = telegramMessage(1000+c.heard.mark(), r.FormValue("text"))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "result": result})
}

func telegramMessage(id int, text string) map[string]any {
	return map[string]any{
		"message_id": id, "date": time.Now().Unix(), "text": text,
		"chat": map[string]any{"id": telegramUser, "type": "private"},
		"from": map[string]any{"id": telegramUser, "is_bot": false, "first_name": "Owner"},
	}
}

// Say sends a message to the bot.
func (c *Telegram) Say(text string) { c.said.add(text) }

func (c *Telegram) await(ctx context.Context, mark int, text string) error {
	_, err := c.heard.await(ctx, mark, func(message string) bool { return strings.Contains(message, text) })
	return err
}

// Shows waits until the bot has sent text in the last turn.
func (c *Telegram) Shows(t testing.TB, text string) {
	t.Helper()
	testkit.Check(t, c.await(patient(t), c.turn, text))
}

// Call sends a message that makes the model make calls.
func (c *Telegram) Call(t testing.TB, calls ...trial.Call) *Turn {
	t.Helper()
	step, mark := c.model.Plan(calls...), c.heard.mark()
	c.turn = mark
	c.Say(step.Prompt)
	return &Turn{Step: step, output: c.Output, finish: func(ctx context.Context) error { return c.await(ctx, mark, step.Reply) }}
}
