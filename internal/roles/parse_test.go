package roles

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/frontmatter"
)

// file is a role whose further fields start on line 4.
func file(fields string) string { return "---\nname: a\ndescription: b\n" + fields + "\n---\nbody\n" }

func mustParse(t *testing.T, text string) (Role, []string) {
	t.Helper()
	role, warnings, err := parse("a.md", "", text)
	require.NoError(t, err, text)
	return role, warnings
}

func TestEveryWayToWriteAToolList(t *testing.T) {
	const rule = "Bash(git diff:*, git log)"
	for _, list := range []string{
		"tools: Read, RULE", "tools:Read,RULE,", "tools: Read RULE", "tools: read; RULE # no edits", "tools: Read,\n  RULE",
		`tools: "Read, RULE"`, `tools: "Read", "RULE"`, "tools: `Read`, `RULE`", "tools: >-\n  Read,\n  RULE",
		"tools: [Read, RULE]", `tools: ["Read", 'RULE']`, "tools: [\nRead,\nRULE,\n]", `tools = ["Read", "RULE"]`,
		"tools:\n  - Read\n  - RULE", "tools:\n- \"Read\" # safe\n\n# note\n- RULE", "tools:\n\t- Read\n\t- RULE",
		"Tools: Read, RULE", `"tools": Read, RULE`, " tools: Read, RULE", "tools：Read, RULE",
	} {
		role, warnings := mustParse(t, file(strings.ReplaceAll(list, "RULE", rule)))
		assert.Equal(t, []string{"Read", rule}, role.Tools, list)
		assert.Empty(t, warnings, list)
	}
}

func TestToolLists(t *testing.T) {
	for list, want := range map[string][]string{
		"": nil, "tools: *": nil, `tools: ["*"]`: nil, "tools: All tools": nil, "metadata:\n  tools: Read": nil,
		"tools:": {}, "tools: []": {}, `tools: ""`: {}, "tools: none": {},
		"tools: mcp__db__*, docker":        {"mcp__db__*", "docker"},
		"tools:\n  - Bash(npm test: *)":    {"Bash(npm test: *)"},
		"tools: Bash(make && make test)":   {"Bash(make && make test)"},
		`tools: ["Bash(echo \"a\" && b)"]`: {`Bash(echo "a" && b)`},
	} {
		role, _ := mustParse(t, file(list))
		assert.Equal(t, want, role.Tools, list)

		stored, err := json.Marshal(role)
		require.NoError(t, err)
		var loaded Role
		require.NoError(t, json.Unmarshal(stored, &loaded))
		assert.Equal(t, role, loaded)
	}
}

func TestAListThatCannotBeUnderstoodNeverMeansEveryTool(t *testing.T) {
	for _, list := range []string{
		"tools: Bash(git diff", "tools: Read), Grep", "tools:\n  write: false", "tools: {read: true}", "tools: 3",
		"tools: everything except Write", "tools: *, !Write", "tools: !Write", "disallowedTools: !Write Edit", "disallowedTools: *",
	} {
		_, _, err := parse("a.md", "", file(list))
		require.ErrorContains(t, err, "a.md:4: ", list)
	}
	_, _, err := parse("a.md", "", file("tools: Read\ntools: Write"))
	require.ErrorContains(t, err, "a.md:5: tools repeats the key on line 4")
}

func TestDescriptionsAreReadAsMeant(t *testing.T) {
	for written, want := range map[string]string{
		`Use when: fixing #12.\n<example>user: "hi"`:   `Use when: fixing #12.\n<example>user: "hi"`,
		"one\n  two\nversion: 2":                       "one two",
		"See:\nContext: x\nuser: y\n</example>\nso: z": "See:\nContext: x\nuser: y\n</example>\nso: z",
		`"a \"b\"\nc \u00e9" # note`:                   "a \"b\"\nc é",
		`'it''s'`:                                      "it's",
		`"says "hi" \d"`:                               `says "hi" \d`,
		`"Quoted" start`:                               `"Quoted" start`,
		"[beta] 日本語 & more":                            "[beta] 日本語 & more",
		">-\n  one\n  two":                             "one two",
		"|\n  one\n  ---\n  tools: two":                "one\n---\ntools: two",
		"|\n  one\n<example>":                          "one\n<example>",
		"\n  below":                                    "below",
	} {
		role, _ := mustParse(t, "---\ndescription: "+written+"\nname: a\ntools: Read\n---\n")
		assert.Equal(t, Role{Name: "a", Description: want, Path: "a.md", Tools: []string{"Read"}, Unapplied: role.Unapplied}, role)
	}
}

const everyField = `---
name: "reviewer" # the identity
description: Reviews.
disallowed-tools: write
model: claude-opus-4-6[1m]
effort: High
color: Blue
permissionMode: manual
isolation: worktree
memory: project
maxTurns: 5
skills: a, b
autoCompactWindow: 200k
hooks:
  Stop:
    - hooks:
        - type: command
          command: |
            echo "name: other"
mcpServers:
  - github
  - db:
      command: db-server
      args: ["--port", 5432]
---

# Title

---
More.
`

func TestEveryFieldHoweverTheFileWasSaved(t *testing.T) {
	want := Role{
		Name: "reviewer", Description: "Reviews.", Path: "a.md", Prompt: "# Title\n\n---\nMore.", DisallowedTools: []string{"Write"},
		Model: "claude-opus-4-6[1m]", Effort: "high", Color: "blue", PermissionMode: "default", Isolation: "worktree",
		MCPServers:   map[string]json.RawMessage{"db": []byte(`{"args":["--port",5432],"command":"db-server"}`)},
		NamedServers: []string{"github"}, AutoCompactWindow: 200_000, Unapplied: []string{"memory, maxTurns, skills"},
		Hooks: Hooks{"Stop": {{Handlers: []HookHandler{{"type": []byte(`"command"`), "command": []byte(`"echo \"name: other\"\n"`)}}}}},
	}
	for _, text := range []string{
		everyField, "\n" + everyField, strings.ReplaceAll(everyField, "\n", "\r\n"), strings.Replace(everyField, "---\n", "--- \n", 2),
		strings.Replace(everyField, "  - github\n  - db:", "- github\n- db:", 1),
	} {
		role, warnings := mustParse(t, text)
		assert.Equal(t, want, role)
		assert.Empty(t, warnings)
	}
}

func TestAFieldThatCannotBeAppliedIsNamed(t *testing.T) {
	plain, _ := mustParse(t, file("color: #800000"))
	assert.Empty(t, plain.Color)
	for line, want := range map[string]string{
		"model: mid":               `model "mid"`,
		"permissionMode: delegate": `permissionMode "delegate"`,
		"effort: 11":               `effort "11"`,
		"isolation: docker":        `isolation "docker"`,
		"autoCompactWindow: 200":   `autoCompactWindow "200"`,
		"mcpServers: [a":           "mcpServers",
		"mcpServers: {a: b}":       "mcpServers",
		"hooks: [a":                "hooks",
	} {
		role, warnings := mustParse(t, file(line))
		require.Len(t, warnings, 1, line)
		assert.Contains(t, warnings[0], "a.md:4: "+want+" is not applied: ")
		require.Len(t, role.Unapplied, 1, line)
		assert.Contains(t, role.Unapplied[0], want)
		role.Unapplied = nil
		assert.Equal(t, plain, role, line)
	}
	_, warnings := mustParse(t, file("name: again"))
	assert.Equal(t, []string{"a.md:4: ignored, because it repeats the key on line 2"}, warnings)
}

func TestUnusableFiles(t *testing.T) {
	for text, want := range map[string]string{
		"# README\n---\nname: a\n---":           "a.md:1: no front matter",
		"---\nname: a\ndescription: b":          "a.md:1: the front matter has no closing",
		"---\ndescription: b\n---":              `a.md:1: the front matter has no "name"`,
		"---\nname: a\n---":                     `a.md:1: the front matter has no "description"`,
		"---\ndescription: b\nname: -a\n---":    `a.md:3: the name "-a" is not valid`,
		"\n---\ndescription: b\nname: a:b\n---": `a.md:4: the name "a:b" is not valid`,
	} {
		_, _, err := parse("a.md", "", text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyField)
	f.Add(file("tools: [Read, 'Bash(a, b)']"))
	f.Add("---\nname: a\ndescription: |\n  x\nuser: y\n---")
	f.Fuzz(func(t *testing.T, text string) {
		if role, _, err := parse("a.md", "", text); err == nil {
			require.NotEmpty(t, role.Name)
			_, err = json.Marshal(role)
			require.NoError(t, err)
		} else if !errors.Is(err, frontmatter.ErrNone) {
			require.Regexp(t, `^a\.md:[1-9]\d*: `, err.Error())
		}

		// Whatever comes before it, a restriction is applied or the role is refused.
		role, _, err := parse("a.md", "", file(strings.ReplaceAll(text, "---", "")+"\ntools: Read"))
		require.True(t, err != nil || len(role.Tools) == 1, "%+v", role)
	})
}
