package claude

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func withFlags(args ...string) agent.Spec {
	return agent.Spec{Member: team.Member{Agent: "claude", Options: team.Options{Args: args}}}
}

func TestTheUsersMCPServersStayOutOfArgv(t *testing.T) {
	const theirs = `{"mcpServers": {"db": {"command": "db", "env": {"TOKEN": "s3cret"}}}}`
	argv := startRig(t, withFlags("--mcp-config="+theirs)).Command().Argv
	assert.NotContains(t, strings.Join(argv, " "), "s3cret")
	assert.Equal(t, theirs, contents(t, argv[slices.Index(argv, "--mcp-config")+2]))
}

func TestNoServerOfTheUsersTakesThePlaceOfTheTeamTools(t *testing.T) {
	spec := withFlags(`--mcp-config={"mcpServers": {"team": {"command": "theirs"}}}`)
	spec.Scratch = t.TempDir()
	_, err := Driver{}.Start(t.Context(), spec, agenttest.NewHost(t))
	assert.ErrorContains(t, err, "rename it")
}

func TestATeammatesSettingsGoOnTopOfTheLeads(t *testing.T) {
	spec := withFlags()
	spec.Member.Options.LeadSettings = `{"theme": "dark", "permissions": {"deny": ["Edit"]}}`
	spec.Member.Options.Settings = `{"theme": "light", "permissions": {"deny": ["Write"]}}`
	merged := contents(t, after(t, startRig(t, spec).Command().Argv, "--settings"))
	assert.Contains(t, merged, `"deny":["Edit","Write",`)
	assert.Contains(t, merged, `"theme":"light"`)
}

func TestARoleIsNoWayRoundARestrictingFlag(t *testing.T) {
	spec := withFlags("--restricted", "--strict-mcp-config")
	spec.Role = roles.Role{Name: "ops", Tools: []string{"Read", "Bash(ls)", "WebFetch"}, MCPServers: object{"db": []byte(`{"command":"db"}`)}}
	remarks, err := Driver{}.Check(spec)
	require.NoError(t, err)
	assert.Subset(t, remarks, []string{
		"--strict-mcp-config leaves out the MCP servers of role ops",
		"--restricted leaves out these tools of role ops: Bash(ls), WebFetch",
	})
	argv := startRig(t, spec).Command().Argv
	assert.Equal(t, "Read", after(t, argv, "--tools"))
	assert.NotContains(t, contents(t, after(t, argv, "--mcp-config")), `"db"`)

	// What the user gave on the command line is no way round.
	spec.Role.Path, spec.Member.Options.Tools = settings.AgentsFlag, []string{"Read", "Bash"}
	argv = startRig(t, spec).Command().Argv
	assert.Equal(t, "Read,Bash", after(t, argv, "--tools"))
	assert.Contains(t, contents(t, after(t, argv, "--mcp-config")), `"db"`)
}
