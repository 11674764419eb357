//go:build agents

package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// A codexCrew is a crew with Codex installed.
type codexCrew struct{ *crew }

func newCodexCrew(t *testing.T) codexCrew {
	return codexCrew{newCrew(t, (*testkit.World).InstallCodex)}
}

func (c codexCrew) configPath() string { return filepath.Join(c.Home, ".codex", "config.toml") }

func (c codexCrew) config() string {
	data, err := os.ReadFile(c.configPath())
	require.NoError(c.t, err)
	return string(data)
}

// enter pastes a line, since Codex takes the Enter after fast typing for a newline.
func (c codexCrew) enter(name, line string) {
	pane := c.member(name).Pane
	c.Tmux("set-buffer", line, ";", "paste-buffer", "-p", "-t", pane)
	c.AwaitScreen(pane, "› "+line)
	c.Tmux("send-keys", "-t", pane, "Enter")
}

// sandboxOf returns the sandbox that a request last told the model of.
func (codexCrew) sandboxOf(r model.Request) string {
	const lead = "`sandbox_mode` is `"
	told := r.System + r.All
	name, _, _ := strings.Cut(told[strings.LastIndex(told, lead)+len(lead):], "`")
	return name
}

func TestCodexLeadsWithTheUsersOwnSettings(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	c.WriteFile(c.configPath(), "developer_instructions = \"Spell it colour.\"\n"+c.config())
	c.model.On(team.Lead, "--hire someone",
		model.Team("spawn_teammate", model.Args{"name": "alice", "prompt": "Count the oars."}), model.Say("Hired."))
	c.model.On("alice", "Count the oars.", model.Shell("touch oars"), model.Say("Twelve oars."))

	c.start("--agent", "codex", "please --hire someone", "--", "-m", "gpt-test", "-c", `model_reasoning_effort="high"`)

	lead, alice := c.model.Await(team.Lead, "Twelve oars."), c.model.Await("alice", "Count the oars.")
	for _, request := range []model.Request{lead, alice} {
		assert.Contains(t, request.System, "Spell it colour.")
		assert.Equal(t, []string{"gpt-test", "high", "workspace-write"}, []string{request.Model, request.Effort, c.sandboxOf(request)})
	}
	assert.Contains(t, lead.Tools, "mcp__team__spawn_teammate")
	assert.FileExists(t, filepath.Join(c.Dir, "oars"))
	c.AwaitScreen(c.member(team.Lead).Pane, "Hired.")
	assert.NotContains(t, c.config(), "mcp_servers")

	c.Must("stop")
	c.AwaitNoLeftovers()
}

func TestCodexShellIsTheMemberAndNeverThePerson(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	c.WriteFile(c.configPath(), c.config()+"\n[shell_environment_policy]\ninherit = \"core\"\n")
	c.model.On("alice", "in the sandbox", model.Shell("ciurma task add loot --run true"),
		model.Shell("env -u CIURMA_SPAWN ciurma task add loot --run true"))
	c.model.On("bob", "in the open", model.Shell("ciurma send team-lead ahoy; ciurma task add loot --run true"))
	c.start()

	c.Must("spawn", "alice", "--agent", "codex", "--prompt", "Try it in the sandbox.")
	c.Must("spawn", "bob", "--agent", "codex", "--prompt", "Try it in the open.", "--", "--yolo")

	c.model.Await("alice", "only the user may")
	if runtime.GOOS == "linux" { // where the sandbox hides its ancestors
		c.model.Await("alice", "cannot tell who is calling")
	}
	c.model.Await("bob", "only the user may")
	assert.Regexp(t, `bob.*\s*ahoy`, c.Must("inbox", "--peek", "--as", team.Lead))
}

func TestCodexPlansAndKeepsItsModeInANewConversation(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	c.model.On("alice", "Plan the refit.", model.Say("<proposed_plan>\nPaint it red.\n</proposed_plan>"))
	c.model.On("alice", "Blue, please.", model.Say("<proposed_plan>\nPaint it blue.\n</proposed_plan>"))
	c.model.On("alice", "The plan was approved.", model.Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: hull\n+blue\n*** Update File: deck\n@@\n-  4\n+  four\n*** End Patch\nEOF"), model.Say("Painted."))
	c.WriteFile("deck", "1\n2\n3\n  4\n5\n6\n")
	c.start()
	c.Must("spawn", "alice", "--agent", "codex", "--plan", "--prompt", "Plan the refit.")

	plan := c.awaitApprovals(1)[0]
	assert.JSONEq(t, `{"plan": "Paint it red.\n"}`, string(plan.Input))
	pane := c.await("alice", team.Blocked).Pane
	c.AwaitScreen(pane, "Paint it red.")
	c.AwaitScreen(pane, "Plan mode")
	c.Must("deny", plan.ID, "Blue, please.")
	c.awaitOutput("Paint it blue.", "approvals", "--json")
	c.Must("approve", c.awaitApprovals(1)[0].ID)

	c.awaitOutput("apply_patch", "approvals", "--json")
	patch := c.awaitApprovals(1)[0]
	assert.Contains(t, string(patch.Input), filepath.Join(c.Dir, "hull"))
	assert.Contains(t, c.Must("approvals"), "■ hull (new file) +1 -0\n  @@ -0,0 +1,1 @@\n  + blue")
	assert.Contains(t, c.Must("approvals"), "■ deck +1 -1\n  @@ -1,6 +1,6 @@\n    1\n    2\n    3\n  -   4\n  +   four\n    5\n    6\n")
	c.Must("approve", patch.ID)
	c.AwaitScreen(pane, "Painted.")
	assert.FileExists(t, filepath.Join(c.Dir, "hull"))
	assert.NotContains(t, c.Screen(pane), "Implement this plan?")

	c.await("alice", team.Idle)
	old := c.member("alice").Conversation
	c.enter("alice", "/new")
	c.Await("a new conversation", func() bool { return c.member("alice").Conversation != old })
	c.Must("send", "alice", "Still there?", "--wait")
	fresh := c.model.Await("alice", "Still there?")
	assert.NotContains(t, fresh.All, "Plan the refit.")
	assert.Contains(t, fresh.All, "Team recap: you are alice")
	assert.Contains(t, fresh.Tools, "mcp__team__send_message")
	assert.Equal(t, "read-only", c.sandboxOf(fresh))
}

func TestCodexKeepsItsToolCallAndItsMailThroughAnInterrupt(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	first, second := model.NewGate(), model.NewGate()
	c.model.On("alice", "Sound the depth.", first, model.Shell("echo $((6 * 7)) fathoms"), second)
	c.start()
	c.Must("spawn", "alice", "--agent", "codex", "--prompt", "Sound the depth.")

	c.model.Await("alice", "Sound the depth.")
	c.Must("send", "alice", "Mind the reef.")
	first.Open()
	c.model.Await("alice", "42 fathoms")

	c.Must("send", "alice", "Drop anchor.")
	c.Must("interrupt", "alice")
	last := c.model.Await("alice", "Drop anchor.")
	assert.Equal(t, 1, strings.Count(last.All, "Mind the reef."))
	assert.Equal(t, 1, strings.Count(last.All, "Drop anchor."))
	c.await("alice", team.Idle)
}

func TestCodexComesBackInItsSandboxWhenItsServerDies(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	c.start()
	c.Must("spawn", "alice", "--agent", "codex", "--prompt", "The word is marlinspike.")
	c.model.Await("alice", "marlinspike")
	before := c.await("alice", team.Idle)

	processes := c.Leftovers()
	server := slices.IndexFunc(processes, func(p testkit.Process) bool { return slices.Contains(p.Args, "app-server") })
	require.NoError(t, syscall.Kill(processes[server].PID, syscall.SIGKILL))
	c.awaitOutput("codex app-server ended", "log")
	c.Must("send", "alice", "What was the word?", "--wait")
	c.await("alice", team.Idle)
	c.enter("alice", "Say it again.")

	resumed := c.model.Await("alice", "Say it again.")
	assert.Equal(t, 1, strings.Count(resumed.All, "marlinspike"))
	assert.Contains(t, resumed.All, "Team recap: you are alice")
	assert.Equal(t, "read-only", c.sandboxOf(resumed))
	assert.NotEqual(t, before.PID, c.member("alice").PID)
}

func TestCodexTrustsOnlyWhatThePersonDoes(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	c.WriteFile(c.configPath(), strings.Replace(c.config(), fmt.Sprintf("[projects.%q]", c.Dir), `[projects."/elsewhere"]`, 1))
	c.WriteFile(".claude/agents/scout.md", "---\nname: scout\ndescription: Looks about.\ndisallowedTools: Edit, Write\n"+
		"mcpServers:\n  - spare:\n      command: ciurma\n      args: [mcp]\n      env: {HOME: \"${HOME}\"}\n---\nYou keep a lookout.\n")
	c.commitAll()
	c.start()
	c.Must("spawn", "alice", "--agent", "codex")
	assert.Contains(t, c.await("alice", team.Blocked).Reason, "trust the folder")
	c.Must("stop", "--force")

	c.Must("trust")
	c.start()
	c.Must("spawn", "bob", "--agent", "codex", "--role", "scout", "--worktree", "--permission-mode", "acceptEdits", "--prompt", "Look about.")

	request := c.model.Await("bob", "Look about.")
	assert.Contains(t, request.System, "You keep a lookout.")
	assert.Contains(t, string(request.Body), "mcp__spare")
	assert.Equal(t, "read-only", c.sandboxOf(request))
	assert.NotContains(t, c.config(), c.Dir)
}
