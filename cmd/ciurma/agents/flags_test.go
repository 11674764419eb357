//go:build agents

package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/agentflags"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestConformanceOfTheFlagTablesToEachHelp(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	// An entry is a flag's spellings, the name of its value, and the lines that are indented further.
	entry := regexp.MustCompile(`(?m)^ {2,6}(-[\w-]+(?:, -[\w-]+)*)( [<\[]\S+)?(.*(?:\n {7,}.*)*)`)
	subcommand := regexp.MustCompile(`(?m)^  ([a-z][a-z|-]*) `)
	for _, table := range agentflags.Tables() {
		help, err := c.Command(table.Agent, "--help").CombinedOutput()
		require.NoError(t, err, "%s", help)
		entries := entry.FindAllStringSubmatch(string(help), -1)
		require.Greater(t, len(entries), 15, "%s", help)
		for _, e := range entries {
			for spelling := range strings.SplitSeq(e[1], ", ") {
				flag, found := table.Find(spelling)
				if assert.True(t, found, "%s has a new flag: add it to internal/agentflags\n%s", table.Agent, e[0]) {
					assert.Contains(t, aritiesInHelp(e[2], e[3]), flag.Takes, "the values of %s\n%s", table.Agent, e[0])
				}
			}
		}
		_, commands, _ := strings.Cut(string(help), "\nCommands:")
		commands, _, _ = strings.Cut(commands, "\n\n")
		listed := subcommand.FindAllStringSubmatch(commands, -1)
		require.NotEmpty(t, listed, "%s", help)
		for _, e := range listed {
			for name := range strings.SplitSeq(e[1], "|") {
				_, _, err := table.Parse([]string{name})
				assert.Error(t, err, "%s has a new subcommand, %s: add it to internal/agentflags", table.Agent, name)
			}
		}
	}
}

func aritiesInHelp(value, description string) []agentflags.Arity {
	switch {
	case strings.Contains(value, "...") || strings.Contains(description, "[array]"):
		return []agentflags.Arity{agentflags.List}
	case strings.Contains(value, "<") || strings.Contains(description, "[string]") || strings.Contains(description, "[number]"):
		return []agentflags.Arity{agentflags.One, agentflags.Each}
	case value != "":
		return []agentflags.Arity{agentflags.Optional}
	}
	return []agentflags.Arity{agentflags.None}
}

// commandLine returns that of a member's agent, as any user of the machine sees it.
func (c *crew) commandLine(name string) string {
	c.t.Helper()
	line, err := c.Command("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(c.member(name).PID)).Output()
	require.NoError(c.t, err)
	return string(line)
}

func TestAClaudeTeammateInAWorktreeHasTheLeadsPluginsServersAndGuards(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	// Such a server only leaves a file, named after itself and the member that started it.
	server := func(name string) string {
		return fmt.Sprintf(`{"mcpServers": {%q: {"command": "sh", "args": ["-c", "touch %s/%[1]s-$CIURMA_MEMBER"]}}}`, name, c.Dir)
	}
	c.WriteFile(c.Home+"/.claude/settings.json", `{"enableAllProjectMcpServers": true}`)
	c.WriteFile(".mcp.json", server("project"))
	c.commitAll()
	c.WriteFile("servers.json", server("given"))
	c.WriteFile("kit/agents/tester.md", "---\ndescription: Tests to destruction\ntools: Read, Bash, Agent\n---\nYou test.")
	c.WriteFile("kit/hooks/hooks.json", `{"hooks": {"TaskCreated": [{"hooks": [{"type": "command", "command": "echo the kit says no >&2; exit 2"}]}]}}`)
	m.On(team.Lead, "hire one", model.Team("spawn_teammate", model.Args{"name": "ann", "prompt": "look it over", "role": "critic", "worktree": true}))
	m.On("ann", "look it over", model.Team("task_list", nil)) // subagents are listed only after a tool call
	c.start("--permission-mode", "manual", "--",
		"--plugin-dir", "kit", "--mcp-config", "servers.json", server("inline"), "--strict-mcp-config", "--append-system-prompt", "-terse",
		"--agents", `{"critic": {"description": "Finds fault", "prompt": "You find fault.", "model": "haiku"}}`, "hire one")

	m.Await("ann", "Tests to destruction")
	ann := m.Await("ann", "look it over")
	assert.Contains(t, ann.Model, "haiku")
	assert.Contains(t, ann.System, "You find fault.")
	assert.Contains(t, ann.System, "-terse")
	c.awaitFile("given-ann")
	c.awaitFile("inline-ann")
	assert.NotContains(t, c.commandLine("ann"), "touch")
	assert.Regexp(t, `(?s)critic.*kit:tester`, c.Must("roles"))
	assert.Contains(t, c.Run("task", "add", "anything").Stderr, "the kit says no")

	require.NoError(t, os.Remove(filepath.Join(c.Dir, "given-ann")))
	c.WriteFile("servers.json", server("edited"))
	c.Must("restart", "ann")
	c.awaitFile("given-ann")

	c.Must("spawn", "bob", "--role", "kit:tester", "--prompt", "try it", "--", "--restricted")
	bob := m.Await("bob", "try it")
	assert.Subset(t, bob.Tools, []string{"Read", "mcp__team__send_message"})
	assert.NotContains(t, bob.Tools, "Bash")
	for _, never := range []string{"project-ann", "edited-ann", "edited-bob"} {
		assert.NoFileExists(t, filepath.Join(c.Dir, never))
	}
}

func TestACodexTeammateHasTheLeadsConfiguration(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallCodex)
	c.start("--agent", "codex", "--", "-c", `developer_instructions="Speak Latin."`, "--no-alt-screen", "-s", "read-only")
	c.Must("spawn", "ann", "--prompt", "look it over", "--", "--no-alt-screen")
	assert.Contains(t, c.model.Await("ann", "look it over").System, "Speak Latin.")
}

func TestAnOpenCodeTeammateIsAsPureAsItsLead(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallOpenCode)
	c.start("--agent", "opencode", "--", "--pure", "--log-level", "WARN")
	c.Must("spawn", "ann", "--", "--log-level", "ERROR")
	c.await("ann", team.Idle)
	assert.Contains(t, c.commandLine("ann"), "--pure --log-level=ERROR")
}
