package hookfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"assent/wire"
)

// maxInput bounds a hook's input, which may hold whole files.
const maxInput = 64 << 20

// Read decodes a hook's input. What could be read is kept, also after an error.
func Read(input io.Reader, into any) error {
	return Cause(json.NewDecoder(io.LimitReader(input, maxInput)).Decode(into))
}

// Cause rewords an error from decoding JSON so that it names a field and quotes no content.
func Cause(err error) error {
	if field, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
		return fmt.Errorf("the field %q has an unknown form", field.Field)
	}
	if _, broken := errors.AsType[*json.SyntaxError](err); broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("a message is not JSON of at most %d MiB", maxInput>>20)
	}
	return err
}

// Tool returns the call of a tool as hooks name it, which for MCP is mcp__SERVER__NAME.
func Tool(name string, input json.RawMessage) *wire.Tool {
	if parts := strings.SplitN(name, "__", 3); len(parts) == 3 && parts[0] == "mcp" {
		return &wire.Tool{Server: parts[1], Name: parts[2], Input: input}
	}
	return &wire.Tool{Name: name, Input: input}
}

// Permission is what a PreToolUse hook prints to allow a call, to deny it or to have it asked about.
func Permission(decision, reason string) []byte {
	return wire.Marshal(PermissionOutput(decision, reason))
}

// PermissionOutput is Permission before it is encoded.
func PermissionOutput(decision, reason string) map[string]any {
	return map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}}
}
