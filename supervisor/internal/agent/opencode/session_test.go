package opencode

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

var working = agent.State{State: team.Working}

func TestMailIsKeptOnlyOnceTheModelReadsIt(t *testing.T) {
	r := newRig(t, team.ModeManual)
	p, first := r.deliver(letter("a"))
	assert.Equal(t, voice{Agent: buildAgent, Model: model{"mock", "m1"}}, p.voice)
	r.status("busy")
	_, second := r.deliver(letter("b"))

	r.answers(first, "One moment.")
	assert.Contains(t, r.until(agent.MailPersisted{IDs: []string{"a"}}), agent.MailSeen{IDs: []string{"a"}})
	r.answers(second, "Done.")
	r.until(agent.MailPersisted{IDs: []string{"b"}})
	r.status("idle")
	r.until(agent.TurnEnded{Answer: "Done."})
}

func TestMailThatComesAsATurnEndsStartsAnother(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.status("busy")
	r.answers(r.user("ses_1", buildAgent, "hello"), "Done.")
	r.deliver(letter("late"))
	r.status("idle")
	r.until(agent.TurnEnded{Answer: "Done."})
	assert.Contains(t, receive(t, r.posts), wakeUp)
}

func TestMailInTheRecordIsNotShownAgain(t *testing.T) {
	read := letter("read")
	r := newRig(t, team.ModeManual, func(r *rig) {
		r.pages.Store("/session/ses_1/message", fmt.Sprintf(`[
			{"info": {"id": "msg_1", "role": "user"}, "parts": [{"messageID": "msg_1", "type": "text", "text": %q}]},
			{"info": {"id": "msg_2", "role": "assistant", "parentID": "msg_1"}}]`, agent.Frame([]team.Mail{read})))
	})
	require.NoError(t, r.Deliver(t.Context(), []team.Mail{read}))
	r.until(agent.MailPersisted{IDs: []string{"read"}})
	assert.Empty(t, r.posts)
}

func TestATurnEndsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		failure string
		want    agent.TurnEnded
	}{
		"error":            {`{"name": "APIError", "data": {"message": "overloaded"}}`, agent.TurnEnded{Failure: "overloaded"}},
		"abort":            {`{"name": "MessageAbortedError"}`, agent.TurnEnded{Interrupted: true}},
		"abort in a retry": {"", agent.TurnEnded{Interrupted: true}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, team.ModeManual)
			r.emit("session.status", `{"sessionID": "ses_1", "status": {"type": "retry", "message": "429"}}`)
			r.until(agent.State{State: team.Working, Reason: "retrying: 429"})
			if c.failure != "" {
				r.emit("session.error", `{"sessionID": "ses_1", "error": %s}`, c.failure)
			}
			r.status("idle")
			r.status("idle")
			r.status("busy")
			assert.Equal(t, []agent.Event{c.want, working}, r.until(working))
		})
	}
}

func TestAnErrorBeforeTheModelFailsATurn(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.deliver(letter("a"))
	r.emit("session.error", `{"sessionID": "ses_1", "error": {"data": {"message": "no such model"}}}`)
	assert.Subset(t, r.until(agent.TurnEnded{Failure: "no such model"}), []agent.Event{working, agent.MailPersisted{IDs: []string{"a"}}})
}

func TestMailFollowsThePerson(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.emit("session.created", `{"info": {"id": "ses_sub", "parentID": "ses_1", "tokens": {"input": 1, "output": 2, "reasoning": 3}}}`)
	r.user("ses_sub", "explore", "look around")
	r.user("ses_2", planAgent, "a new start")
	reports := r.until(agent.SettingsChanged{Model: "mock/m1", Mode: team.ModePlan})
	assert.Contains(t, reports, agent.TokenUsage{Conversation: "ses_sub", Tokens: team.Tokens{Input: 1, Output: 5}})
	assert.Contains(t, reports, agent.ConversationChanged{ID: "ses_2"})
	assert.NotContains(t, reports, agent.ConversationChanged{ID: "ses_sub"})

	p, _ := r.deliver(letter("a"))
	assert.Equal(t, planAgent, p.Agent)
	assert.Equal(t, aside("the recap"), p.Parts[0])
}

func TestADeletedConversationIsReplaced(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.emit("session.deleted", `{"info": {"id": "ses_1"}}`)
	r.until(agent.ConversationChanged{})
	require.NoError(t, r.say(t.Context(), false, shown("hello")))
	for _, want := range []string{"/session ", `/tui/select-session {"sessionID":"ses_new"}`, "/session/ses_new/prompt_async"} {
		assert.Contains(t, receive(t, r.posts), want)
	}
}

func TestALostStreamIsCaughtUpWith(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.pages.Store("/session/status", `{"ses_1": {"type": "busy"}}`)
	r.pages.Store("/question", `[{"id": "que_1", "questions": ["Which?"]}]`)
	r.stream <- ""
	assert.Contains(t, r.until(agent.State{State: team.Blocked, Reason: "question: question"}), working)
	assert.Equal(t, agent.Question, receive(t, r.host.asks).Kind)
}

func TestAMemberWithoutItsToolsDoesNotStart(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.pages.Store("/mcp", `{"team": {"status": "failed", "error": "no such file"}}`)
	assert.ErrorContains(t, r.checkTools(t.Context()), "no such file")
}

func (r *rig) asksTo(permission, subject string) {
	r.status("busy")
	r.emit("permission.asked", `{"id": "per_1", "sessionID": "ses_1", "permission": %q, "patterns": [%q], "metadata": {"filepath": "/%[2]s"}, "tool": {"callID": "c1"}}`, permission, subject)
	r.emit("message.part.updated", `{"part": {"type": "tool", "callID": "c1", "state": {"status": "running", "input": {"whole": "input"}}}}`)
}

func TestTheQueueAnswersADialog(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.asksTo(shell, "make")
	request := receive(t, r.host.asks)
	assert.JSONEq(t, `{"whole": "input"}`, string(request.Input))
	r.until(agent.State{State: team.Blocked, Reason: "permission: bash"})
	request.answer <- agent.Decision{Reason: "not now"}
	assert.Regexp(t, `^/permission/per_1/reply .*not now.*"reject"`, receive(t, r.posts))
}

func TestThePaneAnswersFirst(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.asksTo(shell, "make")
	request := receive(t, r.host.asks)
	r.until(agent.State{State: team.Blocked, Reason: "permission: bash"})
	r.emit("permission.replied", `{"requestID": "per_1"}`)
	receive(t, request.withdrawn)
	r.until(working)
	assert.Empty(t, r.posts)
}

func TestWhatIsDecidedAlreadyIsNotQueued(t *testing.T) {
	for want, mode := range map[string]team.Mode{"dontAsk": team.ModeDontAsk, "bob's file": team.ModeManual} {
		r := newRig(t, mode)
		r.asksTo(editing, map[team.Mode]string{team.ModeDontAsk: "a.go", team.ModeManual: "bobs.go"}[mode])
		assert.Regexp(t, want+`.*"reject"`, receive(t, r.posts))
		assert.Empty(t, r.host.asks)
	}
}

func (r *rig) proposes(plan string) pendingAsk {
	r.status("busy")
	r.answers(r.user("ses_1", planAgent, "plan it"), plan)
	r.status("idle")
	return receive(r.t, r.host.asks)
}

func TestAnApprovedPlanGoesOnInTheLeadsMode(t *testing.T) {
	r := newRig(t, team.ModePlan)
	request := r.proposes("Do it.")
	assert.JSONEq(t, `{"plan": "Do it."}`, string(request.Input))
	p, _ := r.deliver(letter("a"))
	assert.True(t, p.NoReply, "mail must not take the place of the plan")

	request.answer <- agent.Decision{Allow: true, Mode: team.ModeAuto}
	r.until(agent.SettingsChanged{Model: "mock/m1", Mode: team.ModeAcceptEdits})
	assert.Contains(t, receive(t, r.posts), "agent.cycle")
	assert.Regexp(t, `"agent":"build".*approved`, receive(t, r.posts))
	r.asksTo(editing, "a.go")
	assert.Contains(t, receive(t, r.posts), `"once"`)
}

func TestAPlanIsWithdrawnWhenThePersonAnswersInThePane(t *testing.T) {
	r := newRig(t, team.ModePlan)
	request := r.proposes("Do it.")
	r.until(agent.State{State: team.Blocked, Reason: "its plan waits for review"})
	r.user("ses_1", buildAgent, "go ahead")
	r.status("busy")
	receive(t, request.withdrawn)
	assert.Contains(t, r.until(working), agent.SettingsChanged{Model: "mock/m1", Mode: team.ModeManual})
}
