//go:build agents

package agents_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestATeammateIsHandedFromVendorToVendor(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	m := c.model
	c.WriteFile("README", "A ship.")
	c.commitAll()
	c.start()
	c.Must("task", "add", "rig the mast")
	m.On("ana", "get to work", claim("1"), model.Shell("touch mast && git add mast && git commit -qm mast && touch sail"), model.Say("Half rigged."))
	c.Must("spawn", "ana", "--agent", "claude", "--model", "opus", "--worktree", "--prompt", "get to work", "--", "--allowedTools", "Bash")
	m.Await("ana", "get to work")
	before := c.await("ana", team.Idle)
	endOutage := m.Outage("ana", http.StatusBadRequest, "prompt is too long: 250000 tokens > 200000 maximum")
	c.Must("send", "ana", "and the sail")
	c.await("ana", team.Failed)
	endOutage()

	answer := "Half rigged."
	awaitFirst := func(note string) {
		first := m.Await("ana", note)
		for _, part := range []string{"> user: get to work", "task 1: rig the mast", "> " + answer, "touch mast", "> mast, sail"} {
			assert.Contains(t, first.New, part, note)
		}
	}
	for _, agent := range []string{"opencode", "codex"} {
		note := "over to " + agent
		m.On("ana", note, model.Team("task_list", nil), model.Say("Rigging, as "+agent+"."))
		c.Must("restart", "ana", "--fresh", "--agent", agent, "--note", note)
		awaitFirst(note)
		answer = "Rigging, as " + agent + "."
		now := c.await("ana", team.Idle)
		assert.Equal(t, []string{agent, before.Pane, "manual"}, []string{now.Agent, now.Pane, now.Mode})
		assert.NotEqual(t, before.Conversation, now.Conversation)
		assert.Greater(t, now.Tokens.Spent(), before.Tokens.Spent())
		before = now
	}
	assert.Regexp(t, "(?s)ana says: Half rigged.*ana says: Rigging, as opencode.*ana says: Rigging, as codex", c.Must("log", "ana"))

	m.On("ana", "over to a typo", model.Fail(http.StatusBadRequest, "no such model"))
	c.Run("restart", "ana", "--fresh", "--agent", "claude", "--model", "opsu", "--note", "over to a typo") // it may not wait for the failure
	awaitFirst("over to a typo")
	c.awaitOutput("ana keeps its old conversation", "log")
	c.Must("send", "ana", "still there?")
	assert.Contains(t, m.Await("ana", "still there?").All, "over to codex")
	assert.Equal(t, before.Conversation, c.await("ana", team.Idle).Conversation)
}

func TestTheLeadIsHandedOverInItsTerminal(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex)
	m := c.model
	m.On(team.Lead, "steer the ship", model.Team("spawn_teammate", model.Args{"name": "w", "agent": "worker", "prompt": "Wait."}), model.Say("At the helm."))
	terminal := c.Tmux("new-session", "-d", "-x", "120", "-y", "40", "-P", "-F", "#{pane_id}",
		"ciurma start 'steer the ship' --team crew --agent claude --permission-mode manual --teammate-mode in-process")
	c.AwaitScreen(terminal, "At the helm.")
	worker := c.await("w", team.Idle)

	m.On(team.Lead, "You take over", model.Team("restart_teammate", model.Args{"name": team.Lead}), model.Say("I have the helm."))
	c.Must("restart", team.Lead, "--fresh", "--agent", "codex")
	assert.Contains(t, m.Await(team.Lead, "You take over").New, "> user: steer the ship")
	m.Await(team.Lead, "only the user may hand the lead over")
	c.AwaitScreen(terminal, "I have the helm.")
	assert.Equal(t, worker.PID, c.member("w").PID)
}
