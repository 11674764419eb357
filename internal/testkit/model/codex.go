package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
)

// codex is OpenAI's Responses API, as Codex uses it.
type codex struct{}

type codexItem struct {
	Type, Role      string
	Content, Output text
	Tools           []codexTool
}

// A codexTool is a tool, or a namespace of them.
type codexTool struct {
	Type, Name string
	Tools      []codexTool
}

func (codex) parse(body []byte) (conversation, error) {
	var r struct {
		Model        string
		Instructions text
		Input        []codexItem
		Tools        []codexTool
		Reasoning    struct{ Effort string }
	}
	err := json.Unmarshal(body, &r)
	c := conversation{model: r.Model, effort: r.Reasoning.Effort, tools: codexToolNames("", r.Tools)}
	c.messages = []message{{"system", r.Instructions}}
	for _, item := range r.Input {
		if item.Type == "function_call" || item.Type == "custom_tool_call" {
			item.Role = "assistant"
		}
		c.messages = append(c.messages, message{item.Role, item.Content + item.Output})
		c.tools = append(c.tools, codexToolNames("", item.Tools)...)
	}
	return c, err
}

func codexToolNames(prefix string, tools []codexTool) []string {
	var names []string
	for _, tool := range tools {
		if tool.Type == "namespace" {
			names = append(names, codexToolNames(tool.Name+"__", tool.Tools)...)
		} else {
			names = append(names, prefix+cmp.Or(tool.Name, tool.Type))
		}
	}
	return names
}

func (d codex) answer(ctx context.Context, w http.ResponseWriter, _ Request, reply reply) {
	id := newID("resp_")
	writeEvents(w, object{"type": "response.created", "response": object{"id": id}})
	if reply.text != "" {
		item := object{"type": "message", "id": newID("msg_"), "role": "assistant", "content": []object{}}
		if reply.ramble != nil {
			writeEvents(w, object{"type": "response.output_item.added", "item": item})
			reply.stream(ctx, w, func(piece string) { writeEvents(w, object{"type": "response.output_text.delta", "delta": piece}) })
		}
		item["content"] = []object{{"type": "output_text", "text": reply.text}}
		d.writeItem(w, item)
	}
	if reply.call != nil {
		d.writeItem(w, d.tool(*reply.call))
	}
	writeEvents(w, object{"type": "response.completed", "response": object{"id": id, "usage": object{
		"input_tokens":          reply.inputTokens() + CacheReadTokens,
		"input_tokens_details":  object{"cached_tokens": CacheReadTokens},
		"output_tokens":         OutputTokens,
		"output_tokens_details": object{"reasoning_tokens": 0},
		"total_tokens":          reply.inputTokens() + CacheReadTokens + OutputTokens,
	}}})
}

func (codex) writeItem(w http.ResponseWriter, item object) {
	writeEvents(w, object{"type": "response.output_item.done", "item": item})
}

func (codex) tool(c call) object {
	item := object{"type": "function_call", "call_id": newID("call_"), "name": c.name, "arguments": c.args.String()}
	switch c.kind {
	case teamTool:
		item["namespace"] = "mcp__team"
	case shellTool:
		item["name"], item["arguments"] = "exec_command", Args{"cmd": c.command}.String()
	}
	return item
}
