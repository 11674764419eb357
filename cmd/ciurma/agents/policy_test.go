//go:build agents

package agents_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

const (
	managedSettings = "/etc/claude-code/managed-settings.json"
	managedServers  = "/etc/claude-code/managed-mcp.json"
	claudeTeamTool  = "mcp__team__send_message"
)

// administer writes an administrator's file, in an /etc that only this test sees, until the test ends.
func (c *crew) administer(t *testing.T, path, content string) {
	t.Helper()
	require.True(t, testkit.HasPrivateMounts())
	c.WriteFile(path, content)
	t.Cleanup(func() { require.NoError(t, os.Remove(path)) })
}

// tryOut spawns a teammate and has it answer. It returns what the spawn and status said, and the tools that the model was offered.
func (c *crew) tryOut(name, agent string) (remarks, why string, tools []string) {
	c.t.Helper()
	c.model.On(name, "say who you are", model.Say("I am "+name+"."))
	spawned := c.Run("spawn", name, "--agent", agent, "--prompt", "say who you are")
	require.Zero(c.t, spawned.Code, spawned.Stderr)
	assert.NotContains(c.t, spawned.Stdout, "/etc/", "a loss is said once, as a remark")
	tools = c.model.Await(name, "say who you are").Tools
	why = c.await(name, team.Idle).Reason
	c.Must("shutdown", name, "--force")
	return spawned.Stderr, why, tools
}

func TestAnAdministratorsChoicesAreKeptAndNamed(t *testing.T) {
	t.Parallel()
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		testkit.PrivateEtc(t)
		c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex)
		c.start()

		t.Run("no servers but theirs", func(t *testing.T) {
			c.administer(t, managedServers, `{"mcpServers": {}}`)
			remarks, why, tools := c.tryOut("ann", "claude")
			for _, said := range []string{remarks, why, c.Run("doctor").Stdout} {
				assert.Regexp(t, managedServers+" keeps out .* no team tools", said)
			}
			assert.NotContains(t, tools, claudeTeamTool)
			assert.Contains(t, c.Must("inbox", "--as", team.Lead), "I am ann.")
		})
		t.Run("our server by its command, and no hooks but theirs", func(t *testing.T) {
			c.administer(t, managedSettings, `{"allowManagedHooksOnly": true, "allowedMcpServers": [{"serverCommand": ["ciurma", "mcp"]}]}`)
			remarks, why, tools := c.tryOut("bo", "claude")
			for _, said := range []string{remarks, why} {
				assert.Regexp(t, "allowManagedHooksOnly in "+managedSettings+" .* no final answers", said)
			}
			assert.Contains(t, tools, claudeTeamTool)
		})
		t.Run("no rules but theirs", func(t *testing.T) {
			c.administer(t, managedSettings, `{"allowManagedPermissionRulesOnly": true}`)
			_, why, tools := c.tryOut("eve", "claude")
			assert.Regexp(t, "allowManagedPermissionRulesOnly in "+managedSettings+" .* your approval", why)
			assert.Contains(t, tools, claudeTeamTool)
			assert.NotContains(t, tools, "ListAgents")
		})
		t.Run("neither", func(t *testing.T) {
			c.administer(t, managedSettings, `{"allowManagedHooksOnly": true, "allowedMcpServers": []}`)
			refused := c.Run("spawn", "cy", "--agent", "claude")
			assert.Equal(t, 3, refused.Code)
			assert.Contains(t, refused.Stderr, "allowedMcpServers in "+managedSettings)
		})
		t.Run("no servers for Codex", func(t *testing.T) {
			c.administer(t, "/etc/codex/requirements.toml", `mcp_servers.docs.identity.command = "docs"`)
			_, why, tools := c.tryOut("di", "codex")
			assert.Contains(t, why, "mcp_servers in /etc/codex/requirements.toml")
			assert.NotContains(t, tools, claudeTeamTool)
		})
	})
}

func TestALeadWithAPromptStartsWhateverItsSettingsDisable(t *testing.T) {
	t.Parallel()
	for key, test := range map[string]struct{ settings, result string }{
		"allowedMcpServers": {`{"allowedMcpServers": []}`, "No such tool"},
		"disableAllHooks":   {`{"disableAllHooks": true}`, "Created task"},
		"agent":             {`{"agent": "reviewer"}`, "No such tool"},
	} {
		t.Run(key, func(t *testing.T) {
			c := newCrew(t, (*testkit.World).InstallClaude)
			file := c.WriteFile(".claude/settings.json", test.settings)
			c.WriteFile(".claude/agents/reviewer.md", reviewerRole)
			started := c.Run("start", "--detach", "--team", "crew", "--agent", "claude", "--permission-mode", "manual", "hello there")
			require.Zero(t, started.Code, started.Stderr)
			assert.Contains(t, started.Stderr, key+" in "+file)
			c.model.Await(team.Lead, "hello there")
			c.await(team.Lead, team.Idle)
			c.model.On(team.Lead, "and again", model.Team("task_create", model.Args{"subject": "try"}), model.Say("Tried."))
			c.Must("send", team.Lead, "and again")
			c.model.Await(team.Lead, test.result)
			assert.Contains(t, c.await(team.Lead, team.Idle).Reason, key+" in "+file)
		})
	}
}
