package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChooseModelForClaude(t *testing.T) {
	variable, forced := []string{modelVariable + "=haiku"}, []string{modelVariable + "=haiku", forceVariable + "=1"}
	opuses := []string{"claude-3-opus-20240229", "claude-opus-4-10", "claude-opus-4-9", "claude-opus-4-20250514", "haiku"}
	for name, test := range map[string]struct {
		spawn, role  string
		env, allowed []string
		want, remark string
	}{
		"the lead's":             {want: "lead"},
		"the variable":           {env: variable, want: "haiku"},
		"a variable of inherit":  {env: []string{modelVariable + "=inherit"}, want: "lead"},
		"the role's":             {role: "opus", env: variable, want: "opus"},
		"a role that inherits":   {role: "inherit", env: variable, want: "lead"},
		"the spawn's":            {spawn: "sonnet", role: "opus", want: "sonnet"},
		"a spawn that inherits":  {spawn: "inherit", role: "opus", want: "lead"},
		"forced":                 {spawn: "opus", env: forced, want: "haiku", remark: `CLAUDE_CODE_SUBAGENT_MODEL_FORCE overrules "opus": using haiku`},
		"forced to the lead's":   {role: "inherit", env: forced[1:], want: "lead"},
		"an allowed alias":       {spawn: "haiku", allowed: opuses, want: "haiku"},
		"of an allowed family":   {spawn: "claude-haiku-4-5", allowed: opuses, want: "claude-haiku-4-5"},
		"of an allowed version":  {spawn: "claude-opus-4-9-20260101[1m]", allowed: opuses, want: "claude-opus-4-9-20260101[1m]"},
		"a blocked alias":        {spawn: "opus", allowed: opuses, want: "claude-opus-4-10", remark: `"opus" is not in availableModels: using claude-opus-4-10`},
		"a narrowed family":      {spawn: "opus", allowed: []string{"opus", "claude-opus-4-1"}, want: "claude-opus-4-1", remark: `"opus" is not in availableModels: using claude-opus-4-1`},
		"blocked, to variable":   {role: "claude-opus-4-90", env: variable, allowed: opuses, want: "haiku", remark: `"claude-opus-4-90" is not in availableModels: using haiku`},
		"blocked, to the lead's": {spawn: "sonnet", env: variable, allowed: []string{}, want: "lead", remark: `"sonnet" is not in availableModels: using lead`},
		"another vendor's":       {role: "gpt-5", want: "lead", remark: `"gpt-5" is not a model name for Claude Code: using lead`},
		"listed for a gateway":   {role: "gpt-5", allowed: []string{"gpt-5"}, want: "gpt-5"},
	} {
		model, remark := Settings{AvailableModels: test.allowed}.ChooseModel(
			ModelRequest{Spawn: test.spawn, Role: test.role, Lead: "lead", Env: test.env, Claude: true, SameAgent: true})
		assert.Equal(t, test.want, model, name)
		assert.Equal(t, test.remark, remark, name)
	}
}

func TestNoModelNameCrossesToAnotherVendor(t *testing.T) {
	s := Settings{AvailableModels: []string{"haiku"}, Env: map[string]string{modelVariable: "haiku", forceVariable: "1"}}
	for _, test := range []struct {
		request      ModelRequest
		want, remark string
	}{
		{ModelRequest{Lead: "opus"}, "", ""},
		{ModelRequest{Lead: "opus", Role: "inherit"}, "", ""},
		{ModelRequest{Lead: "opus", Role: "sonnet"}, "", `"sonnet" is a model name for Claude Code: using the agent's default model`},
		{ModelRequest{Spawn: "claude-opus-4-1", Role: "gpt-5"}, "gpt-5", `"claude-opus-4-1" is a model name for Claude Code: using gpt-5`},
		{ModelRequest{Spawn: "anthropic/claude-opus-4-1"}, "anthropic/claude-opus-4-1", ""},
		{ModelRequest{Lead: "gpt-5", SameAgent: true}, "gpt-5", ""},
		{ModelRequest{Lead: "gpt-5", Claude: true, Env: []string{modelVariable + "=opus"}}, "haiku", ""},
	} {
		model, remark := s.ChooseModel(test.request)
		assert.Equal(t, test.want, model, test.request)
		assert.Equal(t, test.remark, remark, test.request)
	}
	model, _ := Settings{}.ChooseModel(ModelRequest{Lead: "gpt-5", Claude: true})
	assert.Empty(t, model)
}
