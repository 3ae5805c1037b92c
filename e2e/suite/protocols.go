package suite

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"assent/agent/scripted"
)

type object = scripted.Object

// protocols are the model APIs that agents speak, besides OpenAI's chat completions.
var protocols = []scripted.Protocol{
	{Pattern: "POST /v1/messages", Read: readAnthropic, Write: writeAnthropic},
	{Pattern: "POST /v1/responses", Read: readResponses, Write: writeResponses},
	{Pattern: "POST /v1beta/models/{method}", Read: readGemini, Write: writeGemini},
}

func readAnthropic(body []byte) (messages []scripted.Message, withTools bool, err error) {
	var request struct {
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
		Tools []json.RawMessage
	}
	err = json.Unmarshal(body, &request)
	for _, m := range request.Messages {
		var blocks []struct {
			Text    string
			Content any
			CallID  string `json:"tool_use_id"`
		}
		// Content is either text or blocks.
		if json.Unmarshal(m.Content, &blocks) != nil {
			messages = append(messages, scripted.Message{FromUser: m.Role != "assistant", Text: string(m.Content)})
		}
		for _, block := range blocks {
			if block.CallID != "" {
				block.Text = fmt.Sprint(block.Content)
			}
			messages = append(messages, scripted.Message{FromUser: m.Role != "assistant" && block.CallID == "", Text: block.Text, CallID: block.CallID})
		}
	}
	return messages, len(request.Tools) > 0, err
}

func writeAnthropic(w http.ResponseWriter, _ *http.Request, reply scripted.Reply, stream bool) {
	usage, reason := object{"input_tokens": 1, "output_tokens": 1}, "end_turn"
	message := object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}
	events, blocks := []object{{"type": "message_start", "message": message}}, []object{}
	add := func(whole, empty, delta object) {
		index := len(blocks)
		blocks = append(blocks, whole)
		events = append(events, object{"type": "content_block_start", "index": index, "content_block": empty},
			object{"type": "content_block_delta", "index": index, "delta": delta}, object{"type": "content_block_stop", "index": index})
	}
	if reply.Text != "" {
		add(object{"type": "text", "text": reply.Text}, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	for _, call := range reply.Calls {
		use := func(input object) object {
			return object{"type": "tool_use", "id": call.ID, "name": call.Tool, "input": input}
		}
		add(use(call.Args), use(object{}), object{"type": "input_json_delta", "partial_json": call.Arguments()})
		reason = "tool_use"
	}
	if !stream {
		message["content"], message["stop_reason"] = blocks, reason
		scripted.WriteJSON(w, message)
		return
	}
	scripted.WriteEvents(w, append(events, object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage}, object{"type": "message_stop"})...)
}

func readResponses(body []byte) (messages []scripted.Message, withTools bool, err error) {
	var request struct {
		Input []struct {
			Role            string
			Content, Output any
			CallID          string `json:"call_id"`
		}
		Tools []json.RawMessage
	}
	err = json.Unmarshal(body, &request)
	for _, item := range request.Input {
		if item.Output != nil {
			messages = append(messages, scripted.Message{Text: fmt.Sprint(item.Output), CallID: item.CallID})
		} else {
			messages = append(messages, scripted.Message{FromUser: item.Role == "user" || item.Role == "developer", Text: fmt.Sprint(item.Content)})
		}
	}
	return messages, len(request.Tools) > 0, err
}

func writeResponses(w http.ResponseWriter, _ *http.Request, reply scripted.Reply, _ bool) {
	response := object{"id": "resp_" + rand.Text(), "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
	events := []object{{"type": "response.created", "response": response}}
	add := func(item object) { events = append(events, object{"type": "response.output_item.done", "item": item}) }
	if reply.Text != "" {
		add(object{"type": "message", "role": "assistant", "id": "msg_" + rand.Text(), "content": []object{{"type": "output_text", "text": reply.Text}}})
	}
	for _, call := range reply.Calls {
		add(object{"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": call.Arguments()})
	}
	scripted.WriteEvents(w, append(events, object{"type": "response.completed", "response": response})...)
}

func readGemini(body []byte) (messages []scripted.Message, withTools bool, err error) {
	var request struct {
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					ID       string
					Response any
				}
			}
		}
		Tools []json.RawMessage
	}
	err = json.Unmarshal(body, &request)
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			if result := part.FunctionResponse; result != nil {
				messages = append(messages, scripted.Message{Text: fmt.Sprint(result.Response), CallID: result.ID})
			} else {
				messages = append(messages, scripted.Message{FromUser: content.Role == "user", Text: part.Text})
			}
		}
	}
	return messages, len(request.Tools) > 0, err
}

func writeGemini(w http.ResponseWriter, r *http.Request, reply scripted.Reply, _ bool) {
	var parts []object
	if reply.Text != "" {
		parts = append(parts, object{"text": reply.Text})
	}
	for _, call := range reply.Calls {
		parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Tool, "args": call.Args}})
	}
	whole := object{
		"candidates":    []object{{"index": 0, "content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}, "totalTokens": 1,
	}
	if strings.HasSuffix(r.PathValue("method"), ":streamGenerateContent") {
		scripted.WriteEvents(w, whole)
	} else {
		scripted.WriteJSON(w, whole)
	}
}
