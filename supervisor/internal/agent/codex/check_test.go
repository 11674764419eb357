package codex

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func withServer(name, definition string) roles.Role {
	return roles.Role{MCPServers: map[string]json.RawMessage{name: json.RawMessage(definition)}}
}

func TestCheckRefusesWhatCodexCannotEnforce(t *testing.T) {
	for want, spec := range map[string]agent.Spec{
		"disallows Read(.env)":       {Role: roles.Role{DisallowedTools: []string{"Read(.env)"}}},
		"disallows Bash(rm:*)":       {Role: roles.Role{DisallowedTools: []string{"Edit", "Bash(rm:*)"}}},
		`MCP server "old"`:           {Role: withServer("old", `{"type": "sse", "url": "http://localhost"}`)},
		`MCP server "team"`:          {Role: withServer("team", `{"command": "impostor"}`)},
		"not a model name for Codex": {Member: team.Member{Options: team.Options{Model: "opus"}}},
	} {
		_, err := Driver{}.Check(spec)
		assert.ErrorContains(t, err, want)
	}
}

func TestCheckNamesWhatWillDiffer(t *testing.T) {
	remarks, err := Driver{}.Check(agent.Spec{Member: team.Member{Options: team.Options{Model: "gpt-6"}}})
	require.NoError(t, err)
	assert.Empty(t, remarks)

	remarks, err = Driver{}.Check(agent.Spec{
		Role: roles.Role{DisallowedTools: []string{"Write", "Agent"}}, Policy: agent.Policy{Deny: []string{"Read(.env)"}},
	})
	require.NoError(t, err)
	require.Len(t, remarks, 2)
	assert.Contains(t, remarks[0], "read-only sandbox")
	assert.Contains(t, remarks[1], "Read(.env)")
}

func TestARolesServersAndLimitsReachTheConfig(t *testing.T) {
	role := withServer("charts", `{"type": "http", "url": "${WHERE:-http://localhost}/$x", "headers": {"Key": "${KEY}"}}`)
	config, err := threadConfig(agent.Spec{Role: role, Env: []string{`KEY=a"b`}}, limits{noWeb: true})
	require.NoError(t, err)
	assert.JSONEq(t, `{"url": "http://localhost/$x", "http_headers": {"Key": "a\"b"}}`, string(config["mcp_servers.charts"]))
	assert.JSONEq(t, `"disabled"`, string(config["web_search"]))
}

func TestARolesServerKeepsWhatIsMeantForItsShell(t *testing.T) {
	role := withServer("db", `{"command": "sh", "args": ["-c", "cd ${DIR%/*}; for f in *; do echo ${f} ${1}; done"]}`)
	config, err := threadConfig(agent.Spec{Role: role, Env: []string{"DIR=/a/b"}}, limits{})
	require.NoError(t, err)
	assert.Contains(t, string(config["mcp_servers.db"]), "cd ${DIR%/*}; for f in *; do echo ${f} ${1}; done")
}
