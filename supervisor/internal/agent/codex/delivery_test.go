package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestMailIsSeenAndThenPersisted(t *testing.T) {
	r := ready(t)
	r.deliver("a", "b")
	in := r.accept("1")
	assert.Equal(t, agent.Frame(agenttest.Mail("a", "b")), in.text())
	r.begin("1")
	r.take(in)
	r.Await(agent.State{State: team.Working})
	r.Await(agent.MailSeen{IDs: []string{"a", "b"}})
	r.Await(agent.MailPersisted{IDs: []string{"a", "b"}})
}

func TestMailThatAnInterruptDropsIsSentAgainInOrder(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.deliver("a")
	r.accept("1")
	r.deliver("b")
	r.end("1", "interrupted")
	assert.Equal(t, agent.Frame(agenttest.Mail("a", "b")), r.accept("2").text())
}

func TestMailThatTheTranscriptHoldsIsNotRepeated(t *testing.T) {
	r := ready(t)
	r.write("user", agent.Frame(agenttest.Mail("a")))
	r.write("assistant", agent.Frame(agenttest.Mail("b")))
	r.deliver("a", "b")
	assert.Equal(t, []string{"a"}, agenttest.Next[agent.MailPersisted](r.Host).IDs)
	assert.Equal(t, agent.Frame(agenttest.Mail("b")), r.accept("1").text())
}

func TestMailThatCodexRefusesIsReportedDelayed(t *testing.T) {
	r := ready(t)
	r.deliver("a")
	for range 2 {
		r.server.send(`{"id": %s, "error": {"message": "a review is running"}}`, r.server.read().ID)
	}
	r.Await(agent.MailDelayed{Reason: "Codex does not take its mail: codex turn/start: a review is running"})
	in := r.accept("1")
	r.begin("1")
	r.take(in)
	r.Await(agent.MailDelayed{})
}
