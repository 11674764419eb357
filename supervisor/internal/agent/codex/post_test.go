package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestMailIsHeardAndThenKept(t *testing.T) {
	r := ready(t)
	r.deliver("a", "b")
	in := r.accept("1")
	assert.Equal(t, agent.Frame(mailOf("a", "b")), in.text())
	r.begin("1")
	r.take(in)
	r.await(agent.State{State: team.Working})
	r.await(agent.MailSeen{IDs: []string{"a", "b"}})
	r.await(agent.MailPersisted{IDs: []string{"a", "b"}})
}

func TestMailThatAnInterruptDropsIsSentAgainInOrder(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.deliver("a")
	r.accept("1")
	r.deliver("b")
	r.end("1", "interrupted")
	assert.Equal(t, agent.Frame(mailOf("a", "b")), r.accept("2").text())
}

func TestMailThatTheTranscriptHoldsIsNotRepeated(t *testing.T) {
	r := ready(t)
	r.write("user", agent.Frame(mailOf("a")))
	r.write("assistant", agent.Frame(mailOf("b")))
	r.deliver("a", "b")
	assert.Equal(t, []string{"a"}, next[agent.MailPersisted](r.fakeHost).IDs)
	assert.Equal(t, agent.Frame(mailOf("b")), r.accept("1").text())
}

func TestMailThatCodexRefusesIsAVisibleHoldup(t *testing.T) {
	r := ready(t)
	r.deliver("a")
	for range 2 {
		r.server.send(`{"id": %s, "error": {"message": "a review is running"}}`, r.server.read().ID)
	}
	r.await(agent.MailDelayed{Reason: "Codex does not take its mail: codex turn/start: a review is running"})
	in := r.accept("1")
	r.begin("1")
	r.take(in)
	r.await(agent.MailDelayed{})
}
