//go:build agents

package agents_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/report"
	"ciurma/internal/team"
	"ciurma/internal/testkit/model"
)

// Each built-in crew is run with nobody there to approve, in a project that has no settings.
// A crew starts up to four agents, so each has one vendor.

// newProject is newCrew in a repository whose tests fail.
func newProject(t *testing.T, agent string) (*crew, vendor) {
	v := vendors[slices.IndexFunc(vendors, func(v vendor) bool { return v.name == agent })]
	c := newCrew(t, v.install)
	c.WriteFile("Makefile", "test:\n\tgrep PRIMARY schema.sql && test -f api.go\n")
	require.NoError(t, c.Command("sh", "-c", "git init -q -b main && git add . && git commit -qm first").Run())
	c.Must("trust") // or Codex asks about each worktree
	return c, v
}

// runCrew returns the report of a run that was done, and was denied nothing.
func (c *crew) runCrew(v vendor, args ...string) (r report.Report) {
	c.t.Helper()
	var progress strings.Builder
	run := c.Command("ciurma", append([]string{"run", "--json", "--team", "crew", "--agent", v.name, "--permission-mode", "manual", "--timeout", "5m", "--crew"}, args...)...)
	run.Stderr = &progress
	out, err := run.Output()
	require.NoError(c.t, err, progress.String())
	require.NoError(c.t, json.Unmarshal(out, &r))
	assert.Empty(c.t, r.Denied)
	return r
}

func TestTheCrewReview(t *testing.T) {
	t.Parallel()
	c, v := newProject(t, "claude")
	m := c.model
	c.WriteFile("Makefile", "a dubious change\n")
	angles := []string{"security", "performance", "tests"}
	for _, angle := range angles {
		m.On(angle, "the Makefile", model.Shell("git diff HEAD"))
		m.On(angle, "+a dubious change", model.Say("One finding on "+angle+"."))
	}
	m.Always(team.Lead, "One finding on", model.Say("The review."))

	assert.Contains(t, c.runCrew(v, "review", "--set", "target=the Makefile", "Be brief.").Answer, "The review.")
	assert.Contains(t, m.Requests(team.Lead)[0].All, "Be brief.")
	for _, angle := range angles {
		m.Await(team.Lead, "One finding on "+angle)
		assert.NotRegexp(t, `(?i)\bedit\b`, strings.Join(m.Requests(angle)[0].Tools, " "))
	}
}

func TestTheCrewDebate(t *testing.T) {
	t.Parallel()
	c, v := newProject(t, "codex")
	m := c.model
	sides := []string{"logic", "timing", "environment"}
	m.On(team.Lead, "It drops connections.", send("all", "The symptoms are drops."))
	for _, side := range sides {
		m.On(side, "The symptoms are drops.", model.Say("My theory is "+side+"."))
		m.On(side, "Disprove the others.", model.Say("I concede, says "+side+"."))
	}
	m.On(team.Lead, "My theory is", send("all", "Disprove the others."))
	m.Always(team.Lead, "I concede", model.Say("The verdict."))

	assert.Equal(t, "The verdict.", c.runCrew(v, "debate", "It drops connections.").Answer)
	assert.Equal(t, len(sides), strings.Count(m.Await(team.Lead, "I concede").New, "I concede"), "a round's answers come together")
}

// create makes a file of one line, with the vendor's own tool for edits.
func (v vendor) create(file, line string) model.Step {
	return map[string]model.Step{
		"claude":   model.Tool("Write", model.Args{"file_path": file, "content": line}),
		"codex":    model.Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + file + "\n+" + line + "\n*** End Patch\nEOF"),
		"opencode": model.Tool("write", model.Args{"filePath": file, "content": line}),
	}[v.name]
}

func TestTheCrewFeature(t *testing.T) {
	t.Parallel()
	c, v := newProject(t, "opencode")
	m := c.model
	build := func(name, trigger, task, file, text string) {
		m.On(name, trigger, claim(task), v.create(file, text), v.guarded("git add -A"), v.guarded("git commit -m 'Add "+file+"'"), complete(task), model.Say("It is in."))
	}
	m.On(team.Lead, "Add CSV export.", model.Team("task_update", model.Args{"id": "1", "status": "completed", "result": "A schema, and an API."}))
	build("builder-1", "A schema, and an API.", "2", "draft.sql", "TABLE")
	build("builder-2", "A schema, and an API.", "3", "api.go", "package api")
	m.On(team.Lead, "Task 4 (Test both parts together) failed",
		model.Team("task_create", model.Args{"subject": "Add the key", "owner": "builder-1", "blocked_by": []string{"2", "3"}}),
		model.Team("task_update", model.Args{"id": "4", "blocked_by": []string{"5"}}),
		model.Team("task_update", model.Args{"id": "4", "status": "pending"}))
	build("builder-1", "Add the key", "5", "schema.sql", "PRIMARY")
	m.On(team.Lead, "task 4 completed", model.Say("The check passed."))

	assert.Equal(t, "The check passed.", c.runCrew(v, "feature", "Add CSV export.").Answer)
	assert.NoFileExists(t, filepath.Join(c.Dir, "api.go"))
	c.Must("merge", "--team", "crew", "checker")
	assert.NoError(t, c.Command("make", "test").Run())
}
