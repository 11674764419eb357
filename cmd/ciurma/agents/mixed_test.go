//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// TestThreeVendorsPassATaskChainAlong has each agent write some calls as for Claude
// Code's own tools, which it might refuse by the schema before ciurma saw them.
func TestThreeVendorsPassATaskChainAlong(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	m := c.model
	hire := func(name, agent string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": name, "agent": agent, "prompt": "Wait for your task.", "subagent_type": "general-purpose"})
	}
	assign := func(subject, owner string, after int) model.Step {
		return model.Team("task_create", model.Args{"subject": subject, "owner": owner, "addBlockedBy": []int{after}})
	}
	finish := func(id int) model.Step {
		return model.Team("task_update", model.Args{"taskId": id, "status": "completed", "activeForm": "Finishing"})
	}
	m.On(team.Lead, "build it together",
		model.Team("task_create", model.Args{"subject": "design", "owner": team.Lead}), claim("1"),
		assign("implement", "coder", 1), hire("coder", "codex"),
		hire("reviewer", "opencode"), assign("review", "reviewer", 2),
		finish(1), model.Say("Designed."))
	m.On("coder", "> Designed.", claim("2"), send("reviewer", "look hard at the parser"), finish(2), model.Say("Implemented."))
	m.On("reviewer", "> Implemented.", claim("3"), send("coder", "the parser is sound"), finish(3), model.Say("Reviewed: no faults."))
	c.start("build it together", "--agent", "claude", "--model", "opus", "--permission-mode", "manual")

	assert.NotContains(t, m.Await("coder", "Wait for your task.").Model, "opus", "one vendor's model is not another's")
	assert.Equal(t, "m1", m.Await("reviewer", "Wait for your task.").Model)
	m.Await(team.Lead, "It is kept for coder, who is not spawned yet")
	m.Await("reviewer", "look hard at the parser")
	m.Await("coder", "the parser is sound")
	m.Await(team.Lead, "Implemented.")
	m.Await(team.Lead, "Reviewed: no faults.")
	c.Must("wait")
	assert.Contains(t, c.Must("task", "show", "3"), "result of task 3, from reviewer:\n> Reviewed: no faults.")
	c.followTheLead("coder", "reviewer")

	c.Must("stop")
	c.AwaitNoLeftovers()
}
