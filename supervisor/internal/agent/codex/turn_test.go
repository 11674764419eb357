package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestAnAnswerThatAMessageOvertakesIsNotLost(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.complete("agentMessage", "Let me look.")
	r.notify("item/started", `"item": {"type": "commandExecution"}`)
	r.complete("agentMessage", "Twelve oars.")
	r.complete("userMessage", "")
	r.complete("agentMessage", "Noted.")
	r.end("1", "completed")
	r.Await(agent.ToolCalled{Tool: "shell"})
	assert.Equal(t, agent.TurnEnded{Answer: "Twelve oars.\n\nNoted."}, agenttest.Next[agent.TurnEnded](r.Host))
}

func TestRetriesAndFailuresGiveTheirReason(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.notify("error", `"willRetry": true, "error": {"message": "no network"}`)
	r.Await(agent.State{State: team.Working, Reason: "retrying: no network"})
	r.notify("turn/completed", `"turn": {"id": "1", "status": "failed", "error": {"message": %q}}`, `{"error": {"message": "becalmed"}}`)
	assert.Equal(t, agent.TurnEnded{Failure: "becalmed"}, agenttest.Next[agent.TurnEnded](r.Host))
}

func TestInterruptNamesTheTurnInProgress(t *testing.T) {
	r := ready(t)
	assert.NoError(t, r.session.Interrupt(t.Context()), "with no turn, it asks nothing")
	r.begin("1")
	r.Await(agent.State{State: team.Working})
	done := make(chan error)
	go func() { done <- r.session.Interrupt(t.Context()) }()
	assert.JSONEq(t, `{"threadId": "first", "turnId": "1"}`, r.server.serve("turn/interrupt", "{}"))
	assert.NoError(t, agenttest.Receive(t, done, "Interrupt"))
	r.end("1", "interrupted")
	r.Await(agent.TurnEnded{Interrupted: true})
}

func TestEachRequestIsCountedOnce(t *testing.T) {
	r := ready(t)
	report := func(turn string, total int) {
		r.notify("thread/tokenUsage/updated",
			`"turnId": %q, "tokenUsage": {"total": {"outputTokens": %d}, "last": {"inputTokens": 14, "cachedInputTokens": 4, "outputTokens": 2}}`, turn, total)
	}
	report("inherited", 100)
	r.begin("1")
	report("1", 100)
	report("1", 102)
	report("1", 102)
	report("1", 104)
	r.end("1", "completed")
	assert.Equal(t, team.Tokens{Input: 10, Output: 2, CacheRead: 4}, agenttest.Next[agent.TokenUsage](r.Host).Tokens)
	assert.Equal(t, team.Tokens{Input: 20, Output: 4, CacheRead: 8}, agenttest.Next[agent.TokenUsage](r.Host).Tokens)
	r.Await(agent.TurnEnded{})
	assert.Len(t, agenttest.Reported[agent.TokenUsage](r.Host), 2)
}

func TestOnlyWhatTheModelWritesIsProgress(t *testing.T) {
	r := ready(t)
	r.begin("1")
	for _, method := range []string{"item/agentMessage/delta", "item/reasoning/summaryTextDelta", "item/commandExecution/outputDelta"} {
		r.notify(method, `"turnId": "1", "delta": "x"`)
	}
	r.end("1", "completed")
	r.Await(agent.TurnEnded{})
	assert.Len(t, agenttest.Reported[agent.Progressed](r.Host), 2)
}

func TestACommandThatOutlastsItsTurnIsABackgroundJob(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.notify("item/started", `"item": {"type": "commandExecution", "id": "ls"}`)
	r.notify("item/started", `"item": {"type": "commandExecution", "id": "serve"}`)
	r.notify("item/completed", `"item": {"type": "commandExecution", "id": "ls"}`)
	r.end("1", "completed")
	assert.Equal(t, agent.TurnEnded{Background: "running 1 command in the background"}, agenttest.Next[agent.TurnEnded](r.Host), "or it would seem done for a moment")
	r.notify("item/completed", `"item": {"type": "commandExecution", "id": "serve"}`)
	assert.Equal(t, agent.State{State: team.Idle}, agenttest.Next[agent.State](r.Host))
}

func TestACallIsInHandUntilItsRequestIsCounted(t *testing.T) {
	r := ready(t)
	calling := func() bool {
		r.session.mu.Lock()
		defer r.session.mu.Unlock()
		return r.session.thread.turn.calling
	}
	r.begin("1")
	r.notify("item/started", `"item": {"type": "commandExecution", "id": "serve"}`)
	agenttest.Next[agent.ToolCalled](r.Host)
	assert.True(t, calling())

	r.notify("thread/tokenUsage/updated", `"turnId": "1", "tokenUsage": {}`)
	agenttest.Next[agent.ContextUsed](r.Host)
	assert.False(t, calling(), "though its command runs on")
}
