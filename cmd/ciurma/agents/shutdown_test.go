//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestShutdownOfAllAsksOnlyThoseWithSomethingToDo(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.model.On(team.Lead, "raise a crew", spawn("alice", "count the barrels"), spawn("bob", "man the pumps"))
	c.model.On("alice", "count the barrels", model.Say("Twelve barrels."))
	c.model.On("bob", "man the pumps", model.Tool("Bash", model.Args{"command": "sleep 600", "run_in_background": true}), model.Say("Pumping."))
	c.model.On("bob", "asked to shut down", model.Team("respond_shutdown", model.Args{"approve": false, "reason": "the pumps still run"}))
	c.model.On(team.Lead, "pay them off", model.Team("shutdown_teammate", model.Args{"name": "all"}))
	c.start("raise a crew", "--agent", "claude", "--permission-mode", "manual")
	c.model.Await(team.Lead, "Twelve barrels.")
	c.awaitReason("bob", "in the background")
	c.await("alice", team.Idle)

	c.Must("send", team.Lead, "pay them off")
	result := c.model.Await(team.Lead, "alice has stopped (shut down by team-lead)")
	assert.Contains(t, result.New, "bob declined to shut down: the pumps still run")
	assert.Len(t, c.model.Requests("alice"), 1)
	assert.NotContains(t, c.Must("log"), "system → team-lead: alice")
}
