package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The expected values are the arguments that Claude Code 2.1.328 gives a server.
func TestVariablesAreFilledInAsClaudeCodeDoes(t *testing.T) {
	env := []string{"SET=a/b", "EMPTY=", "NEST=${SET}"}
	for text, want := range map[string]string{
		"${SET}": "a/b", "$${SET}": "$a/b", "${NEST}": "${SET}", "${SET%${SET}}": "${SET%a/b}",
		"${EMPTY}": "", "${EMPTY:-d}": "",
		"${UNSET:-d}": "d", "${UNSET:-}": "", `${UNSET:-a"b}`: `a"b`, "${UNSET:-a:-b}": "a:-b", "${UNSET:-${SET}}": "${SET}",
	} {
		assert.Equal(t, want, expand(text, env), text)
	}
	for _, text := range []string{"${UNSET}", "$SET", "$1", "$$", "${1}", "${1:-x}", "${SET%/*}", "${SET-d}"} {
		assert.Equal(t, text, expand(text, env))
	}
}

func TestEveryValueOfAServerIsFilledIn(t *testing.T) {
	server, err := ParseMCPServer([]byte(`{"command": "${V}", "url": "${V}", "args": ["${V}"], "env": {"E": "${V}"}, "headers": {"H": "${V}"}}`), []string{`V="\`})
	require.NoError(t, err)
	const v = `"\`
	assert.Equal(t, MCPServer{Command: v, URL: v, Args: []string{v}, Env: map[string]string{"E": v}, Headers: map[string]string{"H": v}}, server)
}
