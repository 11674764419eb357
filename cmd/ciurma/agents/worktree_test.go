//go:build agents

package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// commitAll makes the project a repository, with what it holds now as the one commit.
func (c *crew) commitAll() {
	c.t.Helper()
	require.NoError(c.t, c.Command("sh", "-c", "git init -q && git add . && git commit -qm launch").Run())
}

// stageAll has a member's git take all that it can, and print that between brackets.
var stageAll = model.Shell(`git add -A; printf 'staged[%s]' "$(git status --porcelain)"`)

func TestAClaudeInAWorktreeHasTheProjectsSettings(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m, log := c.model, filepath.Join(c.Home, "fired")
	c.WriteFile(".gitignore", ".claude/\n")
	c.WriteFile("CLAUDE.md", "An old note.")
	c.commitAll()
	const settings = `{"permissions": %s, "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/note %s"}]}]}}`
	c.WriteFile(".claude/settings.json", fmt.Sprintf(settings, `{"deny": ["Bash(echo:*)", "Read(/`+c.Dir+`/key)"]}`, "project"))
	c.WriteFile(".claude/settings.local.json", fmt.Sprintf(settings, `{"allow": ["Bash"]}`, "local"))
	c.WriteFile(".claude/hooks/note", "#!/bin/sh\necho $1 ${PWD##*/} >>"+log+"\n")
	c.WriteFile(".claude/rules/style.md", "An ignored rule.")
	c.WriteFile("CLAUDE.md", "An uncommitted note.")
	c.WriteFile("CLAUDE.local.md", "An untracked note.")
	m.On("ana", "try it", model.Shell("echo unguarded"), stageAll)
	c.start()
	spawn := c.Run("spawn", "ana", "--agent", "claude", "--worktree", "--prompt", "try it")

	require.Contains(t, spawn.Stderr, "deny rules that name your checkout do not cover the worktree: Read(")
	m.Await("ana", "echo unguarded has been denied")
	request := m.Await("ana", "staged[]")
	for _, text := range []string{"An ignored rule.", "An uncommitted note.", "An untracked note."} {
		assert.Contains(t, string(request.Body), text)
	}
	fired, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Contains(t, []string{"project ana\nlocal ana\n", "local ana\nproject ana\n"}, string(fired))

	tree := c.await("ana", team.Idle).Worktree.Path
	c.WriteFile(tree+"/.claude/settings.json", "{}")
	c.Must("restart", "ana")
	m.On("ana", "once more", model.Shell("echo widened"))
	c.Must("send", "ana", "once more")
	m.Await("ana", "echo widened has been denied")
	assert.Contains(t, c.Run("stop").Stderr, "uncommitted changes: .claude/settings.json.set-aside")
}

func TestCodexAndOpenCodeInAWorktreeHaveTheProjectsSettings(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	m := c.model
	c.WriteFile("README", "")
	c.commitAll()
	c.WriteFile("AGENTS.md", "An untracked note.")
	c.WriteFile("AGENTS.override.md", "An untracked override.")
	c.WriteFile(".codex/config.toml", `model = "the-projects"`)
	c.WriteFile("opencode.json", `{"permission": {"webfetch": "deny"}}`)
	c.WriteFile(".agents/skills/knots/SKILL.md", "---\nname: knots\ndescription: An untracked skill.\n---\n")
	m.On("codex", "try it", stageAll)
	c.start()
	var spawns sync.WaitGroup
	for _, agent := range []string{"codex", "opencode"} {
		spawn := c.Command("ciurma", "spawn", agent, "--agent", agent, "--worktree", "--permission-mode", "bypassPermissions", "--prompt", "try it")
		spawns.Go(func() {
			out, err := spawn.CombinedOutput()
			assert.NoError(t, err, "%s", out)
		})
	}
	spawns.Wait()

	codex := m.Await("codex", "staged[]")
	assert.Equal(t, "the-projects", codex.Model)
	assert.Contains(t, string(codex.Body), "An untracked override.")
	openCode := m.Await("opencode", "try it")
	assert.NotContains(t, openCode.Tools, "webfetch")
	assert.Contains(t, string(openCode.Body), "An untracked note.")
	assert.Contains(t, string(openCode.Body), "An untracked skill.")
	assert.NotContains(t, c.Run("stop").Stderr, "kept the worktree")
}
