package opencode

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

var working = agent.State{State: team.Working}

func TestMailIsPersistedOnlyOnceTheModelReadsIt(t *testing.T) {
	r := newRig(t, team.ModeManual)
	p, first := r.deliver("a")
	assert.Equal(t, selection{Agent: buildAgent, Model: model{"mock", "m1"}}, p.selection)
	r.status("busy")
	_, second := r.deliver("b")

	r.answers(first, "One moment.")
	assert.Contains(t, r.host.Await(agent.MailPersisted{IDs: []string{"a"}}), agent.MailSeen{IDs: []string{"a"}})
	r.answers(second, "Done.")
	r.host.Await(agent.MailPersisted{IDs: []string{"b"}})
	r.status("idle")
	r.host.Await(agent.TurnEnded{Answer: "Done."})
}

func TestMailThatComesAsATurnEndsStartsAnother(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.status("busy")
	r.answers(r.user("ses_1", buildAgent, "hello"), "Done.")
	r.deliver("late")
	r.status("idle")
	r.host.Await(agent.TurnEnded{Answer: "Done."})
	assert.Contains(t, r.nextPost(), wakePrompt)
}

func TestATurnThatIsSlowToBeginIsNotPromptedTwice(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.deliver("a")
	r.mu.Update(func() { assert.False(t, r.needsWake()) })

	r.status("busy")
	r.status("idle")
	assert.Contains(t, r.nextPost(), wakePrompt, "the turn left it unread")
}

func TestMailInTheStoreIsNotShownAgain(t *testing.T) {
	read := agenttest.Mail("read")
	r := newRig(t, team.ModeManual, func(r *rig) {
		r.pages.Store("/session/ses_1/message", fmt.Sprintf(`[
			{"info": {"id": "msg_1", "sessionID": "ses_1", "role": "user"}, "parts": [{"messageID": "msg_1", "type": "text", "text": %q}]},
			{"info": {"id": "msg_2", "sessionID": "ses_1", "role": "assistant", "parentID": "msg_1"}}]`, agent.Frame(read)))
	})
	require.NoError(t, r.Deliver(t.Context(), read))
	r.host.Await(agent.MailPersisted{IDs: []string{"read"}})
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
			r.host.Await(agent.State{State: team.Working, Reason: "retrying: 429"})
			if c.failure != "" {
				r.emit("session.error", `{"sessionID": "ses_1", "error": %s}`, c.failure)
			}
			r.status("idle")
			r.status("idle")
			r.status("busy")
			assert.Equal(t, []agent.Event{c.want, working}, r.host.Await(working))
		})
	}
}

func TestAnErrorBeforeTheModelLeavesTheMailForTheNextTry(t *testing.T) {
	r := newRig(t, team.ModeManual)
	fail := func() []agent.Event {
		r.emit("session.error", `{"sessionID": "ses_1", "error": {"data": {"message": "no such model"}}}`)
		return r.host.Await(agent.TurnEnded{Failure: "no such model"})
	}
	r.deliver("a")
	assert.Contains(t, fail(), working)
	assert.Empty(t, agenttest.Reported[agent.MailPersisted](r.host))

	retry := agenttest.Mail("retry")
	retry[0].Marks.Retries = true
	r.deliverAll(retry)
	assert.Contains(t, fail(), agent.MailPersisted{IDs: []string{"retry"}}, "or there would be no further try")

	r.answers(r.user("ses_1", buildAgent, "try this model"), "Done.")
	r.host.Await(agent.MailPersisted{IDs: []string{"a"}})
}

func TestMailLeftUnreadInAnotherConversationMovesInOrder(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.status("busy")
	r.deliver("a")
	r.user("ses_2", buildAgent, "a new start")
	r.status("idle")
	r.host.Await(agent.TurnEnded{Interrupted: true})

	done := make(chan error, 1)
	go func() { done <- r.Deliver(t.Context(), agenttest.Mail("b")) }()
	var posted []string
	for len(posted) < 2 { // in one post or two
		path, body, _ := strings.Cut(r.nextPost(), " ")
		require.Equal(t, "/session/ses_2/prompt_async", path)
		var p prompt
		require.NoError(t, json.Unmarshal([]byte(body), &p))
		text := p.Parts[len(p.Parts)-1].Text
		r.user("ses_2", buildAgent, text)
		posted = append(posted, agent.Refs(text)...)
	}
	require.NoError(t, agenttest.Receive(t, done, "Deliver to return"))
	assert.Equal(t, agent.Refs(agent.Frame(agenttest.Mail("a", "b"))), posted)
	assert.Empty(t, agenttest.Reported[agent.MailPersisted](r.host))
}

func TestNewMailWaitsForOlderMailInATurnThatWasLeft(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.status("busy")
	r.deliver("a")
	r.user("ses_2", buildAgent, "a new start")
	r.host.Await(agent.ConversationChanged{ID: "ses_2"})
	ctx, cancel := context.WithTimeout(t.Context(), storeTimeout/2)
	defer cancel()
	require.NoError(t, r.Deliver(ctx, agenttest.Mail("b")))

	r.status("idle")
	var p prompt
	_, body, _ := strings.Cut(r.nextPost(), " ")
	require.NoError(t, json.Unmarshal([]byte(body), &p))
	assert.Equal(t, agent.Refs(agent.Frame(agenttest.Mail("a", "b"))), agent.Refs(p.Parts[len(p.Parts)-1].Text))
}

func TestAConversationDeletedWhileTheStreamWasLostIsNoticed(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.pages.Store("/session/ses_1/message", http.StatusNotFound)
	r.stream <- ""
	r.host.Await(agent.ConversationChanged{})
}

func TestMailFollowsTheUser(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.emit("session.created", `{"info": {"id": "ses_sub", "parentID": "ses_1"}}`)
	r.user("ses_sub", "explore", "look around")
	r.user("ses_2", planAgent, "a new start")
	reports := r.host.Await(agent.SettingsChanged{Model: "mock/m1", Mode: team.ModePlan})
	assert.Contains(t, reports, agent.ConversationChanged{ID: "ses_2"})
	assert.NotContains(t, reports, agent.ConversationChanged{ID: "ses_sub"})

	assert.Regexp(t, `^/session/ses_2/message/msg_\d+/part/.*`+agenttest.Recap, agenttest.Receive(t, r.parts, "the recap"))

	p, _ := r.deliver("a")
	assert.Equal(t, planAgent, p.Agent)
}

func TestADeletedConversationIsReplaced(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.emit("session.deleted", `{"info": {"id": "ses_1"}}`)
	r.host.Await(agent.ConversationChanged{})
	require.NoError(t, r.sendPrompt(t.Context(), false, visibleText("hello")))
	for _, want := range []string{"/session ", `/tui/select-session {"sessionID":"ses_new"}`, "/session/ses_new/prompt_async"} {
		assert.Contains(t, r.nextPost(), want)
	}
}

func TestALostStreamIsCaughtUpWith(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.pages.Store("/session/status", `{"ses_1": {"type": "busy"}}`)
	r.pages.Store("/question", `[{"id": "que_1", "questions": ["Which?"]}]`)
	r.stream <- ""
	assert.Contains(t, r.host.Await(agent.State{State: team.Blocked, Reason: "question: question"}), working)
	assert.Equal(t, agent.Question, r.host.NextAsk().Kind)
}

func TestAMemberWithoutItsToolsDoesNotStart(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.pages.Store("/mcp", `{"team": {"status": "failed", "error": "no such file"}}`)
	assert.ErrorContains(t, r.checkTools(t.Context()), "no such file")
}

func (r *rig) asksTo(permission, subject string) {
	r.status("busy")
	r.emit("permission.asked", `{"id": "per_1", "sessionID": "ses_1", "permission": %q, "patterns": [%q], "metadata": {"filepath": "/project/%[2]s"}, "tool": {"callID": "c1"}}`, permission, subject)
	r.emit("message.part.updated", `{"part": {"type": "tool", "callID": "c1", "state": {"status": "running", "input": {"whole": "input"}}}}`)
}

func TestTheQueueAnswersADialog(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.asksTo(shell, "make")
	request := r.host.NextAsk()
	assert.JSONEq(t, `{"whole": "input"}`, string(request.Input))
	r.host.Await(agent.State{State: team.Blocked, Reason: "permission: bash"})
	request.Decide <- agent.Decision{Reason: "not now"}
	assert.Regexp(t, `^/permission/per_1/reply .*not now.*"reject"`, r.nextPost())
}

func TestThePaneAnswersFirst(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.asksTo(shell, "make")
	request := r.host.NextAsk()
	r.host.Await(agent.State{State: team.Blocked, Reason: "permission: bash"})
	r.emit("permission.replied", `{"requestID": "per_1"}`)
	agenttest.Receive(t, request.Withdrawn, "the request to be withdrawn")
	r.host.Await(working)
	assert.Empty(t, r.posts)
}

func TestWhatIsDecidedAlreadyIsNotQueued(t *testing.T) {
	for want, mode := range map[string]team.Mode{"dontAsk": team.ModeDontAsk, agenttest.ErrOwned.Error(): team.ModeManual} {
		r := newRig(t, mode)
		r.asksTo(editing, map[team.Mode]string{team.ModeDontAsk: "a.go", team.ModeManual: filepath.Base(agenttest.OwnedFile)}[mode])
		assert.Regexp(t, want+`.*"reject"`, r.nextPost())
		assert.False(t, r.host.HasAsk())
	}
}

func TestInBypassWhatTheScreenMissesIsGranted(t *testing.T) {
	t.Parallel()
	r := newRig(t, team.ModeBypass)
	r.asksTo(shell, "make")
	assert.Regexp(t, `^/permission/per_1/reply .*"once"`, r.nextPost())
	assert.False(t, r.host.HasAsk())
}

func TestInBypassAUserWhoMayHaveTurnedItOffIsAsked(t *testing.T) {
	t.Parallel()
	r := newRig(t, team.ModeBypass)
	agent.KeyWatcher(r.session).Pressed("ctrl+p")
	r.asksTo(shell, "make")
	assert.Equal(t, shell, r.host.NextAsk().Tool)
	assert.Empty(t, r.posts)
}

func (r *rig) proposes(plan string) agenttest.Ask {
	r.status("busy")
	r.answers(r.user("ses_1", planAgent, "plan it"), plan)
	r.status("idle")
	return r.host.NextAsk()
}

func TestAnApprovedPlanGoesOnInTheLeadsMode(t *testing.T) {
	r := newRig(t, team.ModePlan)
	request := r.proposes("Do it.")
	assert.JSONEq(t, `{"plan": "Do it."}`, string(request.Input))
	p, _ := r.deliver("a")
	assert.True(t, p.NoReply, "mail must not take the place of the plan")

	request.Decide <- agent.Decision{Allow: true, Mode: team.ModeAuto}
	r.host.Await(agent.SettingsChanged{Model: "mock/m1", Mode: team.ModeAcceptEdits})
	assert.Contains(t, r.nextPost(), "agent.cycle")
	assert.Regexp(t, `"agent":"build".*approved`, r.nextPost())
	r.asksTo(editing, "a.go")
	assert.Contains(t, r.nextPost(), `"once"`)
}

func TestAPlanIsWithdrawnWhenTheUserAnswersInThePane(t *testing.T) {
	r := newRig(t, team.ModePlan)
	request := r.proposes("Do it.")
	r.host.Await(agent.State{State: team.Blocked, Reason: "its plan waits for review"})
	r.user("ses_1", buildAgent, "go ahead")
	r.status("busy")
	agenttest.Receive(t, request.Withdrawn, "the request to be withdrawn")
	assert.Contains(t, r.host.Await(working), agent.SettingsChanged{Model: "mock/m1", Mode: team.ModeManual})
}

func TestMailThatWaitedForAPlanWakesOpenCodeAfterAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, mail := newSession(t.Context(), &launch{firstConversation: "ses_1"}, agenttest.NewHost(t)), agenttest.Mail("a")
		s.beginTurn()
		s.review.Begin(t.Context(), planAgent, "Do it.")
		s.mail.track(mail)
		s.mail.addMessage(message{ID: "msg_1", SessionID: "ses_1"})
		s.mail.addPart(part{MessageID: "msg_1", Text: agent.Frame(mail)})
		woken := make(chan struct{}, 1)
		go s.whenStuck(settleTime, s.needsWake, func() { woken <- struct{}{} })
		synctest.Wait()

		require.NoError(t, s.Interrupt(t.Context()))
		agenttest.Receive(t, woken, "the wake-up")
	})
}

func TestATurnWhoseConversationIsDeletedUnderItsPromptEndsOnce(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.pages.Store("/session/ses_new/prompt_async", http.StatusNotFound)
	r.mu.Update(r.beginTurn)
	r.emit("session.deleted", `{"info": {"id": "ses_1"}}`)
	r.host.Await(agent.TurnEnded{Interrupted: true})
	r.promptTurn(hiddenText(wakePrompt))
	assert.Len(t, agenttest.Reported[agent.TurnEnded](r.host), 1)
}

func TestADeletedConversationOpensNoDialog(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.emit("session.deleted", `{"info": {"id": "ses_1"}}`)
	r.emit("question.asked", `{"id": "que_1", "sessionID": "ses_1", "questions": ["Which?"]}`)
	r.user("ses_2", buildAgent, "a new start")
	r.host.Await(agent.ConversationChanged{ID: "ses_2"})
	r.mu.Lock()
	defer r.mu.Unlock()
	assert.Zero(t, r.dialogs.Len())
}

func TestASubagentIsNoCallInHandButItsCallsAre(t *testing.T) {
	turn := turn{running: map[string]part{}}
	calling := func(tool, status string) bool {
		p := part{Type: "tool", Tool: tool, CallID: tool}
		p.State.Status = status
		turn.onPart(p)
		return turn.calling()
	}
	assert.False(t, calling("task", "running"))
	assert.True(t, calling("bash", "running"))
	assert.False(t, calling("bash", "completed"))
}
