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

func TestAnswersWakeTheLeadOnceAndReachThePeerWhoAsked(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex)
	screened := filepath.Join(c.Dir, "screened")
	c.WriteFile(filepath.Join(c.Home, ".claude/ciurma.json"),
		`{"wakeAfter": "10m", "hooks": {"MessageSend": [{"hooks": [{"type": "command", "command": "cat >> `+screened+`"}]}]}}`)
	m := c.model
	reviewer := func(name, agent string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": name, "agent": agent, "prompt": "review it"})
	}
	early, late := model.NewGate(), model.NewGate()
	m.On(team.Lead, "have it reviewed", reviewer("alice", "claude"), reviewer("bob", "codex"), model.Say("They are at it."))
	m.On("alice", "review it", early, model.Say("It is safe."))
	m.On("bob", "review it", late, model.Say("It is fast."))
	c.start("have it reviewed", "--agent", "claude", "--permission-mode", "manual")
	m.Await("bob", "review it")
	c.await(team.Lead, team.Idle)

	before := len(m.Requests(team.Lead))
	early.Open()
	c.awaitReason(team.Lead, "the answer of alice waits for bob to finish, so that they wake it once")
	late.Open()
	assert.Contains(t, m.Await(team.Lead, "It is fast.").New, "It is safe.")
	assert.Empty(t, c.await(team.Lead, team.Idle).Reason)
	assert.Len(t, m.Requests(team.Lead), before+1)

	const passedOn = "My final answer, after your message: "
	m.On("alice", "ask bob", send("bob", "which port?"), model.Say("I have asked."))
	m.On("bob", "which port?", model.Say("8080"))
	c.await("bob", team.Idle)
	c.Must("send", "alice", "ask bob")
	m.Await("alice", passedOn+"8080")
	m.Await(team.Lead, "The team has gone quiet")
	hooked, err := os.ReadFile(screened)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(hooked), passedOn), "it passes the hook, and has no echo")
}
