package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestParseTakesOutWhatTheDriverAlsoSets(t *testing.T) {
	for line, want := range map[string]team.Options{
		"--verbose --model=opus --model sonnet": {Model: "sonnet", Args: []string{"--verbose"}},
		"--dangerously-skip-permissions":        {Mode: team.ModeBypass},
		"--dangerously-skip-permissions=false":  {},
		"--permission-mode manual --effort low": {Mode: team.ModeManual, Effort: "low"},
		"--tools= --setting-sources=":           {Tools: []string{}, Sources: []string{}},
		"--tools default --add-dir a b":         {AddDirs: []string{"a", "b"}},
		"--allowed-tools Read,Bash(a,b) Grep --allowedTools Edit --ide": {
			Allowed: []string{"Read", "Bash(a,b)", "Grep", "Edit"}, Args: []string{"--ide"},
		},
	} {
		got, err := Driver{}.Parse(strings.Fields(line))
		require.NoError(t, err, line)
		assert.Equal(t, want, got, line)
	}
	_, err := Driver{}.Parse([]string{"--permission-mode", "yolo"})
	assert.Error(t, err)
}

// after returns the argument that follows a flag, of which there must be one.
func after(t *testing.T, argv []string, flag string) string {
	t.Helper()
	i := slices.Index(argv, flag)
	require.GreaterOrEqual(t, i, 0, "%s in %q", flag, argv)
	require.NotContains(t, argv[i+1:], flag)
	return argv[i+1]
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestTheUsersSettingsAreMergedAndStayOutOfArgv(t *testing.T) {
	const theirs = `{"env": {"TOKEN": "s3cret", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}, "permissions": {"deny": ["WebFetch"]},
		"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "theirs"}]}]}}`
	r := startRig(t, agent.Spec{Member: team.Member{Options: team.Options{Settings: theirs}}})
	argv := r.Command().Argv
	assert.NotContains(t, strings.Join(argv, " "), "s3cret")
	merged := contents(t, after(t, argv, "--settings"))
	for _, part := range []string{`"TOKEN":"s3cret"`, `"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS":"0"`, `"deny":["WebFetch","SendMessage"`, `"theirs"}]},{"hooks"`} {
		assert.Contains(t, merged, part)
	}
}

func TestARoleNarrowsTheLeadsToolsAndNeverTheTeams(t *testing.T) {
	r := startRig(t, agent.Spec{
		Member: team.Member{Options: team.Options{Tools: []string{"Read", "Bash"}}},
		Role:   roles.Role{Name: "rev", Tools: []string{"Read", "Write", "Bash(git diff:*)", "mcp__docs"}, DisallowedTools: []string{"mcp__team", "Task"}},
	})
	assert.Equal(t, "Read,Bash", after(t, r.Command().Argv, "--tools"))
	assert.Contains(t, strings.Join(r.Command().Argv, " "), "--disallowedTools Task SendMessage ListAgents ")
	for tool, allowed := range map[string]bool{"mcp__docs__search": true, "mcp__team__task_list": true, "mcp__docs2__search": false, "mcp__db__drop": false} {
		assert.Equal(t, allowed, r.hook(hookCall{Event: "PreToolUse", Tool: tool}).Stdout == nil, tool)
	}
}

func TestOnlyAConversationWithATurnIsResumed(t *testing.T) {
	transcript := filepath.Join(t.TempDir(), "old.jsonl")
	spec := agent.Spec{Resume: team.Conversation{ID: "old", Transcript: transcript}}
	assert.NotEqual(t, "old", after(t, startRig(t, spec).Command().Argv, "--session-id"))

	require.NoError(t, os.WriteFile(transcript, []byte(promptRow), 0o600))
	spec.Member.Options.Args = []string{"--resume", "theirs"}
	assert.Equal(t, "old", after(t, startRig(t, spec).Command().Argv, "--resume"))
}
