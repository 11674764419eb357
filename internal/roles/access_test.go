package roles

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARoleMayUseItsOwnServersUnlessItPicksAmongTheirTools(t *testing.T) {
	role, _ := mustParse(t, file("tools: Read, Bash(ls:*), mcp__db__query, mcp__wiki__get_*\nmcpServers: [github, {db: {}}, {my.docs: {}}]"))
	for tool, want := range map[string]bool{
		"Read": true, "Bash": false, "mcp__my_docs__find": true, "mcp__github__merge": true, "mcp__github2__merge": false,
		"mcp__db__query": true, "mcp__db__drop": false, "mcp__wiki__get_page": true, "mcp__wiki": false, "mcp__other__x": false,
	} {
		assert.Equal(t, want, role.Lists(tool), tool)
	}
}

func TestToolsAreDescribedAsTheyAre(t *testing.T) {
	for fields, want := range map[string]string{
		"": "all", "tools: []": "none", "disallowedTools: Edit, web_fetch": "all but Edit,WebFetch",
		"tools: Read, Bash(ls:*)\ndisallowedTools: Bash, Edit": "Read",
		"tools: Bash\ndisallowedTools: Bash(rm:*)":             "Bash but Bash(rm:*)",
		"tools: Edit\ndisallowedTools: Edit":                   "none",
		"tools: Read\nmcpServers: [db]":                        "Read,mcp__db",
	} {
		role, _ := mustParse(t, file(fields))
		assert.Equal(t, want, role.DescribeTools(), fields)
	}
}

func TestAListWithNoKnownToolGetsAWarning(t *testing.T) {
	role, warnings := mustParse(t, file("tools: codebase, search"))
	assert.Equal(t, []string{"codebase", "search"}, role.Tools)
	assert.Equal(t, []string{"a.md:4: no known tool is on this list, so the role gets only the team tools: write it like `Read, Grep, Bash`"}, warnings)
	assert.Len(t, role.Unapplied, 1)
}
