//go:build agents

package agents_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func (c *crew) writeRole(name, fields string) {
	c.WriteFile(filepath.Join(c.Home, ".claude/agents", name+".md"), "---\nname: "+name+"\ndescription: Works.\n"+fields+"\n---\nYou swab the deck.\n")
}

// ownServer defines the MCP server "spare", which has the same tools as the team's.
const ownServer = "mcpServers:\n  - spare:\n      command: ciurma\n      args: [mcp]\n      env: {HOME: \"${HOME}\"}"

func TestAClaudeHasItsRolesHooksServerAndBodyInProcess(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.WriteFile(c.Home+"/.claude/settings.json", `{"permissions": {"allow": ["Bash", "mcp__spare"]}}`)
	c.writeRole("swab", `tools: Read, Bash
memory: user
autoCompactWindow: 123000
hooks:
  PreToolUse:
    - matcher: Bash
      hooks: [{type: command, command: "echo no shell for a swab >&2; exit 2"}]
  Stop:
    - hooks: [{type: command, command: "test -e nagged || { touch nagged; echo coil the rope >&2; exit 2; }"}]
`+ownServer)
	m.On("ada", "get to work", model.Shell("touch forbidden"), model.Say("Too early."))
	m.On("ada", "coil the rope", model.Tool("mcp__spare__task_create", model.Args{"subject": "by its own server"}), model.Say("Coiled."))
	terminal := c.Tmux("new-session", "-d", "-x", "100", "-y", "40", "-P", "-F", "#{pane_id}",
		"PS1='lead>' ciurma start --team crew --agent command --teammate-mode in-process")
	c.AwaitScreen(terminal, "lead>")

	spawned := c.Run("spawn", "ada", "--agent", "claude", "--role", "swab", "--prompt", "get to work")

	assert.Contains(t, spawned.Stderr, "not applied from role swab: memory\n")
	first := m.Await("ada", "get to work")
	assert.Contains(t, first.System, "You swab the deck.")
	assert.Greater(t, len(first.System), 5000, "the default prompt stays")
	m.Await("ada", "no shell for a swab")
	assert.NoFileExists(t, filepath.Join(c.Dir, "forbidden"))
	m.Await("ada", "Created task 1")
	c.awaitOutput("Coiled.", "inbox", "--peek", "--as", team.Lead)
	assert.NotContains(t, c.Must("inbox", "--as", team.Lead), "Too early.")
	assert.Contains(t, c.Must("log"), "not applied from role swab: memory")

	for _, step := range [][]string{{"Members", "C-]"}, {"for shortcuts", "Up", "Enter"}, {"/context", "-l", "/context"}, {"123k", "Enter"}} {
		c.Tmux(append([]string{"send-keys", "-t", terminal}, step[1:]...)...)
		c.AwaitScreen(terminal, step[0])
	}
}

func TestCodexIsHeldToARolesListOfTools(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	m := c.model
	const server = "\n[mcp_servers.%s]\ncommand = \"ciurma\"\nargs = [\"mcp\"]\nrequired = true\nenv_vars = [\"CIURMA_HOME\", \"CIURMA_TEAM\", \"CIURMA_MEMBER\", \"CIURMA_SPAWN\"]\n"
	c.WriteFile(c.configPath(), c.config()+fmt.Sprintf(server+server, "listed", "unlisted"))
	c.writeRole("coder", "tools: Read, Write, Edit, Bash, Glob, Grep, mcp__listed__task_list\n"+ownServer)
	c.writeRole("thinker", "tools: WebSearch")
	c.start()
	for _, role := range []string{"coder", "thinker"} {
		spawned := c.Run("spawn", role, "--agent", "codex", "--role", role, "--model", "plain", "--permission-mode", "acceptEdits", "--prompt", "get to work")
		assert.Contains(t, spawned.Stderr, "Codex's tools are not those of role "+role)
		require.Zero(t, spawned.Code)
	}

	coder, thinker := m.Await("coder", "get to work"), m.Await("thinker", "get to work")
	assert.Equal(t, "workspace-write", c.sandboxOf(coder))
	assert.Subset(t, coder.Tools, []string{"exec_command", "mcp__listed__task_list", "mcp__spare__task_create", "mcp__team__task_create"})
	for _, tool := range []string{"web_search", "mcp__listed__task_create", "mcp__unlisted__task_list"} {
		assert.NotContains(t, coder.Tools, tool)
	}
	assert.Equal(t, "read-only", c.sandboxOf(thinker))
	assert.Subset(t, thinker.Tools, []string{"web_search", "mcp__team__task_create"})
	assert.NotContains(t, thinker.Tools, "exec_command")
	assert.NotContains(t, thinker.Tools, "view_image")
}

func TestOpenCodeIsHeldToARolesCommands(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallOpenCode)
	m := c.model
	c.writeRole("swab", "tools: Read, Bash(touch:*)\ndisallowedTools: Bash(touch secret:*)\n"+ownServer)
	m.On("ada", "get to work", model.Shell("mkdir unlisted"), model.Shell("touch secret"), model.Shell("touch listed"))
	c.start()
	c.Must("spawn", "ada", "--agent", "opencode", "--role", "swab", "--prompt", "get to work")

	assert.Contains(t, m.Await("ada", "get to work").Tools, "spare_task_list")
	request := c.awaitApprovals(1)[0]
	assert.Contains(t, string(request.Input), "touch listed")
	assert.NoDirExists(t, filepath.Join(c.Dir, "unlisted"))
	assert.NoFileExists(t, filepath.Join(c.Dir, "secret"))
}
