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

func TestAskingForAWholeToolIsNoMoreThanManualMode(t *testing.T) {
	for _, c := range []struct {
		config, permission, subject string
		stands                      bool
	}{
		{`"ask"`, shell, "ls", false},
		{`{"bash": "ask", "edit": "ask"}`, editing, "a.go", false},
		{`{"bash": {"*": "ask", "git push *": "ask"}}`, shell, "ls", false},
		{`{"bash": {"*": "ask", "git push *": "ask"}}`, shell, "git push", true},
		{`{"bash": {"git push *": "ask", "*": "ask"}}`, shell, "git push", true},
		{`{"db_*": "ask"}`, "db_drop", everything, false},
		{`{"db_drop": "ask"}`, "db_drop", everything, true},
	} {
		s := &session{launch: &launch{}, selected: selection{Agent: buildAgent}}
		s.setup.config.MCP = map[string]struct{}{"db": {}}
		s.setup.profiles = []profile{{Name: buildAgent, Permission: append(ruleset{{everything, everything, allow}}, parseRules([]byte(c.config))...)}}
		assert.Equal(t, c.stands, s.askedBy(dialog{Permission: c.permission, Patterns: []string{c.subject}}) != "", "%s for %s", c.config, c.subject)
	}
}
