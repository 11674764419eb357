package model

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// openCode is the chat completions API, as OpenCode uses it.
type openCode struct{}

func (openCode) parse(body []byte) (conversation, error) {
	var r struct {
		Model    string
		Effort   string `json:"reasoning_effort"`
		Messages []message
		Tools    []struct{ Function struct{ Name string } }
	}
	err := json.Unmarshal(body, &r)
	c := conversation{model: r.Model, effort: r.Effort, messages: r.Messages}
	for _, tool := range r.Tools {
		c.tools = append(c.tools, tool.Function.Name)
	}
	return c, err
}

func (d openCode) answer(ctx context.Context, w http.ResponseWriter, r Request, reply reply) {
	id := newID("chatcmpl-")
	reply.stream(ctx, w, func(piece string) {
		writeEvents(w, object{
			"id": id, "object": "chat.completion.chunk", "model": r.Model,
			"choices": []object{{"index": 0, "delta": object{"role": "assistant", "content": piece}}},
		})
	})
	delta, finish := object{}, "stop"
	if reply.call != nil {
		name, args := d.tool(*reply.call)
		function := object{"name": name, "arguments": args.String()}
		delta["tool_calls"] = []object{{"index": 0, "id": newID("call_"), "type": "function", "function": function}}
		finish = "tool_calls"
	}
	writeEvents(w, object{
		"id": id, "object": "chat.completion.chunk", "model": r.Model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		"usage": object{
			"prompt_tokens":         reply.inputTokens() + CacheReadTokens,
			"prompt_tokens_details": object{"cached_tokens": CacheReadTokens},
			"completion_tokens":     OutputTokens,
			"total_tokens":          reply.inputTokens() + CacheReadTokens + OutputTokens,
		},
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (openCode) tool(c call) (string, Args) {
	switch c.kind {
	case teamTool:
		return "team_" + c.name, c.args
	case shellTool:
		return "bash", Args{"command": c.command, "description": "Run a command"}
	default:
		return c.name, c.args
	}
}
