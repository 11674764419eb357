package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// ReadRecord implements agent.RecordReader.
func (Driver) ReadRecord(ctx context.Context, r *agent.Record, conversations []team.Conversation) error {
	for _, c := range conversations {
		path := c.Transcript
		if _, err := os.Stat(path); err != nil && path != "" {
			path = archivedPath(path)
		}
		if err := agent.ReadLines(ctx, path, func(line []byte) { addLine(r, line) }); err != nil {
			return err
		}
	}
	return nil
}

// A recordLine is one line of a transcript. It is either what the model got or
// gave, or an event of the kind that the screen shows.
type recordLine struct {
	Timestamp time.Time
	Payload   struct {
		historyItem

		// Of a call. Input is that of a tool that takes a bare text.
		CallID                            string `json:"call_id"`
		Namespace, Name, Arguments, Input string

		Item  recordItem // of item_completed
		Error failure    // of task_complete
	}
}

// A recordItem is an item as a transcript spells it.
type recordItem struct {
	Type, ID, Status string
	Content          []content // of a UserMessage

	Command      []string
	ExitCode     int `json:"exit_code"`
	Changes      map[string]struct{}
	Server, Tool string
	Arguments    json.RawMessage
	Query        string
}

func addLine(r *agent.Record, text []byte) {
	var line recordLine
	_ = json.Unmarshal(text, &line) // lines of other kinds have other shapes
	at, p := line.Timestamp, line.Payload
	switch p.Type {
	case "message":
		if p.Role == "assistant" { // a user's may be Codex's own, so prompts are taken from the items
			r.Answer(at, textOf(p.Content))
		}
	case "function_call":
		var shell struct{ Cmd string }
		_ = json.Unmarshal([]byte(p.Arguments), &shell) // other tools have other arguments
		call := r.Spec.Called(p.CallID, plain.Join("__", mcpOnly(p.Namespace), p.Name), json.RawMessage(p.Arguments))
		call.Detail = cmp.Or(shell.Cmd, call.Detail)
		r.Call(at, call)
	case "custom_tool_call":
		r.Call(at, agent.ToolCalled{ID: p.CallID, Tool: p.Name, Detail: p.Input})
	case "item_completed":
		addItem(r, at, p.Item)
	case "task_complete":
		if p.Error.Message != "" {
			r.Failure(at, p.Error.reason())
		}
	}
}

// addItem adds a prompt, or the outcome of a call. A call that the model made
// from a script of its own is known only by its item.
func addItem(r *agent.Record, at time.Time, it recordItem) {
	switch it.Type {
	case "UserMessage":
		r.Prompt(at, textOf(it.Content))
	case "CommandExecution":
		if n := len(it.Command); n > 0 { // a shell, its flag and the script
			r.Call(at, agent.ToolCalled{ID: it.ID, Tool: "exec_command", Detail: it.Command[n-1]})
		}
	case "FileChange":
		paths := slices.Sorted(maps.Keys(it.Changes))
		for i, path := range paths {
			paths[i] = r.Spec.Relative(path)
		}
		r.Call(at, agent.ToolCalled{ID: it.ID, Tool: "apply_patch", Detail: strings.Join(paths, ", ")})
	case "McpToolCall":
		r.Call(at, r.Spec.Called(it.ID, "mcp__"+it.Server+"__"+it.Tool, it.Arguments))
	case "WebSearch":
		r.Call(at, agent.ToolCalled{ID: it.ID, Tool: "web_search", Detail: it.Query})
	}
	switch {
	case it.ExitCode != 0:
		r.CallFailed(it.ID, fmt.Sprintf("exit code %d", it.ExitCode))
	case it.Status == "failed" || it.Status == "declined":
		r.CallFailed(it.ID, it.Status)
	}
}

// mcpOnly returns a namespace if it is an MCP server's. Codex's own tools go by their bare names.
func mcpOnly(namespace string) string {
	if !strings.HasPrefix(namespace, "mcp__") {
		return ""
	}
	return namespace
}

func textOf(parts []content) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return plain.Lines(texts...)
}
