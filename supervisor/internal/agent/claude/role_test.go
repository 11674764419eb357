package claude

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/roles"
	"ciurma/supervisor/internal/agent"
)

func TestARolesBodyIsAddedAndItsWindowAppliedOnlyInASharedTerminal(t *testing.T) {
	spec := agent.Spec{Briefing: "the briefing", Role: roles.Role{Prompt: "the role", AutoCompactWindow: 150_000}}
	argv := startRig(t, spec).Command().Argv
	assert.Equal(t, "the role", contents(t, after(t, argv, "--system-prompt-file")))
	assert.NotContains(t, contents(t, after(t, argv, "--settings")), "autoCompactWindow")

	spec.SharedTerminal = true
	argv = startRig(t, spec).Command().Argv
	assert.NotContains(t, argv, "--system-prompt-file")
	assert.Equal(t, "the role\n\nthe briefing", contents(t, after(t, argv, "--append-system-prompt-file")))
	assert.Contains(t, contents(t, after(t, argv, "--settings")), `"autoCompactWindow":150000`)
}

func TestARoleWithAListMayUseItsOwnServer(t *testing.T) {
	r := startRig(t, agent.Spec{Role: roles.Role{Tools: []string{"Read"}, MCPServers: map[string]json.RawMessage{"db": []byte("{}")}}})
	assert.Nil(t, r.hook(hookCall{Event: "PreToolUse", Tool: "mcp__db__query"}).Stdout)
	assert.NotNil(t, r.hook(hookCall{Event: "PreToolUse", Tool: "mcp__docs__search"}).Stdout)
}
