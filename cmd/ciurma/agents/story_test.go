//go:build agents

package agents_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func spawn(name, prompt string) model.Step {
	return model.Team("spawn_teammate", model.Args{"name": name, "prompt": prompt})
}

func claim(id string) model.Step { return model.Team("task_claim", model.Args{"id": id}) }

func complete(id string) model.Step {
	return model.Team("task_update", model.Args{"id": id, "status": "completed"})
}

func send(to, text string) model.Step {
	return model.Team("send_message", model.Args{"to": to, "message": text})
}

// TestATeamOfClaudes is the main job from end to end, typed into a real tmux.
func TestATeamOfClaudes(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.WriteFile("CLAUDE.md", "The project's motto is festina lente.")
	m := c.model
	m.On(team.Lead, "a secret between us",
		model.Team("task_create", model.Args{"subject": "schema"}),
		spawn("alice", "You design schemas."), spawn("bob", "You write APIs."), spawn("carol", "You write docs."),
		model.Team("task_create", model.Args{"subject": "api", "blocked_by": []string{"1"}, "owner": "bob"}),
		model.Team("task_create", model.Args{"subject": "docs", "blocked_by": []string{"2"}}),
		model.Say("The team is at work."))
	m.On("alice", "Task 1 is ready and has no owner", claim("1"), complete("1"), send("bob", "mind the nullable column"), model.Say("The schema has three tables."))
	m.On("bob", "Your task 2 is ready now", claim("2"), complete("2"), model.Say("The API has five routes."))
	m.On("carol", "Task 3 is ready and has no owner", claim("3"), complete("3"), send(team.Lead, "the docs are up"), model.Say("Documented."))

	c.Tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", c.Dir)
	shell := c.Panes()[0]
	c.Tmux("send-keys", "-t", shell, "ciurma start --team crew --agent claude --teammate-mode tmux --permission-mode manual 'Use three teammates. This is a secret between us.'; echo exit=$?", "Enter")

	first := m.Await(team.Lead, "a secret between us")
	assert.Contains(t, first.Tools, "mcp__team__spawn_teammate")
	for _, rival := range []string{"SendMessage", "TaskCreate"} {
		assert.NotContains(t, first.Tools, rival)
	}
	briefed := m.Await("alice", "You design schemas.")
	assert.Contains(t, briefed.Tools, "mcp__team__send_message")
	assert.NotContains(t, briefed.Tools, "mcp__team__spawn_teammate")
	assert.Contains(t, string(briefed.Body), "festina lente")
	assert.NotContains(t, string(briefed.Body), "a secret between us")

	c.Must("wait", "--timeout", "55s")
	m.Await("bob", "mind the nullable column")
	m.Await(team.Lead, "The schema has three tables.")
	m.Await(team.Lead, "The API has five routes.")
	m.Await(team.Lead, "the docs are up")

	root := filepath.Join(c.Home, ".claude")
	var config struct {
		Members []struct{ Name, TmuxPaneID, BackendType string }
	}
	data, err := os.ReadFile(filepath.Join(root, "teams/crew/config.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &config))
	require.Len(t, config.Members, 4)
	for _, member := range config.Members[1:] {
		assert.Contains(t, c.Panes(), member.TmuxPaneID)
		assert.Equal(t, "tmux", member.BackendType)
	}

	c.await("carol", team.Idle)
	c.say("carol", "use British spelling")
	assert.NotContains(t, m.Await("carol", "use British spelling").New, "team-message", "what the person types is their own word")

	m.On("alice", "asked to shut down", model.Team("respond_shutdown", model.Args{"approve": true}))
	m.On("bob", "asked to shut down", model.Team("respond_shutdown", model.Args{"approve": false, "reason": "the tests still run"}))
	m.On(team.Lead, "dismiss two", model.Team("shutdown_teammate", model.Args{"name": "alice"}), model.Team("shutdown_teammate", model.Args{"name": "bob"}))
	alice := c.member("alice").Pane
	c.await(team.Lead, team.Idle)
	c.say(team.Lead, "dismiss two")
	m.Await(team.Lead, "alice has stopped (it agreed to shut down)")
	assert.NotContains(t, c.Panes(), alice)
	m.Await(team.Lead, "bob declined to shut down: the tests still run")

	c.await("bob", team.Idle)
	c.await(team.Lead, team.Idle)
	c.say(team.Lead, "/exit")
	c.AwaitScreen(shell, "exit=0")
	assert.Contains(t, c.Screen(shell), "ciurma resume --team crew")
	assert.Equal(t, []string{shell}, c.Panes())
	assert.NoDirExists(t, filepath.Join(root, "teams/crew"))
	assert.FileExists(t, filepath.Join(root, "tasks/crew/3.json"))
	c.Tmux("kill-server")
	c.AwaitNoLeftovers()
}
