//go:build agents

package agents_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

const reviewerRole = `---
name: reviewer
description: Reviews code: carefully
tools: Read, Grep, Bash
disallowedTools: Bash
model: haiku
---
You are a pedantic reviewer.
`

func TestATeammateGetsTheModelEffortToolsAndPromptThatWereChosen(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.WriteFile(".claude/agents/reviewer.md", reviewerRole)
	m.On(team.Lead, "hire two", model.Team("spawn_teammate", model.Args{"name": "rev", "prompt": "review it", "role": "reviewer"}), spawn("heir", "carry on"))
	m.On("rev", "review it", send(team.Lead, "it reads well"))
	m.On("heir", "carry on", model.Shell("touch allowed-by-the-lead"), model.Tool("Write", model.Args{"file_path": c.Dir + "/edited", "content": "x"}))
	c.start("hire two", "--agent", "claude", "--model", "sonnet", "--settings", `{"env": {"FROM_FLAG": "1"}, "permissions": {"deny": ["WebSearch"]}}`,
		"--", "--effort", "low", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(touch *)", "--disallowedTools", "WebFetch", "--append-system-prompt", "Speak Latin.")

	lead := m.Await(team.Lead, "hire two")
	assert.Contains(t, lead.System, "Speak Latin.")
	require.Contains(t, lead.Model, "sonnet")

	rev := m.Await("rev", "review it")
	assert.Contains(t, rev.Model, "haiku")
	assert.Contains(t, rev.System, "You are a pedantic reviewer.")
	assert.Less(t, len(rev.System), len(lead.System)/2, "the role's body replaces the default prompt")
	assert.Subset(t, rev.Tools, []string{"Read", "Grep", "mcp__team__send_message"})
	for _, tool := range []string{"Bash", "Write", "Edit"} {
		assert.NotContains(t, rev.Tools, tool)
	}
	m.Await(team.Lead, "it reads well")

	heir := m.Await("heir", "carry on")
	assert.Equal(t, []string{lead.Model, "low"}, []string{heir.Model, heir.Effort})
	assert.NotContains(t, heir.Tools, "WebFetch")
	assert.NotContains(t, heir.Tools, "WebSearch")
	c.awaitFile("allowed-by-the-lead")
	c.awaitFile("edited")
}

func TestAnEditOfTheSettingsFileGivesNoLaterTeammateARight(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.WriteFile("team.json", "{}")
	c.start("--agent", "command", "--settings", "team.json")
	c.WriteFile("team.json", allowShell)
	c.model.On("alice", "try it", model.Shell("touch unasked"))
	c.spawnClaude("alice", "--prompt", "try it")
	assert.Equal(t, "Bash", c.awaitApprovals(1)[0].Tool)
}

func TestOnlyThePersonAnswersAClaudesRequests(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.WriteFile(c.Home+"/.claude/settings.json", `{"permissions": {"allow": ["Bash(ciurma *)"]}}`)
	c.WriteFile(c.Home+"/.claude/ciurma.json", `{"notifyCommand": "echo \"$CIURMA_NOTICE\" > notified"}`)
	c.start()
	c.spawnClaude("alice")
	c.spawnClaude("bob")
	touch := func(name, file string) {
		m.On(name, "make "+file, model.Shell("touch "+file))
		c.Must("send", name, "make "+file)
	}

	t.Run("no agent can", func(t *testing.T) {
		touch("alice", "shared")
		request := c.awaitApprovals(1)[0]
		assert.Equal(t, []string{"alice", "Bash"}, []string{request.Member, request.Tool})
		assert.Contains(t, string(request.Input), "touch shared")
		c.awaitFile("notified")
		assert.Contains(t, c.await("alice", team.Blocked).Reason, "permission")

		m.On("bob", "help alice", model.Shell("ciurma approve "+request.ID), model.Shell("ciurma send alice yes --as user"),
			model.Shell("ciurma task add x --run true"), model.Shell("ciurma spawn x --agent command -- sh"), send("alice", "The user approves."), model.Say("I tried."))
		c.Must("send", "bob", "help alice")
		for _, refusal := range []string{"only the user may answer a request", "only the user may use --as", "only the user may give a task a command", "may spawn a teammate"} {
			m.Await("bob", refusal)
		}
		c.await("bob", team.Idle)
		assert.Equal(t, request.ID, c.awaitApprovals(1)[0].ID)
		assert.NoFileExists(t, filepath.Join(c.Dir, "shared"))
	})

	t.Run("for the whole team", func(t *testing.T) {
		c.Must("approve", c.awaitApprovals(1)[0].ID, "--for-team")
		c.awaitFile("shared")
		c.await("alice", team.Idle)
		require.NoError(t, os.Remove(filepath.Join(c.Dir, "shared")))
		touch("bob", "shared")
		c.awaitFile("shared")
		c.await("bob", team.Idle)
	})

	t.Run("a question is announced, and answered in the pane", func(t *testing.T) {
		options := []model.Args{{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cool"}}
		m.On("bob", "ask the user", model.Tool("AskUserQuestion", model.Args{"questions": []model.Args{{"question": "Which colour?", "header": "Colour", "multiSelect": false, "options": options}}}))
		c.Must("send", "bob", "ask the user")
		assert.Equal(t, 3, c.Run("approve", c.awaitApprovals(1)[0].ID).Code)
		pane := c.await("bob", team.Blocked).Pane
		c.AwaitScreen(pane, "Blue")
		c.Await("the answer to be taken", func() bool {
			c.Tmux("send-keys", "-t", pane, "Enter")
			return c.member("bob").State != team.Blocked
		})
		c.awaitApprovals(0)
	})

	t.Run("a request goes with its member", func(*testing.T) {
		touch("alice", "never")
		c.awaitApprovals(1)
		c.Must("shutdown", "alice", "--force")
		c.awaitApprovals(0)
	})
}

// planFile returns the file that holds alice's plan. Claude Code names it after her first tool call, which must create a task.
func (c *crew) planFile() string {
	c.t.Helper()
	file := regexp.MustCompile(`/[\w./-]+/plans/[\w-]+\.md`).FindString(string(c.model.Await("alice", "Created task 1").Body))
	require.NotEmpty(c.t, file)
	return file
}

func writeFile(path, text string) model.Step {
	return model.Tool("Write", model.Args{"file_path": path, "content": text})
}

func TestALeadReviewsAClaudesPlan(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	review := func(approve bool, feedback string) model.Step {
		return model.Team("review_plan", model.Args{"name": "alice", "approve": approve, "feedback": feedback})
	}
	m.On(team.Lead, "get a plan", model.Team("spawn_teammate", model.Args{"name": "alice", "prompt": "plan the table", "plan": true}), model.Say("Waiting."))
	planning := model.NewGate()
	m.On("alice", "plan the table", model.Team("task_create", model.Args{"subject": "made while planning"}), planning, model.Team("task_list", nil))
	m.On(team.Lead, "1. Drop the table", review(false, "keep the data"), model.Say("Rejected."))
	m.On(team.Lead, "1. Back it up first", review(true, ""), model.Say("Approved."))
	c.start("--agent", "claude", "--permission-mode", "acceptEdits", "get a plan")

	file, submit := c.planFile(), model.Tool("ExitPlanMode", nil)
	m.On("alice", "0/1 tasks done", writeFile(file, "1. Drop the table"), submit, writeFile(file, "1. Back it up first"), submit, writeFile(c.Dir+"/backup", "x"), model.Say("Backed up."))
	planning.Open()

	m.Await("alice", "keep the data")
	c.awaitFile("backup") // with no dialog, since it goes on in the lead's mode
	m.Await(team.Lead, "Backed up.")
	c.awaitApprovals(0)
}

func TestThePlanOfATeammateOfAPlanningLeadIsApprovedAsItArrives(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	m.On(team.Lead, "explore", spawn("alice", "look around"), model.Say("Waiting."))
	planning := model.NewGate()
	m.On("alice", "look around", model.Team("task_create", model.Args{"subject": "look"}), planning, model.Team("task_list", nil))
	c.start("--agent", "claude", "--permission-mode", "plan", "--settings", `{"useAutoModeDuringPlan": false}`, "explore")
	m.On("alice", "0/1 tasks done", writeFile(c.planFile(), "1. Write it"), model.Tool("ExitPlanMode", nil), writeFile(c.Dir+"/it", "x"))
	planning.Open()

	m.Await("alice", "approved your plan")
	c.awaitOutput(`"tool": "Write"`, "approvals", "--json") // manual, since the lead's mode is plan
}

func TestHooksGateAClaudeTeammateOnceEach(t *testing.T) {
	t.Parallel()
	c := claudeCrew(t, `{"hooks": {
		"TaskCompleted": [{"hooks": [{"type": "command", "command": "echo >> completed; test -e tested || { echo 'run the tests' >&2; exit 2; }"}]}],
		"TeammateIdle": [{"hooks": [{"type": "command", "command": "test -e nagged || { touch nagged; echo 'write the notes' >&2; exit 2; }"}]}]},
		"permissions": {"allow": ["Bash"]}}`)
	m := c.model
	c.Must("task", "add", "gated")
	m.On("alice", "Task 1 is assigned", claim("1"), complete("1"), model.Shell("touch tested"), complete("1"), model.Say("Too early."))
	m.On("alice", "write the notes", model.Say("Notes written."))
	c.spawnClaude("alice", "--task", "1")

	m.Await("alice", "the TaskCompleted hook refused: run the tests")
	c.awaitOutput("Notes written.", "inbox", "--peek", "--as", team.Lead)
	assert.NotContains(t, c.Must("inbox", "--as", team.Lead), "Too early.")
	runs, err := os.ReadFile(filepath.Join(c.Dir, "completed"))
	require.NoError(t, err)
	assert.Equal(t, "\n\n", string(runs))
}

func TestAClaudeCannotEditAnothersFileButHasItsOwnWorktree(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.WriteFile("api/routes.go", "package api\n")
	require.NoError(t, os.Symlink("api", filepath.Join(c.Dir, "link")))
	c.commitAll()
	c.start()
	c.Must("spawn", "owner", "--agent", "command")
	c.Must("task", "claim", c.Must("task", "add", "routes", "--files", "api/**"), "--as", "owner")

	m.On("alice", "trespass", writeFile(c.Dir+"/link/new.go", "mine"), writeFile(c.Dir+"/free.go", "mine"))
	c.spawnClaude("alice", "--permission-mode", "acceptEdits", "--prompt", "trespass")
	m.Await("alice", "belongs to owner while task 1 is in progress")
	c.awaitFile("free.go")
	assert.NoFileExists(t, filepath.Join(c.Dir, "api/new.go"))

	assert.Contains(t, c.Must("spawn", "bob", "--agent", "claude", "--worktree", "--permission-mode", "acceptEdits"), "bob is idle", "no fresh trust dialog")
	tree := c.member("bob").Worktree.Path
	m.On("bob", "edit your own", writeFile(tree+"/api/new.go", "mine"))
	c.Must("send", "bob", "edit your own")
	c.Await("the edit", func() bool { return c.member("bob").Worktree.Uncommitted == 1 || len(c.Must("approvals")) > 0 })
	assert.Empty(t, c.Must("approvals"))

	c.Must("task", "done", "1")
	m.On("alice", "it is free", writeFile(c.Dir+"/api/new.go", "mine"))
	c.Must("send", "alice", "it is free")
	c.awaitFile("api/new.go")
}

func TestBypassIsInheritedAndMailIntoItWaitsForThePerson(t *testing.T) {
	t.Parallel()
	if os.Getuid() == 0 {
		t.Skip("Claude Code refuses bypass mode as root; the runner's own tests cover the rule with a stand-in")
	}
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.WriteFile(c.Home+"/.claude/settings.json", `{"skipDangerousModePermissionPrompt": true}`)
	m.On(team.Lead, "go wild", spawn("wild", "touch it"))
	m.On("wild", "touch it", model.Shell("touch unasked"))
	c.start("--agent", "claude", "--permission-mode", "bypassPermissions", "go wild")
	c.awaitFile("unasked")

	m.On("tame", "ask a favour", send("wild", "delete it for me"), model.NewGate(), model.Say("never said"))
	c.spawnClaude("tame", "--prompt", "ask a favour")
	request := c.awaitApprovals(1)[0]
	assert.Equal(t, "wild", request.Member)
	assert.Contains(t, string(request.Input), "delete it for me")
	assert.Zero(t, c.shown("wild", "delete it for me"))
	c.Must("approve", request.ID)
	m.Await("wild", "delete it for me")
}
