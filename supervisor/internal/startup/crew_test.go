package startup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/terminals"
)

// decide is newConfig for a crew with the given front matter and body, on a
// machine that has Claude Code and Codex. It also returns what was printed.
func decide(t *testing.T, file string, o Options) (c lead.Config, printed string, err error) {
	t.Helper()
	bin, stderr := t.TempDir(), new(strings.Builder)
	for _, agent := range []string{"claude", "codex"} {
		require.NoError(t, os.Symlink("/bin/sh", filepath.Join(bin, agent))) // looked for, and never run
	}
	o.Root, o.Dir, o.Env, o.Crew = t.TempDir(), t.TempDir(), []string{"PATH=" + bin}, "crew.md"
	o.TeammateMode, o.Stderr = terminals.InProcess, stderr
	require.NoError(t, os.WriteFile(filepath.Join(o.Dir, "crew.md"), []byte("---\n"+file), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(o.Dir, "free.json"), []byte(`{"permissions": {"defaultMode": "bypass\u0050ermissions"}}`), 0o600))
	c, err = newConfig(t.Context(), o)
	made, _ := os.ReadDir(o.Root)
	assert.Empty(t, made)
	return c, stderr.String(), err
}

func TestACrewIsCheckedBeforeAnythingStarts(t *testing.T) {
	t.Parallel()
	const member = "members:\n  a:\n    prompt: Go\n    "
	for front, want := range map[string]string{
		"lead:\n  agent: gemini":                                      `:3: "gemini" is not an agent`,
		"lead:\n  agent: opencode":                                    ":3: opencode is not on PATH",
		"lead:\n  permissionMode: wild":                               `:3: "wild" is not a permission mode`,
		"lead:\n  args: [--print]":                                    ":3: a member cannot have claude's --print",
		"lead:\n  args: [hello]":                                      `:3: "hello" is not a flag`,
		"lead:\n  args: [--settings, gone.json]":                      ":3: --settings:",
		"lead: {agent: command, args: [./gone]}":                      ":2: ",
		"allow:\n  - Bash(ls)\n  - Bash(ls":                           `:4: "Bash(ls" is not a rule`,
		member + "agent: gemini":                                      `:5: a: "gemini" is not an agent`,
		member + "agent: opencode":                                    ":5: a: opencode is not on PATH",
		member + "role: nobody":                                       ":5: a: ",
		member + "permissionMode: wild":                               `:5: a: "wild" is not a permission mode`,
		member + "args: [--bare]":                                     ":5: a: a member cannot have",
		member + "worktree: true":                                     ":5: a: a worktree needs a git repository",
		member + "dir: ../gone":                                       ":5: a: ",
		member + "count: 65":                                          ":5: the crew has 65 members, and the limit is 64",
		member + "agent: worker\n    plan: true":                      ":6: a: a worker member cannot be made to plan",
		"tasks:\n  t:\n    subject: T\n    files: [../x]":             ":5: task t: ",
		member + "agent: worker\ntasks:\n  t: {subject: T, owner: a}": ":7: task t: a is a worker",
		member + "task: t\ntasks:\n  t: {subject: T, run: make}":      ":7: task t: a task with a command is for a worker",
	} {
		_, _, err := decide(t, front+"\n---\n", Options{})
		assert.ErrorContains(t, err, "crew.md"+want, front)
		assert.ErrorAs(t, err, new(team.UsageError), front)
	}
}

func TestOnlyAFlagCanAskForBypass(t *testing.T) {
	t.Parallel()
	for _, options := range []string{
		"permissionMode: bypassPermissions",
		"permissionMode: bypass-permissions",
		"args: [--dangerously-skip-permissions]",
		"args: [--allow-dangerously-skip-permissions]",
		"args: [--permission-mode, bypassPermissions]",
		"args: [--settings, free.json]",
		`args: [--settings, '{"permissions": {"defaultMode": "bypassPermissions"}}']`,
		`args: [--agent, x, --agents, '{"x": {"prompt": "Go", "permissionMode": "bypassPermissions"}}']`,
		"agent: codex, args: [--yolo]",
		"agent: codex, args: [-s, danger-full-access]",
		"agent: codex, args: [-c, 'sandbox_mode=\"danger-full-access\"']",
		`agent: codex, args: [-c, 'sandbox_mode = "danger\u002dfull-access"']`,
		"agent: codex, args: [-c, sandbox_mode=danger-full-access]",
		`agent: codex, args: [-c, 'default_permissions=":danger-full-access"']`,
		`agent: codex, args: [-c, 'profiles={x={sandbox_mode="danger-full-access"}}']`,
		"agent: opencode, args: [--auto]",
		"agent: opencode, args: [--yolo]",
		"agent: opencode, args: [--dangerously-skip-permissions]",
	} {
		for _, front := range []string{"\nlead: {" + options + "}", "members:\n  a: {" + options + "}"} {
			_, _, err := decide(t, front+"\n---\n", Options{})
			assert.ErrorContains(t, err, "crew.md:3: ", front)
			assert.ErrorContains(t, err, "a crew cannot ask for bypass", front)
		}
	}
	c, _, err := decide(t, "lead: {permissionMode: plan}\n---\n", Options{PermissionMode: "bypassPermissions"})
	require.NoError(t, err)
	assert.Equal(t, team.ModeBypass, c.Lead.Options.Mode)

	_, _, err = decide(t, "lead: {agent: codex, args: [-c, 'developer_instructions=\"Never ask for danger-full-access.\"']}\n---\n", Options{})
	assert.NoError(t, err, "to speak of it is not to ask for it")
}

func TestATasksFilesMayLieInItsOwnersFolder(t *testing.T) {
	t.Parallel()
	site := t.TempDir()
	file := "members:\n  docs: {dir: " + site + "}\n  other: {}\ntasks:\n  t: {subject: T, files: [" + site + "/guide], owner: "
	_, _, err := decide(t, file+"docs}\n---\n", Options{})
	assert.NoError(t, err)
	_, _, err = decide(t, file+"other}\n---\n", Options{})
	assert.ErrorContains(t, err, "crew.md:6: task t: ")
}

func TestFlagsWinOverTheCrew(t *testing.T) {
	t.Parallel()
	const file = "lead: {agent: claude, model: opus, permissionMode: acceptEdits, args: [--effort, low, --verbose]}\n" +
		"maxTokens: 2M\nallow: [Bash(make)]\n---\nLead them.\n"
	c, _, err := decide(t, file, Options{})
	require.NoError(t, err)
	assert.Equal(t, team.Options{Model: "opus", Effort: "low", Mode: team.ModeAcceptEdits, Args: []string{"--verbose"}}, c.Lead.Options)
	assert.EqualValues(t, 2_000_000, c.Meta.MaxTokens)

	c, _, err = decide(t, file, Options{
		Words: []string{"--model", "haiku", "--effort", "high", "And be quick."}, PermissionMode: "plan",
		MaxTokens: new(int64(0)), Allow: []string{"Bash(ls)"},
	})
	require.NoError(t, err)
	assert.Equal(t, team.Options{Model: "haiku", Effort: "high", Mode: team.ModePlan, Args: []string{"--verbose"}}, c.Lead.Options)
	assert.Zero(t, c.Meta.MaxTokens)
	assert.Equal(t, []string{"Bash(make)", "Bash(ls)"}, c.Allow)
	assert.Equal(t, "Lead them.\n\nAnd be quick.", c.Prompt)
	assert.Equal(t, "And be quick.", c.Meta.Prompt, "the list of teams shows what tells two runs of a crew apart")

	c, printed, err := decide(t, file, Options{Agent: "codex"})
	require.NoError(t, err)
	assert.Equal(t, team.Options{Mode: team.ModeAcceptEdits}, c.Lead.Options)
	assert.Contains(t, printed, "the lead is codex, so it does not get the model and the flags that the crew has for claude")
}

func TestACrewHasAModelAsLeadOnlyIfSomethingAsksForOne(t *testing.T) {
	t.Parallel()
	const file = "members:\n  a: {prompt: Go}\n---\n"
	c, _, err := decide(t, file, Options{})
	require.NoError(t, err)
	assert.Equal(t, team.Command, c.Lead.Kind)
	assert.Equal(t, "claude", c.Crew.Members[0].Agent, "and not another shell")

	c, _, err = decide(t, file, Options{Prompt: "Lead them"})
	require.NoError(t, err)
	assert.Equal(t, "claude", c.Lead.Agent)

	c, _, err = decide(t, file, Options{Agent: "codex"})
	require.NoError(t, err)
	assert.Equal(t, "codex", c.Crew.Members[0].Agent)
}

func TestStartPrintsWhatACrewBringsToTheLetter(t *testing.T) {
	t.Parallel()
	_, printed, err := decide(t, `lead: {permissionMode: acceptEdits, args: [--allowedTools, "Bash(git *)"]}
members:
  a: {permissionMode: auto}
  p: {plan: true}
  b: {agent: command, args: [/bin/sh, -c, "echo hi"]}
tasks:
  t: {subject: T, run: "true\nrm\u200b x\e[2K"}
allow: [Bash(make test)]
---
`, Options{})
	require.NoError(t, err)
	assert.Equal(t, `ciurma: starting the crew crew, from crew.md
ciurma:   team-lead has the flags: '--allowedTools=Bash(git *)'
ciurma:   team-lead has the mode: acceptEdits
ciurma:   a has the mode: auto
ciurma:   p has the mode: plan
ciurma:   b runs: /bin/sh -c 'echo hi'
ciurma:   task t runs: true
           | rm<U+200B> x␛[2K
ciurma:   the team is allowed: Bash(make test)
`, printed)
}
