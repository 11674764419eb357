package opencode

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/environ"
	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]team.Options{
		"":                             {},
		"-m a/b --pure --model=c/d":    {Model: "c/d", Args: []string{"--pure"}},
		"--auto":                       {Mode: team.ModeBypass},
		"--auto=false":                 {},
		"--auto --agent plan":          {Mode: team.ModePlan},
		"--agent=reviewer -s ses_1 -c": {Args: []string{"--agent=reviewer", "-s", "ses_1", "-c"}},
	} {
		got, err := Driver{}.Parse(strings.Fields(line))
		require.NoError(t, err, line)
		assert.Equal(t, want, got, line)
	}
}

func TestTheChosenAgentReachesTheLaunch(t *testing.T) {
	for _, line := range []string{"--agent reviewer", "--agent reviewer --", "--agent reviewer -- x"} {
		o, err := Driver{}.Parse(strings.Fields(line))
		require.NoError(t, err, line)
		assert.Equal(t, "reviewer", takeSessionFlags(o.Args).agent, line)
	}
}

func TestCheckRefusesWhatCannotBeEnforced(t *testing.T) {
	for want, spec := range map[string]agent.Spec{
		"Read(.env)":   {Role: roles.Role{DisallowedTools: []string{"Read(.env)"}}},
		"MCP server x": {Role: roles.Role{MCPServers: map[string]json.RawMessage{"x": []byte(`{"type": "ws", "url": "ws://x"}`)}}},
		"plain JSON":   {Env: []string{configVariable + "={/* mine */}"}},
	} {
		_, err := Driver{}.Check(spec)
		assert.ErrorContains(t, err, want)
	}
}

func TestCheckNamesWhatIsIgnored(t *testing.T) {
	remarks, err := Driver{}.Check(agent.Spec{Member: team.Member{Options: team.Options{Model: "sonnet", Mode: team.ModeAuto}}})
	require.NoError(t, err)
	require.Len(t, remarks, 2)
	assert.Contains(t, remarks[0], `"sonnet"`)
	assert.Contains(t, remarks[1], "acceptEdits")
}

// planned returns a launch as it stands once the user's setup has been read.
func planned(t *testing.T, o team.Options) *launch {
	t.Helper()
	l := &launch{mode: workingMode(o.Mode, o.Mode), firstConversation: "ses_1", api: &client{address: "127.0.0.1:1", password: "secret"}}
	l.spec = agent.Spec{Member: team.Member{Name: "alice", Options: o}, Scratch: t.TempDir(), Shared: t.TempDir(), Ciurma: "/bin/ciurma", Briefing: "You are alice."}
	l.setup.profiles = []profile{{Name: buildAgent, Permission: rules()}, {Name: planAgent, Permission: rules("deny edit *")}}
	l.setup.config.Model = "mock/m1"
	require.NoError(t, json.Unmarshal([]byte(`{"providers": [{"id": "mock", "models": {"m1": {}, "m2": {"variants": {"high": {}}}}}]}`), &l.setup.catalog))
	return l
}

func TestTheFirstSelection(t *testing.T) {
	m1, m2 := model{"mock", "m1"}, model{"mock", "m2"}
	for _, c := range []struct {
		options team.Options
		want    selection
	}{
		{team.Options{}, selection{buildAgent, m1, ""}},
		{team.Options{Model: "sonnet", Effort: "high"}, selection{buildAgent, m1, ""}},
		{team.Options{Model: "mock/m2", Effort: "high", Mode: team.ModePlan}, selection{planAgent, m2, "high"}},
	} {
		l := planned(t, c.options)
		require.NoError(t, l.selectAgentAndModel(sessionFlags{}))
		assert.Equal(t, c.want, l.firstSelection)
	}
	assert.ErrorContains(t, planned(t, team.Options{Model: "mock/m9"}).selectAgentAndModel(sessionFlags{}), "no model mock/m9")
	assert.ErrorContains(t, planned(t, team.Options{}).selectAgentAndModel(sessionFlags{agent: "cook"}), "it has build, plan")
}

func TestTheUsersOwnLayerIsKept(t *testing.T) {
	l := planned(t, team.Options{Mode: team.ModeManual})
	l.spec.Env = []string{"TOKEN=a\"b", configVariable + `={"instructions": ["mine.md"], "mcp": {"mine": {"enabled": false}}, "agent": {"build": {"permission": "deny"}}}`}
	l.spec.Role = roles.Role{Prompt: "Review.", MCPServers: map[string]json.RawMessage{"db": []byte(`{"command": "db", "args": ["${TOKEN}", "${PORT:-1}", "${f} ${1} ${TOKEN%/*}"]}`)}}
	command, err := l.buildCommand(nil)
	require.NoError(t, err)

	content := environ.Get(command.Env, configVariable)
	var config struct {
		Instructions []string
		MCP          map[string]mcpServer
	}
	require.NoError(t, json.Unmarshal([]byte(content), &config))
	assert.Contains(t, content, `"build":{"permission":{"*":"deny","edi?"`)
	assert.Contains(t, config.MCP, "mine")
	assert.Equal(t, []string{"db", `a"b`, "1", "${f} ${1} ${TOKEN%/*}"}, config.MCP["db"].Command)
	assert.Equal(t, []string{"/bin/ciurma", "mcp"}, config.MCP["team"].Command)
	require.Len(t, config.Instructions, 3)
	assert.Equal(t, "mine.md", config.Instructions[0])
	text, err := os.ReadFile(config.Instructions[1])
	require.NoError(t, err)
	assert.Equal(t, "Review.\n\nYou are alice.", string(text))
}

func TestTheShellToolGetsTheUsersOwnEnvironment(t *testing.T) {
	l := planned(t, team.Options{})
	l.spec.Env = []string{"SHELL=/bin/sh", configVariable + `={"share": "disabled"}`}
	command, err := l.buildCommand(nil)
	require.NoError(t, err)
	assert.NotContains(t, strings.Join(command.Argv, " "), "secret")

	shell := exec.Command(filepath.Join(l.spec.Scratch, "sh"), "-c", "/usr/bin/env")
	shell.Env = command.Env
	seen, err := shell.Output()
	require.NoError(t, err)
	assert.NotContains(t, string(seen), "secret")
	assert.Contains(t, string(seen), l.spec.Env[1]+"\n")
}

func TestAProgramThatIsNoServerFailsWithItsOwnOutput(t *testing.T) {
	program := filepath.Join(t.TempDir(), "opencode")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho 'unknown command serve' >&2\nexit 1\n"), 0o700))
	_, err := Driver{}.Start(t.Context(), agent.Spec{Program: program}, agenttest.NewHost(t))
	assert.ErrorContains(t, err, "unknown command serve")
	assert.ErrorContains(t, err, testedVersion)
}
