package crew_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/crew"
	"ciurma/internal/settings"
)

const sample = `---
description: Build a change, and have another maker's model review it
params:
  goal: {required: true}
  target: {default: test}
lead: {agent: claude, model: opus}
members:
  builder:  {role: implementer, worktree: true, count: 2}
  reviewer: {agent: codex, worktree: true, prompt: "Review what is built for: {{goal}}"}
  docs:     {dir: ../site}
  checks:   {agent: worker, worktree: true}
tasks:
  build:  {subject: "Implement {{goal}}", files: ["src/**"]}
  test:   {subject: Run the tests, run: 'make "$CIURMA_PARAM_TARGET"', after: [build]}
  review: {subject: Review it, owner: reviewer, after: [test]}
allow: ["Bash(make test)"]
maxTokens: 2M
---
Lead this team to: {{goal}}
`

func sources(t *testing.T) settings.Sources {
	t.Helper()
	return settings.Sources{Root: t.TempDir(), Dir: t.TempDir()}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// load reads text as the file c.md.
func load(t *testing.T, text string, set ...string) (crew.Crew, error) {
	t.Helper()
	src := sources(t)
	write(t, filepath.Join(src.Dir, "c.md"), text)
	return crew.Load(src, "c.md", set)
}

// withoutLines leaves of a crew what does not depend on how its file is laid out.
func withoutLines(c crew.Crew) crew.Crew {
	c.Lines = nil
	if c.Lead != nil {
		c.Lead.Line, c.Lead.Lines = 0, nil
	}
	for i := range c.Members {
		c.Members[i].Line, c.Members[i].Lines = 0, nil
	}
	for i := range c.Tasks {
		c.Tasks[i].Line, c.Tasks[i].Lines = 0, nil
	}
	for i := range c.Allow {
		c.Allow[i].Line = 0
	}
	return c
}

func TestAFileBecomesATeam(t *testing.T) {
	c, err := load(t, sample, "goal=a=b")
	require.NoError(t, err)
	assert.Equal(t, []string{"CIURMA_PARAM_GOAL=a=b", "CIURMA_PARAM_TARGET=test"}, c.Env())
	assert.EqualError(t, c.Errorf(c.Members[1].Lines["role"], "no role %s", "x"), "c.md:8: no role x")
	assert.Equal(t, crew.Crew{
		Name: "c", File: "c.md", Params: map[string]string{"goal": "a=b", "target": "test"},
		Lead: &crew.Lead{Agent: "claude", Model: "opus"},
		Members: []crew.Member{
			{Name: "builder-1", Role: "implementer", Worktree: true},
			{Name: "builder-2", Role: "implementer", Worktree: true},
			{Name: "reviewer", Agent: "codex", Worktree: true, Prompt: "Review what is built for: a=b"},
			{Name: "docs", Dir: "../site"},
			{Name: "checks", Agent: "worker", Worktree: true},
		},
		Tasks: []crew.Task{
			{Key: "build", Subject: "Implement a=b", Files: []string{"src/**"}},
			{Key: "test", Subject: "Run the tests", Run: `make "$CIURMA_PARAM_TARGET"`, After: []string{"build"}},
			{Key: "review", Subject: "Review it", Owner: "reviewer", After: []string{"test"}},
		},
		Allow: []crew.Rule{{Text: "Bash(make test)"}}, MaxTokens: new(int64(2_000_000)), Prompt: "Lead this team to: a=b",
	}, withoutLines(c))
}
