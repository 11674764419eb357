//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// TestResultsPassFromVendorToVendor has each agent write its calls as for Claude
// Code's own tools, which it might refuse by the schema before ciurma saw them.
func TestResultsPassFromVendorToVendor(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	m := c.model
	update := func(id int, key string, value any) model.Step {
		return model.Team("task_update", model.Args{"taskId": id, key: value, "activeForm": "Working"})
	}
	create := func(subject, owner string) model.Step {
		return model.Team("task_create", model.Args{"subject": subject, "owner": owner})
	}
	hire := func(name, agent string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": name, "agent": agent, "prompt": "Wait for your task.", "description": "a hand", "subagent_type": "general-purpose"})
	}
	m.On(team.Lead, "build it together",
		create("design", team.Lead), create("implement", "coder"), create("review", "reviewer"), create("ship", "shipper"),
		update(2, "addBlockedBy", []int{1}), update(2, "addBlocks", []string{"3"}), update(4, "addBlockedBy", []string{"3"}),
		hire("coder", "codex"), hire("reviewer", "opencode"), update(1, "status", "completed"), model.Say("Use a trie."))
	m.On("coder", "> Use a trie.", model.Team("task_claim", model.Args{"id": 2}), update(2, "status", "completed"), model.Say("It is in trie.go."))
	m.On("reviewer", "> It is in trie.go.", update(3, "status", "in_progress"), model.Team("send_message", model.Args{"recipient": "coder", "content": "it is sound"}),
		model.Team("task_update", model.Args{"id": 3, "status": "completed", "result": "No faults."}), model.Say("Reviewed."))
	c.start("build it together", "--agent", "claude", "--permission-mode", "manual")

	m.Await(team.Lead, "It is kept for coder, who is not spawned yet")
	m.Await(team.Lead, "not spawned: task 4 for shipper.")
	assert.Contains(t, m.Await("reviewer", "Claimed task 3").New, "result of task 2, from coder:")
	m.Await("coder", "it is sound")
	c.awaitOutput("result of task 3, from reviewer:\n> No faults.", "task", "show", "4")
}
