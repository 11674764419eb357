package model

import (
	"context"
	"encoding/json"
	"net/http"
)

// claude is Anthropic's Messages API, as Claude Code uses it.
type claude struct{}

func (claude) parse(body []byte) (conversation, error) {
	var r struct {
		Model        string
		System       text
		Messages     []message
		Tools        []struct{ Name string }
		OutputConfig struct{ Effort string } `json:"output_config"`
	}
	err := json.Unmarshal(body, &r)
	c := conversation{model: r.Model, effort: r.OutputConfig.Effort}
	c.messages = append([]message{{"system", r.System}}, r.Messages...)
	for _, tool := range r.Tools {
		c.tools = append(c.tools, tool.Name)
	}
	return c, err
}

func (d claude) answer(ctx context.Context, w http.ResponseWriter, r Request, reply reply) {
	usage := object{
		"input_tokens":                reply.inputTokens(),
		"output_tokens":               OutputTokens,
		"cache_read_input_tokens":     CacheReadTokens,
		"cache_creation_input_tokens": CacheWriteTokens,
	}
	writeEvents(w, object{"type": "message_start", "message": object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": r.Model, "content": []any{}, "usage": usage,
	}})
	index, stop := 0, "end_turn"
	if reply.text != "" {
		d.writeBlock(w, index, object{"type": "text", "text": ""}, func(write func(object)) {
			reply.stream(ctx, w, func(piece string) { write(object{"type": "text_delta", "text": piece}) })
		})
		index++
	}
	if reply.call != nil {
		name, args := d.tool(*reply.call)
		d.writeBlock(w, index, object{"type": "tool_use", "id": newID("toolu_"), "name": name, "input": object{}}, func(write func(object)) {
			write(object{"type": "input_json_delta", "partial_json": args.String()})
		})
		stop = "tool_use"
	}
	writeEvents(w,
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}

func (claude) writeBlock(w http.ResponseWriter, index int, start object, deltas func(write func(object))) {
	writeEvents(w, object{"type": "content_block_start", "index": index, "content_block": start})
	deltas(func(delta object) {
		writeEvents(w, object{"type": "content_block_delta", "index": index, "delta": delta})
	})
	writeEvents(w, object{"type": "content_block_stop", "index": index})
}

func (claude) tool(c call) (string, Args) {
	switch c.kind {
	case teamTool:
		return "mcp__team__" + c.name, c.args
	case shellTool:
		return "Bash", Args{"command": c.command}
	default:
		return c.name, c.args
	}
}
