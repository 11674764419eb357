//go:build agents

package agents_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

// firstRequests starts a lead with a prompt, and a teammate with another. Each must have the team tools from the first.
func firstRequests(t *testing.T, v vendor, prepare func(*crew)) {
	c := newCrew(t, v.install)
	prepare(c)
	c.start("--agent", v.name, "--permission-mode", "manual", "Begin now.")
	c.model.Await(team.Lead, "Begin now.")
	c.Must("spawn", "alice", "--agent", v.name, "--prompt", "Begin too.")
	c.model.Await("alice", "Begin too.")
	for _, name := range []string{team.Lead, "alice"} {
		t.Run(name, func(t *testing.T) {
			first := c.model.Requests(name)[0]
			assert.Contains(t, first.Tools, v.teamPrefix+"send_message")
			assert.NotRegexp(t, "still connecting", string(first.Body))
		})
	}
}

// slowServer stands for a machine under load. It takes the place of ciurma, and is two seconds late to serve the tools.
const slowServer = `#!/bin/sh
if [ "$1" = mcp ]; then sleep 2; fi
exec %q "$@"
`

// delayTools has Claude Code started by a script that first puts slowServer in its list of MCP servers.
const delayTools = `#!/bin/sh
for word; do
	case $word in */mcp.json) sed 's|"command":"[^"]*"|"command":"%s"|' "$word" >"$word.slow" && mv "$word.slow" "$word" ;; esac
done
exec %q "$@"
`

func TestClaudesFirstRequestWaitsForTheTeamTools(t *testing.T) {
	t.Parallel()
	firstRequests(t, vendors[0], func(c *crew) {
		server := c.WriteFile(filepath.Join(c.Home, "slow"), fmt.Sprintf(slowServer, c.program("ciurma")))
		c.Link("claude", c.WriteFile(filepath.Join(c.Home, "claude"), fmt.Sprintf(delayTools, server, c.program("claude"))))
	})
}

// program returns what a name on the world's PATH stands for.
func (c *crew) program(name string) string {
	path, err := filepath.EvalSymlinks(c.Command(name).Path)
	require.NoError(c.t, err)
	return path
}
