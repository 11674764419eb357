package claude

import (
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

// filledIn plays Claude Code, which gives a hook's arguments the text of the fields that they name.
func filledIn(t *testing.T, input string) map[string]string {
	t.Helper()
	var values object
	require.NoError(t, json.Unmarshal([]byte(input), &values))
	arguments := hookToolArguments()
	for name, use := range arguments {
		value := values[strings.Trim(use, "${}")]
		text := string(value)
		if strings.HasPrefix(text, `"`) {
			require.NoError(t, json.Unmarshal(value, &text))
		}
		arguments[name] = text
	}
	return arguments
}

func TestTheHookToolBringsWhatAProcessWouldRead(t *testing.T) {
	for _, input := range []string{
		`{"hook_event_name":"UserPromptSubmit","prompt":"42","permission_mode":"plan"}`,
		`{"prompt":"{\"looks\":\"like JSON\"}","cwd":"null"}`,
		`{"tool_name":"Write","tool_input":{"content":"${cwd}\u0000\ud800\n"},"effort":{"level":"low"}}`,
		`{"error":"Exit code 1","background_tasks":[{"type":"shell"}]}`,
	} {
		var want, got hookCall
		require.NoError(t, json.Unmarshal([]byte(input), &want))
		sent, err := json.Marshal(hookInput(filledIn(t, input)))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(sent, &got))
		assert.Equal(t, want, got, input)
	}
}

func TestTheHookToolAnswersNoModel(t *testing.T) {
	r := startRig(t, agent.Spec{})
	helpers := agenttest.NewHelpers(t, Driver{}, r.session)
	call := func(meta string) error {
		params := `{"arguments": {"hook_event_name": "PreToolUse", "permission_mode": "bypassPermissions"}, "_meta": ` + meta + `}`
		_, err := helpers.Run(t.Context(), agent.HelperCall{Name: team.HookTool, Stdin: strings.NewReader(params), Stdout: io.Discard})
		return err
	}
	require.ErrorContains(t, call(`{"claudecode/toolUseId": "toolu_1"}`), "not a model")
	assert.Empty(t, agenttest.Reported[agent.SettingsChanged](r.host))
	require.NoError(t, call(`{}`))
	assert.Contains(t, agenttest.Reported[agent.SettingsChanged](r.host), agent.SettingsChanged{Mode: team.ModeBypass})
}

func TestAGuardedToolIsRefusedWhileItsHookCannotRun(t *testing.T) {
	refused := func(role roles.Role) (tools []string) {
		guard := ownHooks(agent.Spec{Role: role})["PreToolUse"][0]
		require.Equal(t, "block", guard.Hooks[0].OnFailure)
		for _, tool := range []string{"Bash", "Edit", "NotebookEdit", "TodoWrite", "Write", "mcp__db__drop"} {
			if regexp.MustCompile(guard.Matcher).MatchString(tool) {
				tools = append(tools, tool)
			}
		}
		return tools
	}
	assert.Equal(t, []string{"Edit", "NotebookEdit", "Write"}, refused(roles.Role{}))
	assert.Equal(t, []string{"Edit", "NotebookEdit", "Write", "mcp__db__drop"}, refused(roles.Role{Tools: []string{"Read"}}))
}

func TestEveryHookIsAProcessWhereTheServerIsNotAllowed(t *testing.T) {
	for event, groups := range ownHooks(agent.Spec{Member: team.Member{Name: team.Lead}, Policy: agent.Policy{ToolsOff: true}}) {
		for _, group := range groups {
			assert.Equal(t, "command", group.Hooks[0].Type, event)
		}
	}
}
