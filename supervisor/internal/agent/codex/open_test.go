package codex

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func inMode(mode team.Mode) agent.Spec {
	return agent.Spec{Member: team.Member{Options: team.Options{Mode: mode}}}
}

func TestAConversationGetsTheTeamsSettingsAndKeepsTheUsers(t *testing.T) {
	spec := inMode(team.ModeManual)
	spec.Briefing, spec.Role, spec.Env = "the briefing", roles.Role{Prompt: "the role"}, []string{"CIURMA_SPAWN=42"}
	r := newRig(t, spec)

	var asked struct {
		Sandbox, Permissions, DeveloperInstructions string
		Novel                                       bool
		Config                                      object
	}
	require.NoError(t, json.Unmarshal([]byte(r.open("first", "readOnly")), &asked))

	assert.Equal(t, "the user's own\n\nthe role\n\nthe briefing", asked.DeveloperInstructions)
	assert.Equal(t, "read-only", asked.Sandbox)
	assert.Empty(t, asked.Permissions)
	assert.True(t, asked.Novel)
	assert.Subset(t, asked.Config, object{"mine": encode(1), "features.instant_interrupt": encode(false), "shell_environment_policy.set.CIURMA_SPAWN": encode("42")})
	assert.Contains(t, string(asked.Config["mcp_servers.team"]), `"env_vars":["CIURMA_SPAWN"]`)
	assert.Contains(t, string(r.screen.read().Result), "first", "the screen sees no reply but its own")
	r.Await(agent.ConversationChanged{ID: "first", Transcript: r.transcript, Aside: true})
	r.Await(agent.SettingsChanged{Model: "m", Effort: "low", Mode: team.ModeManual})
	r.Await(agent.State{State: team.Idle})
	r.Await(agent.Ready{})
}

func TestNoModeLeavesThePermissionsToCodex(t *testing.T) {
	r := newRig(t, agent.Spec{})
	assert.Contains(t, r.open("first", "externalSandbox"), `"permissions":":mine"`)
	assert.Empty(t, agenttest.Next[agent.SettingsChanged](r.Host).Mode, "a restart would put a mode in place of the user's own rules")
}

func TestACodexThatIgnoresTheSandboxIsBroken(t *testing.T) {
	r := newRig(t, inMode(team.ModeManual))
	r.start("first", "workspaceWrite")
	assert.Contains(t, agenttest.Next[agent.Broken](r.Host).Cause, "did not take the sandbox read-only")
}

func TestAModeChosenInThePaneOutlastsTheConversation(t *testing.T) {
	r := newRig(t, inMode(team.ModeAcceptEdits))
	r.open("first", "workspaceWrite")
	r.notify("thread/settings/updated", `"threadSettings": {"model": "n", "effort": "high", "sandboxPolicy": {"type": "readOnly"}, "approvalPolicy": "never"}`)
	r.Await(agent.SettingsChanged{Model: "n", Effort: "high", Mode: team.ModeDontAsk})
	assert.Contains(t, r.open("second", "readOnly"), `"sandbox":"read-only"`)
}

func TestTheFirstPromptIsSaidOnce(t *testing.T) {
	r := newRig(t, agent.Spec{Prompt: "--set sail"})
	r.open("first", "readOnly")
	assert.Equal(t, "--set sail", r.accept("1").text())
	r.Await(agent.Ready{})

	r.open("second", "readOnly")
	r.deliver("a")
	in := r.accept("2")
	assert.Equal(t, "second", in.ThreadID)
	assert.Contains(t, in.text(), "text of a")
}

func TestTheRecapAfterACompactionWaitsForTheTurnsEnd(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.complete("contextCompaction", "")
	r.shown("contextCompaction")
	r.deliver("a")
	r.take(r.accept("1"))
	r.Await(agent.MailPersisted{IDs: []string{"a"}})
	r.end("1", "completed")
	r.takeRecap()
}

func TestASideConversationIsPassedOnUntouched(t *testing.T) {
	r := ready(t)
	r.screen.send(`{"id": 2, "method": "thread/fork", "params": {"ephemeral": true}}`)
	assert.JSONEq(t, `{"ephemeral": true}`, r.server.serve("thread/fork", `{"thread": {"id": "side"}}`))
	r.deliver("a")
	assert.Equal(t, "first", r.accept("1").ThreadID)
}

func TestAScreenWithNoConversationIsBlocked(t *testing.T) {
	r := ready(t)
	r.screen.send(`{"id": 2, "method": "thread/unsubscribe", "params": {"threadId": "first"}}`)
	r.Await(agent.State{State: team.Blocked, Reason: "no conversation is open in its pane"})
}

func TestATurnOutlastsAScreenThatHasGone(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.Await(agent.State{State: team.Working})
	require.NoError(t, r.screen.conn.CloseNow())
	r.Await(agent.State{State: team.Blocked, Reason: "no conversation is open in its pane"})
	assert.Empty(t, agenttest.Reported[agent.TurnEnded](r.Host), "the next run is to go on with it")
}

func TestTheUsersOwnServersAreHeldToTheRole(t *testing.T) {
	r := newRig(t, agent.Spec{Role: roles.Role{DisallowedTools: []string{"mcp__db__put"}}})
	assert.Contains(t, r.open("first", "readOnly"), `"mcp_servers.db.disabled_tools":["drop","put"]`)
}
