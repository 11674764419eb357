package claude

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestWhatALeadAndItsSubagentsMayCall(t *testing.T) {
	named := func(name string) hookCall {
		return hookCall{Tool: "Agent", Input: json.RawMessage(`{"name": "` + name + `"}`)}
	}
	send := func(subagent, input string) hookCall {
		return hookCall{Tool: "mcp__team__send_message", Subagent: subagent, Input: json.RawMessage(input)}
	}
	lead := agent.Spec{Member: team.Member{Name: team.Lead}}
	r := startRig(t, lead)
	for _, step := range []struct {
		call hookCall
		want error
	}{
		{named(""), nil},
		{named("ann"), errNamedSubagent},
		{named("bo"), errNamedSubagent},
		{named("ann"), nil},
		{hookCall{Tool: "mcp__team__spawn_teammate"}, nil},
		{hookCall{Tool: "mcp__team__spawn_teammate", Subagent: "a1"}, errLeadsTool},
		{hookCall{Tool: "mcp__team__task_list", Subagent: "a1"}, nil},
		{send("", `{"interrupt": true}`), nil},
		{send("a1", `{"message": "interrupt"}`), nil},
		{send("a1", `{"interrupt": false}`), nil},
		{send("a1", `{"interrupt": true}`), errLeadsInterrupt},
		{send("a1", `{"Interrupt": "True", "to": ["ann"]}`), errLeadsInterrupt},
	} {
		assert.Equal(t, step.want, r.checkSubagent(step.call), "%s %s", step.call.Tool, step.call.Input)
	}

	lead.Policy.ToolsOff = true
	for _, noSpawner := range []agent.Spec{lead, {Member: team.Member{Name: "alice"}}} {
		assert.NoError(t, startRig(t, noSpawner).checkSubagent(named("ann")))
	}
}
