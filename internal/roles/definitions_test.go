package roles

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/agentflags"
)

func (m *machine) flags(args ...string) { m.src.AgentFlags = agentflags.Of("claude", args) }

func TestADefinitionHasTheFieldsOfAFile(t *testing.T) {
	m := newMachine(t)
	m.flags("--agents", `{
		"rev": {"description": "Reviews: #1 \ud83d\udd0e\ntools: Bash", "prompt": "---\nBe strict.", "model": "haiku", "permissionMode": "plan",
			"tools": ["Read", "Bash(git diff:*, git log)"], "disallowedTools": null, "mcpServers": [{"db": {"command": "a && b"}}]},
		"none": {"description": "d", "prompt": "p", "tools": []},
		"broken": {"description": "d", "prompt": "p", "tools": {"Read": true}}}`)
	role := m.find("rev")
	assert.Equal(t, []string{"Reviews: #1 🔎\ntools: Bash", "---\nBe strict.", "haiku", "plan", "--agents"},
		[]string{role.Description, role.Prompt, role.Model, role.PermissionMode, role.Path})
	assert.Equal(t, []string{"Read", "Bash(git diff:*, git log)"}, role.Tools)
	assert.JSONEq(t, `{"command": "a && b"}`, string(role.MCPServers["db"]))
	assert.Equal(t, []string{}, m.find("none").Tools)
	assert.Contains(t, m.load().Unusable["broken"], "cannot read the tool list")
}

func TestADefinitionStandsBelowAManagedRoleAndAboveTheProjects(t *testing.T) {
	m := newMachine(t)
	m.trust("repo/app")
	m.flags("--agents", `{"earlier": {"description": "flag"}}`, "--agents", `{"rev": {"description": "flag"}}`)
	m.role("repo/app", "rev")
	assert.Equal(t, "flag", m.find("rev").Description)
	assert.NotContains(t, names(m.load()), "earlier")
	m.role("managed", "rev")
	assert.Equal(t, "managed", m.find("rev").Description)
}

func TestRestrictedLeavesOnlyTheRolesOfTheCommandLine(t *testing.T) {
	m := newMachine(t)
	m.trust("repo/app")
	m.role("home", "mine")
	m.role("repo/app", "ours")
	m.role("repo/app", "given")
	m.write("repo/app/kit/agents/tester.md", "---\ndescription: tests\n---\n")
	m.flags("--restricted", "--plugin-dir", "kit", "--agents", `{"given": {"description": "flag"}}`)
	assert.Equal(t, []string{"Explore", "Plan", "general-purpose", "given", "kit:tester"}, names(m.load()))
	_, err := m.load().Find("ours")
	assert.ErrorContains(t, err, "--restricted leaves out")
}
