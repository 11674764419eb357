package roles

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/frontmatter"
)

const guard = "hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: exit 2"

// restrictions says, for a way to write each restriction, whether a role has it.
var restrictions = map[string]func(Role) bool{
	"permissionMode: plan":      func(r Role) bool { return r.PermissionMode == "plan" },
	"tools: Read, Grep":         func(r Role) bool { return len(r.Tools) == 2 },
	"tools:\n  - Read\n  - LSP": func(r Role) bool { return len(r.Tools) == 2 },
	"disallowedTools: Bash":     func(r Role) bool { return r.Denies("Bash") },
	"isolation: worktree":       func(r Role) bool { return r.Isolation == "worktree" },
	guard:                       func(r Role) bool { return r.Hooks.Guard() },
}

func TestAnIndentedRestrictionIsApplied(t *testing.T) {
	for _, above := range []string{
		"description: Reviews.", `description: "Reviews."`, "description: One\n  and two.", "description:\n  Reviews.",
		"description: |\n  Reviews.", "description: >-\n    Reviews.", "description: b\nmodel: haiku", "description: b\nversion: 2",
		"description: b\nskills:\n  - one", "description: b\nskills: [one]", "description: b\n# a comment",
		"description: b\nmcpServers:\n  - db:\n      command: serve",
	} {
		for restriction, has := range restrictions {
			for _, margin := range []string{" ", "  ", "    ", "\t", "\u00a0"} {
				text := fmt.Sprintf("---\nname: a\n%s\n%s%s\ncolor: red\n---\n", above, margin, strings.ReplaceAll(restriction, "\n", "\n"+margin))
				role, _ := mustParse(t, text)
				assert.True(t, has(role), text)
				assert.NotContains(t, role.Description, ":", text)
				assert.Equal(t, "red", role.Color, text)
			}
		}
	}
}

func TestARestrictionIsAppliedHoweverItIsSpelt(t *testing.T) {
	for restriction, spellings := range map[string][]string{
		"permissionMode: plan": {
			"permission_mode: plan", "permission-mode: Plan", "PERMISSIONMODE: PLAN", "Permission Mode: plan", "permissionMode:plan",
			"- permissionMode: plan", "permissionMode; plan", "permissionMode :\tplan", "permissionMode plan", "permissionMode: [plan]", "permissionMode:\n  - plan", "permissionsMode: plan",
			"\u200bpermissionMode: “plan”", "permissionMode: plan\npermissionMode: plan", "metadata:\n  a: b\n  permissionMode: plan",
			guard + "\n          permissionMode: plan", "tools:\n  - Read\n  permissionMode: plan", " model: haiku\n  permissionMode: plan",
		},
		"tools: Read, Grep": {
			"tool: Read, Grep", "Tool: Read, Grep", "allowed-tools: Read Grep", "allowedTools: [Read, Grep]", "Allowed Tools: Read, Grep",
			"  tool: Read, Grep", "  tools: codebase, search", "tools Read, Grep", "metadata:\n    a: b\n  tools: Read, Grep", "tools: Read, Grep\nallowed-tools: Bash",
		},
		"disallowedTools: Bash": {"disallowed_tools: bash", "disallowedTool: Bash", "denied-tools: Bash(*)", "Disallowed Tools: BASH"},
		"isolation: worktree":   {"Isolation: work-tree", "isolation: worktrees"},
		guard:                   {strings.Replace(guard, "hooks", "Hook", 1), strings.Replace(guard, "PreToolUse", "pre_tool_use", 1)},
	} {
		for _, spelling := range spellings {
			role, _ := mustParse(t, file(spelling))
			assert.True(t, restrictions[restriction](role), spelling)
		}
	}
}

func TestARestrictionThatCannotBeReadMakesTheRoleUnusable(t *testing.T) {
	for _, fields := range []string{
		"permissionMode: plna", "permissionMode: read-only", "  permissionMode: plan only", "permisionMode: plan", "mode: plan",
		"  Permissions: plan", "permissions:\n  deny: [Bash]", "permission:\n  edit: deny", "readonly: true",
		"tols: Read", "toosl: [Read]", "  toolz: Read", "Toolset: Read", "  tools: Bash(git diff", "  tools: Read, !Write",
		"disalowedTools: Bash", "blocked_tools:\n  - Bash", "deny: Write", "disallowedTools: Wrte", "disallowedTools: Bsah",
		strings.Replace(guard, "hooks", "hoks", 1), strings.Replace(guard, "PreToolUse", "PreTolUse", 1),
		strings.TrimPrefix(strings.ReplaceAll(guard, "\n  ", "\n"), "hooks:\n"),
		strings.Replace(guard, "- type: command", "- type: comand", 1), strings.Replace(guard, "  command: exit", "  Command: exit", 1),
		strings.Replace(guard, "      hooks:", "     hooks:", 1), strings.ReplaceAll(guard, "  ", "\t"), guard + "\n          timeout: soon",
		"hooks:\n  PreToolUse:\n    - matcher: Bash\n      command: exit 2", "hooks:\n  - PreToolUse: exit 2", guard + "\n  PreToolUse: []",
	} {
		role, _, err := parse("a.md", "", file(fields))
		assert.ErrorContains(t, err, "a.md:4: ", fields)
		assert.Equal(t, Role{Name: "a"}, role, fields)
	}
	for _, fields := range []string{
		"permissionMode: auto\npermissionMode: plan", "permissionMode: auto\n permission_mode: plan", "hooks: {}\n" + guard,
		"disallowedTools: Edit\n  disallowedTools: Bash", "---\ntools: Read",
	} {
		_, _, err := parse("a.md", "", file(fields))
		assert.ErrorContains(t, err, "a.md:5: ", fields)
	}
}

func TestMisplacedFrontMatterMakesTheRoleUnusable(t *testing.T) {
	const fields = "name: b\ndescription: c\ntools: Read\n"
	for text, want := range map[string]string{
		"# Title\n\n---\n" + fields + "---\n": "b.md:4: ", "<!-- note -->\n---\n" + fields + "---\n": "b.md:3: ",
		fields + "---\n": "b.md:1: ", "----\n" + fields + "----\n": "b.md:2: ", "```\n---\n" + fields + "---\n```": "b.md:3: ",
	} {
		role, _, err := parse("b.md", "", text)
		require.ErrorIs(t, err, frontmatter.ErrNotFirst, text)
		require.ErrorContains(t, err, want)
		assert.Equal(t, "b", role.Name)
	}
	_, _, err := parse("README.md", "", "# Write one like so\n```\n---\n"+fields+"---\n```")
	assert.ErrorIs(t, err, frontmatter.ErrNone)
}

func TestADescriptionMayMentionTheKeys(t *testing.T) {
	for _, description := range []string{
		"Picks tools: any, with permissionMode: plan",
		"Knows\n  tools: the ones that a job needs\n  hooks: useEffect, useState\n  isolation: of failures",
		"Knows\n  permissionMode: plan is what it recommends",
		"Knows\n  Tools: Terraform, Ansible",
		">\n  Reviews with the\n  tools Read, Grep and Glob.\n  - tools: Read",
		"\"Writes roles with\n  permissionMode: plan\"",
		"|\n  Writes roles such as:\n  permissionMode: plan",
		"|\n  Writes roles\n    tools: Read\n  and the like",
		"|\n  Writes roles\n  tools: Read\n  is a line of them",
		"|\n  Knows much.\n  Hooks:\n  - useEffect\n  Tools:\n  - Terraform",
		"See\n<example>\nuser: go\ntool: running the tests\nTools: a hammer and nails\nHooks: useEffect\n</example>",
	} {
		role, warnings := mustParse(t, "---\nname: a\ndescription: "+description+"\n---\nTools: Read is the one to use.")
		assert.Equal(t, Role{Name: "a", Description: role.Description, Path: "a.md", Prompt: role.Prompt}, role, description)
		assert.Empty(t, warnings, description)
	}
}

func TestOtherToolsKeysAreOnlyNamed(t *testing.T) {
	role, warnings := mustParse(t, file("mode: subagent\nrole: plan\ngoals:\n  - Write tests\nlanguage: Bash\ntags: []\n"+
		"capabilities:\n  allowed_tools:\n    - Read\nskills: a\nmemory: user\nmaxTurns: 3\nmcpServers:\n  db:\n    tools: ['*']"))
	assert.Equal(t, []string{"mode, role, goals, language, capabilities, skills, memory, maxTurns"}, role.Unapplied)
	assert.Nil(t, role.Tools)
	assert.Empty(t, warnings)
}
