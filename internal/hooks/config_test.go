package hooks

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func add(t *testing.T, set *Set, text string) []string {
	var config Config
	require.NoError(t, json.Unmarshal([]byte(text), &config))
	return set.Add(config, TaskCreated, "")
}

func TestTheZeroSetRunsNothing(t *testing.T) {
	var set Set
	assert.False(t, set.Has(TaskCreated))
	assert.Zero(t, set.Run(t.Context(), Input{Event: TaskCreated}))
}

func TestASetTakesEachHandlerOnceAndCanBeStored(t *testing.T) {
	var set Set
	assert.Empty(t, add(t, &set, `{"PreToolUse": "any shape", "TaskCreated": [{"matcher": "x", "hooks": [
		{"type": "command", "command": "a", "statusMessage": "checking"},
		{"type": "command", "command": "b", "args": [], "async": true}]}]}`))
	assert.Empty(t, add(t, &set, `{"TaskCreated": [{"hooks": [
		{"type": "command", "command": "a", "timeout": 1.5},
		{"type": "command", "command": "a", "args": ["-v"], "timeout": 1e30}]}]}`))

	stored, err := json.Marshal(set)
	require.NoError(t, err)
	var loaded Set
	require.NoError(t, json.Unmarshal(stored, &loaded))
	assert.Equal(t, Set{TaskCreated: {
		{Command: "a", Timeout: 1500 * time.Millisecond},
		{Command: "b", Args: []string{}, Async: true, Timeout: 10 * time.Minute},
		{Command: "a", Args: []string{"-v"}, Timeout: longestTimeout},
	}}, loaded)
}

func TestHandlersThatCannotRunAreNamed(t *testing.T) {
	var set Set
	skipped := add(t, &set, `{"TaskCreated": [{"hooks": [
		{"type": "prompt", "prompt": "ok?"}, {"type": "command"}, {"type": "command", "command": "a", "if": "Bash(git *)"}]}]}`)

	assert.False(t, set.Has(TaskCreated))
	require.Len(t, skipped, 3)
	for i, want := range []string{`its type is "prompt"`, `no "command"`, `an "if"`} {
		assert.Contains(t, skipped[i], want)
	}
}

func TestAHandlerOutOfItsListOrWithoutATypeStillRuns(t *testing.T) {
	var set Set
	remarks := add(t, &set, `{"TaskCreated": [{"type": "command", "command": "flat"}, {"hooks": [{"command": "untyped"}]}]}`)

	assert.Equal(t, Set{TaskCreated: {{Command: "flat", Timeout: defaultTimeout}, {Command: "untyped", Timeout: defaultTimeout}}}, set)
	assert.Equal(t, []string{`a TaskCreated hook belongs in a "hooks" list`, `a TaskCreated hook is read as having "type": "command"`}, remarks)
}
