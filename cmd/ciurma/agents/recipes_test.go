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

// These are the recipes of docs/getting-started.md, with the files that it says to copy.

func (c *crew) copyExample(name, to string) {
	c.t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../docs/examples", name))
	require.NoError(c.t, err)
	c.WriteFile(to, string(data))
}

func TestRecipeAParallelReview(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	angles := []string{"security", "performance", "test"}
	var hiring []model.Step
	for _, angle := range angles {
		role := angle + "-reviewer"
		c.copyExample("agents/"+role+".md", ".claude/agents/"+role+".md")
		hiring = append(hiring, model.Team("spawn_teammate", model.Args{"name": angle, "role": role, "prompt": "Review this branch."}))
		c.model.On(angle, "Review this branch.", model.Say("One "+angle+" finding."))
	}
	c.model.On(team.Lead, "three teammates", hiring...)
	c.start("--agent", "claude", "--permission-mode", "manual", "Review this branch with three teammates")

	for _, angle := range angles {
		c.model.Await(team.Lead, "One "+angle+" finding.")
		assert.NotContains(t, c.model.Requests(angle)[0].Tools, "Edit")
		assert.Equal(t, angle+"-reviewer", c.member(angle).Role)
	}
}

func TestRecipeRivalExplanations(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	ring := []string{"dns", "proxy", "timeout", "pool", "kernel"}
	var hiring []model.Step
	for i, name := range ring {
		hiring = append(hiring, spawn(name, "Argue that the cause is "+name))
		steps := []model.Step{model.Say("I concede, says " + name)}
		if i+1 < len(ring) {
			steps = append([]model.Step{send(ring[i+1], "Disprove this.")}, steps...)
		}
		m.On(name, "Disprove this.", steps...)
	}
	m.On(team.Lead, "five teammates", hiring...)
	c.start("--agent", "claude", "--permission-mode", "manual", "Spawn five teammates")
	for _, name := range ring {
		m.Await(name, "Argue that")
		c.await(name, team.Idle)
	}
	c.await(team.Lead, team.Idle)
	before := len(m.Requests(team.Lead))

	c.Must("send", ring[0], "Disprove this.")
	verdict := m.Await(team.Lead, "I concede")
	assert.Equal(t, len(ring), strings.Count(verdict.New, "I concede"), "the lead gets every answer together")
	assert.Len(t, m.Requests(team.Lead), before+1, "and is woken once")
}

func TestRecipeAFeatureAcrossWorktreesWithATestGate(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.copyExample("hooks/test-gate.sh", ".claude/hooks/test-gate.sh")
	c.copyExample("settings.json", ".claude/settings.json")
	c.WriteFile("Makefile", "test:\n\tgrep -q PRIMARY schema.sql\n")
	require.NoError(t, c.Command("sh", "-c", "git init -q && git add . && git commit -qm first").Run())
	c.WriteFile(c.Home+"/.claude/settings.json", allowShell)
	commit := func(line, file string) model.Step {
		return model.Shell("echo " + line + " >> " + file + " && git add -A && git commit -qm " + file)
	}
	hire := func(name, task string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": name, "prompt": "Do your task.", "task": task, "worktree": true})
	}
	m.On(team.Lead, "Add CSV export",
		model.Team("task_create", model.Args{"subject": "schema", "files": []string{"*.sql"}}),
		model.Team("task_create", model.Args{"subject": "api", "blocked_by": []string{"1"}, "files": []string{"*.go"}}),
		hire("api", "2"), hire("schema", "1"))
	m.On("schema", "Task 1 is assigned", claim("1"), commit("TABLE", "schema.sql"), complete("1"), commit("PRIMARY", "schema.sql"), complete("1"), model.Say("The schema is in."))
	m.On("api", "Your task 2 is ready now", claim("2"), commit("$(tail -n 1 schema.sql)", "api.go"), complete("2"), model.Say("The API is in."))
	m.On(team.Lead, "The API is in.", model.Shell("git merge ciurma/crew/api && touch merged"))
	c.start("--agent", "claude", "--permission-mode", "acceptEdits", "Add CSV export")

	m.Await("schema", "The task stays open because `make test` fails")
	m.Await(team.Lead, "The API is in.")
	c.awaitFile("merged")
	api, err := os.ReadFile(filepath.Join(c.Dir, "api.go"))
	require.NoError(t, err)
	assert.Equal(t, "PRIMARY\n", string(api), "the dependent started from its blocker's code")

	tree := c.member("api").Worktree.Path
	assert.NotContains(t, c.Run("stop").Stderr, "kept the worktree")
	assert.NoDirExists(t, tree)
}
