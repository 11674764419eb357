package opencode

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAToolOfAServerIsNamedAsInARuleUnlessThatIsInDoubt(t *testing.T) {
	s := &session{launch: &launch{}}
	s.setup.config.MCP = map[string]struct{}{"git": {}, "git_hub": {}, "my.db": {}}
	for permission, want := range map[string]string{
		"git_log": "mcp__git__log", "my_db_query": "mcp__my_db__query", "websearch": "WebSearch", "git_hub_log": "", "bash": "",
	} {
		assert.Equal(t, want, s.ruleName(permission), permission)
	}
}

func TestADialogIsPutDownToTheUsersOwnAskRule(t *testing.T) {
	s := &session{launch: &launch{}, selected: selection{Agent: buildAgent}, subagents: map[string]bool{"sub": true}}
	s.setup.profiles = []profile{
		{Name: buildAgent, Mode: "primary", Permission: ruleset{{everything, everything, allow}, {shell, "git push *", ask}}},
		{Name: "general", Mode: "subagent", Permission: ruleset{{everything, everything, allow}, {shell, "ls", ask}}},
	}
	assert.Empty(t, s.askedBy(dialog{Permission: shell, Patterns: []string{"ls"}}))
	assert.NotEmpty(t, s.askedBy(dialog{Permission: shell, Patterns: []string{"ls", "git push"}}))
	assert.NotEmpty(t, s.askedBy(dialog{SessionID: "sub", Permission: shell, Patterns: []string{"ls"}}))
}
