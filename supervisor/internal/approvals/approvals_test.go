package approvals

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/effect"
	"ciurma/supervisor/internal/agent"
)

func newQueue() *Queue {
	return &Queue{Added: func(Entry) {}, Removed: func() {}, Allows: func(Entry) string { return "" }, Granted: func(Entry, string) {}}
}

// ask returns once the request is waiting or answered. Its decision stays nil until then.
func ask(ctx context.Context, q *Queue, kind agent.RequestKind, input string) **agent.Decision {
	decided := new(*agent.Decision)
	go func() {
		if d, err := q.Wait(ctx, "alice", agent.Request{Kind: kind, Tool: "Bash", Input: json.RawMessage(input)}); err == nil {
			*decided = &d
		}
	}()
	synctest.Wait()
	return decided
}

func answer(t *testing.T, q *Queue, d agent.Decision) {
	t.Helper()
	_, err := q.Answer(q.List()[0].ID, d)
	require.NoError(t, err)
	synctest.Wait()
}

func TestTheFirstAnswerStands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue()
		decided := ask(t.Context(), q, agent.Permission, `{}`)
		id := q.List()[0].ID
		answer(t, q, agent.Decision{Reason: "no"})
		_, err := q.Answer(id, agent.Decision{Allow: true})
		require.ErrorContains(t, err, "answered already")
		assert.Equal(t, &agent.Decision{Reason: "no"}, *decided)
	})
}

func TestARequestLeavesWithItsAsker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue()
		ctx, withdraw := context.WithCancel(t.Context())
		ask(ctx, q, agent.Permission, `{}`)
		require.Len(t, q.List(), 1)
		withdraw()
		synctest.Wait()
		assert.Empty(t, q.List())
	})
}

func TestForTheTeamCoversThatSameActionAndNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue()
		ask(t.Context(), q, agent.Permission, `{"command": "make test", "description": "Run the tests"}`)
		waiting := ask(t.Context(), q, agent.Permission, `{"description": "Test it", "command": "make test"}`)
		wider := ask(t.Context(), q, agent.Permission, `{"command": "make test", "dangerouslyDisableSandbox": true}`)
		answer(t, q, agent.Decision{Allow: true, ForTeam: true})

		assert.True(t, (*waiting).Allow)
		assert.True(t, (*ask(t.Context(), q, agent.Permission, `{"command": "make test"}`)).Allow)
		assert.Nil(t, *wider)
		assert.Nil(t, *ask(t.Context(), q, agent.Permission, `{"command": "make test; rm -r ."}`))
	})
}

func TestEachPlanIsAnsweredByItselfAndAQuestionNotAtAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue()
		ask(t.Context(), q, agent.Plan, `{"plan": "x"}`)
		answer(t, q, agent.Decision{Allow: true, ForTeam: true})

		ask(t.Context(), q, agent.Question, `{}`)
		_, err := q.Answer(q.List()[0].ID, agent.Decision{Allow: true})
		require.ErrorContains(t, err, "ciurma focus alice")
		assert.Nil(t, *ask(t.Context(), q, agent.Plan, `{"plan": "x"}`))
	})
}

func TestForTheTeamIgnoresWhatChangesNothing(t *testing.T) {
	request := func(input string, notes ...string) agent.Request {
		extra := effect.Split(json.RawMessage(input))
		e := &effect.Effect{Notes: extra.Cut(notes...)}
		extra.Cut("command", "dangerouslyDisableSandbox")
		e.Extra = extra
		return agent.Request{Tool: "Bash", Input: json.RawMessage(input), Effect: e}
	}
	plain := action(request(`{"command": "make"}`))
	assert.Equal(t, plain, action(request(`{"command": "make", "timeout": 5, "dangerouslyDisableSandbox": false}`, "timeout")))
	assert.Equal(t, plain, action(agent.Request{Tool: "Bash", Input: json.RawMessage(`{"command": "make", "timeout": 5}`)}), "from an older runner")
	assert.NotEqual(t, plain, action(request(`{"command": "make", "dangerouslyDisableSandbox": true}`)))
	assert.NotEqual(t, plain, action(request(`{"command": "make", "timeout": 5}`)), "the driver does not know that field")
	assert.NotEqual(t, plain, action(request(`{"command": "make", "dryRun": false}`)))
}
