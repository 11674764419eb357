//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestThreeVendorsPassATaskChainAlong(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	m := c.model
	hire := func(name, agent string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": name, "agent": agent, "prompt": "Wait for your task."})
	}
	assign := func(subject, owner, after string) model.Step {
		return model.Team("task_create", model.Args{"subject": subject, "owner": owner, "blocked_by": []string{after}})
	}
	m.On(team.Lead, "build it together",
		model.Team("task_create", model.Args{"subject": "design", "owner": team.Lead}), claim("1"),
		hire("coder", "codex"), hire("reviewer", "opencode"),
		assign("implement", "coder", "1"), assign("review", "reviewer", "2"),
		complete("1"), model.Say("Designed."))
	m.On("coder", "Your task 2 is ready now", claim("2"), send("reviewer", "look hard at the parser"), complete("2"), model.Say("Implemented."))
	m.On("reviewer", "Your task 3 is ready now", claim("3"), send("coder", "the parser is sound"), complete("3"), model.Say("Reviewed: no faults."))
	c.start("build it together", "--agent", "claude", "--model", "opus", "--permission-mode", "manual")

	assert.NotContains(t, m.Await("coder", "Wait for your task.").Model, "opus", "one vendor's model is not another's")
	assert.Equal(t, "m1", m.Await("reviewer", "Wait for your task.").Model)
	m.Await("reviewer", "look hard at the parser")
	m.Await("coder", "the parser is sound")
	m.Await(team.Lead, "Implemented.")
	m.Await(team.Lead, "Reviewed: no faults.")
	c.Must("wait")
	c.followTheLead("coder", "reviewer")

	c.Must("stop")
	c.AwaitNoLeftovers()
}
