//go:build agents

package testkit

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit/model"
)

const briefing = "You are alice, a teammate in the team crew."

// Each launcher installs an agent and returns the command line that starts it
// as alice, with high effort, the given MCP server and the prompt "set sail".
var launchers = map[string]func(w *World, m *model.Server, server string) []string{
	"claude": func(w *World, m *model.Server, server string) []string {
		w.InstallClaude(m)
		return []string{
			"claude", "--permission-mode", "manual", "--allowedTools", "Bash,mcp__team", "--effort", "high",
			"--mcp-config", fmt.Sprintf(`{"mcpServers": {"team": {"command": %q, "alwaysLoad": true}}}`, server),
			"--append-system-prompt", briefing, "--", "set sail",
		}
	},
	"codex": func(w *World, m *model.Server, server string) []string {
		w.InstallCodex(m)
		return []string{
			"codex", "--no-daemon", "-a", "never", "-s", "danger-full-access", "-c", "model_reasoning_effort=high",
			"-c", fmt.Sprintf(`mcp_servers.team={command=%q, required=true, default_tools_approval_mode="approve"}`, server),
			"-c", `features.code_mode.direct_only_tool_namespaces=["mcp__team"]`,
			"-c", fmt.Sprintf("developer_instructions=%q", briefing), "set sail",
		}
	},
	"opencode": func(w *World, m *model.Server, server string) []string {
		w.InstallOpenCode(m)
		w.Setenv("OPENCODE_CONFIG_CONTENT", fmt.Sprintf(`{
			"mcp": {"team": {"type": "local", "command": [%q]}},
			"instructions": [%q],
			"agent": {"build": {"model": "mock/m1", "variant": "high"}}}`,
			server, w.WriteFile("briefing.md", briefing)))
		return []string{"opencode", "--prompt", "set sail"}
	},
}

func TestRealAgentsFollowAScript(t *testing.T) {
	server, err := build("./internal/testkit/testdata/team", t.TempDir())
	require.NoError(t, err)
	for name, launch := range launchers {
		t.Run(name, func(t *testing.T) {
			w, m := NewWorld(t), model.New(t)
			m.On("alice", "set sail", model.Fail(http.StatusBadRequest, "becalmed"))
			m.On("alice", "try again",
				model.Shell("touch anchor; echo $((6 * 7)) fathoms"),
				model.Team("ping", model.Args{"word": "ahoy"}),
				model.Say("Land in sight."))

			pane := w.Tmux(append([]string{"new-session", "-dP", "-F#{pane_id}", "-x120", "-y50"}, launch(w, m, server)...)...)

			w.AwaitScreen(pane, "becalmed")
			submit(w, pane, "try again")
			w.AwaitScreen(pane, "Land in sight.")

			assert.FileExists(t, filepath.Join(w.Dir, "anchor"))
			assert.Equal(t, "high", m.Await("alice", "set sail").Effort)
			assert.NotEmpty(t, m.Await("alice", "42 fathoms").Model)
			last := m.Await("alice", "pong ahoy")
			assert.NotContains(t, last.New, "42 fathoms")
			assert.Contains(t, last.All, "42 fathoms")
			assert.Regexp(t, `team_+ping`, strings.Join(last.Tools, " "))
			assert.Empty(t, m.Requests(""))
		})
	}
}

// submit pastes, since an agent may take the Enter after fast typing for a newline.
func submit(w *World, pane, prompt string) {
	w.Tmux("set-buffer", prompt, ";", "paste-buffer", "-p", "-t", pane)
	w.AwaitScreen(pane, prompt)
	w.Tmux("send-keys", "-t", pane, "Enter")
}
