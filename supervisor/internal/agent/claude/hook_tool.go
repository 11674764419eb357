package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strings"

	"ciurma/supervisor/internal/agent"
)

// A hook of the type mcp_tool calls a tool of our MCP server, and so starts no
// process. It does not get the hook's input whole. Its settings name each field,
// and Claude Code fills that in as text: a string as it is, any other value as
// JSON, and one that is absent as nothing.

// hookFields yields the name of each field of a hookCall, and whether it is a string.
func hookFields() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, field := range reflect.VisibleFields(reflect.TypeFor[hookCall]()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" && !yield(name, field.Type.Kind() == reflect.String) {
				return
			}
		}
	}
}

// hookToolArguments asks for every field of a hookCall.
func hookToolArguments() map[string]string {
	arguments := map[string]string{}
	for name := range hookFields() {
		arguments[name] = "${" + name + "}"
	}
	return arguments
}

// hookInput makes the filled-in arguments into what a hook's process would have read.
func hookInput(arguments map[string]string) object {
	input := object{}
	for name, isString := range hookFields() {
		switch text := arguments[name]; {
		case text == "":
		case !isString && json.Valid([]byte(text)):
			input[name] = json.RawMessage(text)
		default:
			input[name], _ = json.Marshal(text) // any string encodes
		}
	}
	return input
}

// runHookTool is runHook inside the MCP server. Its input is the call's
// parameters. When it fails, Claude Code refuses a tool that the hook guards.
func runHookTool(ctx context.Context, call agent.HelperCall) error {
	var params struct {
		Arguments map[string]string `json:"arguments"`
		Meta      struct {
			ToolUse string `json:"claudecode/toolUseId"`
		} `json:"_meta"`
	}
	if err := json.NewDecoder(call.Stdin).Decode(&params); err != nil {
		return fmt.Errorf("read the hook's input: %w", err)
	}
	if params.Meta.ToolUse != "" {
		return errors.New("only a hook may call this tool, and not a model")
	}
	defer context.AfterFunc(ctx, call.Runner.Close)()
	reply, err := askRunner(call.Runner, hookInput(params.Arguments))
	if err != nil {
		return fmt.Errorf("ask the member's runner: %w", err)
	}
	return json.NewEncoder(call.Stdout).Encode(cmp.Or(reply.Stdout, &hookOutput{}))
}
