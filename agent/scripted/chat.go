package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Object is a JSON object.
type Object = map[string]any

// WriteJSON sends one value.
func WriteJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

// WriteEvents sends server-sent events. An event that has a "type" gets that as its name.
func WriteEvents(w http.ResponseWriter, events ...Object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

// Arguments returns the call's arguments as JSON text.
func (c Call) Arguments() string {
	text, _ := json.Marshal(c.Args)
	return string(text)
}

var chatCompletions = Protocol{Pattern: "POST /v1/chat/completions", Read: readChat, Write: writeChat}

func readChat(body []byte) (messages []Message, withTools bool, err error) {
	var request struct {
		Messages []struct {
			Role    string
			Content any
			CallID  string `json:"tool_call_id"`
		}
		Tools []json.RawMessage
	}
	err = json.Unmarshal(body, &request)
	for _, m := range request.Messages {
		messages = append(messages, Message{FromUser: m.Role == "user", Text: fmt.Sprint(m.Content), CallID: m.CallID})
	}
	return messages, len(request.Tools) > 0, err
}

func writeChat(w http.ResponseWriter, _ *http.Request, reply Reply, stream bool) {
	message, choice := Object{"role": "assistant"}, Object{"index": 0, "finish_reason": "stop"}
	var calls []Object
	for i, call := range reply.Calls {
		calls = append(calls, Object{"index": i, "id": call.ID, "type": "function", "function": Object{"name": call.Tool, "arguments": call.Arguments()}})
	}
	if calls == nil {
		message["content"] = reply.Text
	} else {
		message["tool_calls"], choice["finish_reason"] = calls, "tool_calls"
	}
	body := Object{"id": "scripted", "model": "scripted", "created": 0, "choices": []Object{choice}}
	if !stream {
		choice["message"] = message
		WriteJSON(w, body)
		return
	}
	choice["delta"] = message
	WriteEvents(w, body)
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}
