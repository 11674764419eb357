package roles

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func hooksOf(t *testing.T, role Role) string {
	t.Helper()
	data, err := json.Marshal(role.Hooks)
	require.NoError(t, err)
	return string(data)
}

func TestHooksArePassedOnAsTheyAreWritten(t *testing.T) {
	const want = `{"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 2", "timeout": 5, "novel": true}]}]}`
	for _, text := range []string{guard + "\n          timeout: 5\n          novel: true", "hooks: " + want} {
		role, warnings := mustParse(t, file(text))
		assert.JSONEq(t, want, hooksOf(t, role))
		assert.Empty(t, warnings)
		assert.Empty(t, role.Unapplied)
	}
}

func TestARolesOwnEndIsStopUnderEitherName(t *testing.T) {
	for _, event := range []string{"Stop", "SubagentStop"} {
		role, _ := mustParse(t, file("hooks:\n  "+event+":\n  - hooks: [{type: prompt, prompt: done}]"))
		assert.JSONEq(t, `{"Stop": [{"hooks": [{"type": "prompt", "prompt": "done"}]}]}`, hooksOf(t, role))
	}
}

func TestHooksThatCannotRunAreNamedAndLeaveTheRest(t *testing.T) {
	role, warnings := mustParse(t, file(guard+"\n  pre: |\n    echo hi\n  Stop: make test\n  TeammateIdle:\n  - hooks: [{type: command, command: x}]"))
	assert.Len(t, role.Hooks, 1)
	assert.True(t, role.Hooks.Guard())
	assert.Len(t, warnings, 3)
	assert.Regexp(t, `^hooks.Stop \(write a list.*; hooks.TeammateIdle \(not an event.*; hooks.pre \(not an event`, strings.Join(role.Unapplied, "; "))
}

func TestHooksRunOnlyFromATrustedFolder(t *testing.T) {
	m := newMachine(t)
	m.role("added", "db", guard)
	role := m.find("db", m.top+"/added")
	assert.Nil(t, role.Hooks)
	assert.Equal(t, []string{"hooks, with the PreToolUse guard (run `ciurma trust` in the added folder)"}, role.Unapplied)

	m.trust("added")
	assert.True(t, m.find("db", m.top+"/added").Hooks.Guard())
}
