package model

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

// hear gives the member a request in which everything is new.
func hear(s *Server, member, news string) reply {
	return s.receive(Request{Member: member, New: news, retryKey: news})
}

func TestOnPlaysOnceOneStepToARequest(t *testing.T) {
	m := New(t)
	m.On("alice", "go", Shell("ls"), Say("done"), Say("as I said"))

	assert.Equal(t, DefaultAnswer, hear(m, "alice", "wait").text)
	assert.Equal(t, DefaultAnswer, hear(m, "bob", "go").text)
	assert.Equal(t, reply{call: &call{kind: shellTool, command: "ls"}}, hear(m, "alice", "now go"))
	assert.Equal(t, reply{text: "done"}, hear(m, "alice", "a file"))
	assert.Equal(t, reply{text: "as I said"}, hear(m, "alice", "what?"))
	assert.Equal(t, DefaultAnswer, hear(m, "alice", "go").text)
}

func TestAlwaysRepeats(t *testing.T) {
	m := New(t)
	m.Always("alice", "ping", Say("pong"))

	assert.Equal(t, "pong", hear(m, "alice", "ping").text)
	assert.Equal(t, "pong", hear(m, "alice", "ping").text)
}

func TestTurnDoesNotEndWithAScriptWaiting(t *testing.T) {
	m := New(t)
	m.On("alice", "first", Shell("one"), Say("first done"))
	m.On("alice", "second", Shell("two"), Say("second done"))

	assert.Equal(t, "one", hear(m, "alice", "first").call.command)
	assert.Equal(t, reply{text: "first done", call: &call{kind: shellTool, command: "two"}}, hear(m, "alice", "second"))
	assert.Equal(t, reply{text: "second done"}, hear(m, "alice", "output"))
}

func TestFailCoversRetries(t *testing.T) {
	m := New(t)
	m.On("alice", "go", Fail(http.StatusBadRequest, "no"), Say("recovered"))

	assert.NotNil(t, hear(m, "alice", "go").failure)
	assert.NotNil(t, hear(m, "alice", "go").failure)
	assert.Equal(t, reply{text: "recovered"}, hear(m, "alice", "go\nplease"))
}

func TestOutageLeavesScriptsUntouched(t *testing.T) {
	m := New(t)
	m.On("alice", "go", Say("done"))
	end := m.Outage("alice", http.StatusInternalServerError, "down")

	assert.Equal(t, &failure{http.StatusInternalServerError, "down"}, hear(m, "alice", "go").failure)
	assert.Nil(t, hear(m, "bob", "go").failure)
	end()
	assert.Equal(t, reply{text: "done"}, hear(m, "alice", "go"))
}

func TestImproviseAnswersFromTheRequest(t *testing.T) {
	m := New(t)
	m.Improvise(func(r Request) []Step { return []Step{Say(r.Member + " heard " + r.New)} })

	assert.Equal(t, "alice heard ping", hear(m, "alice", "ping").text)
}
