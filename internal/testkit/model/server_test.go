package model

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The same conversation in each API, and how each names a team tool.
var apis = map[string]struct{ body, teamTool string }{
	"/v1/messages": {
		`{
		"model": "m", "output_config": {"effort": "high"}, "tools": [{"name": "sh"}],
		"system": [{"type": "text", "text": "You are alice, a teammate in crew."}],
		"messages": [
			{"role": "user", "content": "old"},
			{"role": "assistant", "content": [{"type": "tool_use", "name": "sh", "input": {}}]},
			{"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "result"}]}]},
			{"role": "system", "content": "reminder"}]}`,
		`"name":"mcp__team__task_list"`,
	},
	"/v1/responses": {
		`{
		"model": "m", "reasoning": {"effort": "high"},
		"input": [
			{"type": "additional_tools", "role": "developer", "tools": [{"type": "function", "name": "sh"}]},
			{"role": "developer", "content": [{"text": "You are alice, a teammate in crew."}]},
			{"role": "user", "content": [{"text": "old"}]},
			{"type": "function_call", "name": "sh"},
			{"type": "function_call_output", "output": "result"},
			{"role": "developer", "content": [{"text": "reminder"}]}]}`,
		`"name":"task_list","namespace":"mcp__team"`,
	},
	"/v1/chat/completions": {
		`{
		"model": "m", "reasoning_effort": "high", "tools": [{"function": {"name": "sh"}}],
		"messages": [
			{"role": "system", "content": "You are alice, a teammate in crew."},
			{"role": "user", "content": "old"},
			{"role": "assistant", "content": null},
			{"role": "tool", "content": "result"},
			{"role": "user", "content": "reminder"}]}`,
		`"name":"team_task_list"`,
	},
}

// post returns the answer's body, or else the error's text.
func post(m *Server, path, body string) string {
	response, err := http.Post(m.URL+path, "application/json", strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return string(answer)
}

func TestEveryAPIReadsAlike(t *testing.T) {
	for path, api := range apis {
		t.Run(path, func(t *testing.T) {
			m := New(t)
			m.On("alice", "result", Team("task_list", nil))

			assert.Contains(t, post(m, path, api.body), api.teamTool)

			got := m.Await("alice", "result")
			assert.WithinDuration(t, time.Now(), got.At, awaitTimeout)
			assert.Equal(t, Request{
				Member: "alice", Model: "m", Effort: "high", Tools: []string{"sh"},
				System: "You are alice, a teammate in crew.", New: "result\nreminder", All: "old\nresult\nreminder",
				Body: []byte(api.body), At: got.At, retryKey: got.retryKey,
			}, got)
		})
	}
}

func TestTitleRequestTakesNoStep(t *testing.T) {
	m := New(t)
	m.On("", "go", Say("scripted"))

	answer := post(m, "/v1/chat/completions", `{"messages": [{"role": "user", "content": "go"}]}`)

	assert.Contains(t, answer, "Untitled")
	assert.Empty(t, m.Requests(""))
	assert.Equal(t, "scripted", hear(m, "", "go").text)
}

func TestGateHoldsTheNextStep(t *testing.T) {
	m, gate := New(t), NewGate()
	m.On("alice", "result", gate, Say("at last"))
	answer := make(chan string, 1)
	go func() { answer <- post(m, "/v1/messages", apis["/v1/messages"].body) }()

	m.Await("alice", "result")
	assert.Contains(t, post(m, "/v1/messages", apis["/v1/messages"].body), DefaultAnswer, "a later request overtakes")
	require.Empty(t, answer)
	gate.Open()

	assert.Contains(t, <-answer, "at last")
}
