package codex

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestUnsavedMailIsPersistedWhenTheTranscriptCatchesUp(t *testing.T) {
	for name, meanwhile := range map[string]func(*rig){
		"with no further turn":  func(*rig) {},
		"after the screen left": func(r *rig) { r.open("second", "readOnly") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := ready(t)
			require.NoError(t, os.WriteFile(r.transcript, nil, 0o600)) // as a full disk leaves it
			r.deliver("a")
			in := r.accept("1")
			r.begin("1")
			r.notify("item/completed", `"item": {"type": "userMessage", "clientId": %q}`, in.ClientUserMessageID)
			r.end("1", "completed")
			r.Await(agent.MailUnsaved{IDs: []string{"a"}})
			meanwhile(r)
			r.write("user", in.text())
			r.Await(agent.MailPersisted{IDs: []string{"a"}})
		})
	}
}
