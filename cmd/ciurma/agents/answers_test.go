//go:build agents

package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// TestAnswersWakeTheLeadOnceAndReachThePeersWhoAsked has a teammate of each kind.
func TestAnswersWakeTheLeadOnceAndReachThePeersWhoAsked(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	screened := filepath.Join(c.Dir, "screened")
	c.WriteFile(filepath.Join(c.Home, ".claude/ciurma.json"),
		`{"wakeAfter": "10m", "hooks": {"MessageSend": [{"hooks": [{"type": "command", "command": "cat >> `+screened+`"}]}]}}`)
	m := c.model
	reviewer := func(name, agent string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": name, "agent": agent, "prompt": "review it"})
	}
	early, late := model.NewGate(), model.NewGate()
	m.On(team.Lead, "have it reviewed", reviewer("alice", "claude"), reviewer("bob", "codex"), reviewer("carol", "opencode"), model.Say("They are at it."))
	m.On("alice", "review it", early, model.Say("It is safe."))
	m.On("bob", "review it", early, model.Say("It is fast."))
	m.On("carol", "review it", late, model.Say("It is tested."))
	c.start("have it reviewed", "--agent", "claude", "--permission-mode", "manual")
	m.Await("carol", "review it")
	c.await(team.Lead, team.Idle)

	before := len(m.Requests(team.Lead))
	early.Open()
	c.awaitReason(team.Lead, "the answers of alice, bob wait for carol to finish, so that they wake it once")
	assert.Equal(t, 2, c.member(team.Lead).Unread)
	late.Open()
	woken := m.Await(team.Lead, "It is tested.")
	assert.Contains(t, woken.New, "It is safe.")
	assert.Contains(t, woken.New, "It is fast.")
	assert.Empty(t, c.await(team.Lead, team.Idle).Reason)
	assert.Len(t, m.Requests(team.Lead), before+1)

	// Three peers ask each other in a ring, each while the next is idle.
	const passedOn = "My final answer, after your message: "
	m.On("alice", "ask bob", send("bob", "which port?"), model.Say("I have asked."))
	second, third, fourth := model.NewGate(), model.NewGate(), model.NewGate()
	m.On("bob", "which port?", second, send("carol", "which host?"), model.Say("8080"))
	m.On("carol", "which host?", third, send("alice", "which user?"), model.Say("localhost"))
	m.On("alice", "which user?", fourth, model.Say("root"))
	c.Must("send", "alice", "ask bob")
	m.Await("bob", "which port?")
	c.await("alice", team.Idle)
	second.Open()
	m.Await("alice", passedOn+"8080")
	c.await("alice", team.Idle)
	third.Open()
	m.Await("bob", passedOn+"localhost")
	fourth.Open()
	m.Await("carol", passedOn+"root")
	assert.Contains(t, m.Await(team.Lead, "The team has gone quiet").New, "localhost", "it was not told so before")
	assert.Equal(t, 3, strings.Count(c.Must("log"), passedOn))
	hooked, err := os.ReadFile(screened)
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(string(hooked), passedOn))
}
