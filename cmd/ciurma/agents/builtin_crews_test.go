//go:build agents

package agents_test

import (
	"encoding/json"
	"os"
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

// Each built-in crew is run with no permission given but its own, in a project that has no settings.

// builtInCrew runs a test on each agent. Short of ALL_AGENTS=1 it is only the one named, since a crew starts up to four.
func builtInCrew(t *testing.T, usual string, test func(*testing.T, *crew, vendor)) {
	t.Parallel()
	for _, v := range vendors {
		if v.name != usual && os.Getenv("ALL_AGENTS") == "" {
			continue
		}
		t.Run(v.name, func(t *testing.T) {
			c := newCrew(t, v.install)
			c.WriteFile("Makefile", "test:\n\tgrep PRIMARY schema.sql && test -f api.go\n")
			require.NoError(t, c.Command("sh", "-c", "git init -q -b main && git add . && git commit -qm first").Run())
			c.Must("trust") // or Codex asks about each worktree
			test(t, c, v)
		})
	}
}

// runCrew returns the report of a run that was done, and was denied nothing.
func (c *crew) runCrew(v vendor, args ...string) (r report.Report) {
	c.t.Helper()
	var progress strings.Builder
	run := c.Command("ciurma", append([]string{"run", "--json", "--team", "crew", "--agent", v.name, "--permission-mode", "manual", "--timeout", "3m", "--crew"}, args...)...)
	run.Stderr = &progress
	out, err := run.Output()
	require.NoError(c.t, err, progress.String())
	require.NoError(c.t, json.Unmarshal(out, &r))
	assert.Empty(c.t, r.Denied)
	return r
}

func TestTheCrewReview(t *testing.T) {
	builtInCrew(t, "claude", func(t *testing.T, c *crew, v vendor) {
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
	})
}

func TestTheCrewDebate(t *testing.T) {
	builtInCrew(t, "codex", func(t *testing.T, c *crew, v vendor) {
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
	})
}

// create makes a file of one line, with the vendor's own tool for edits.
func (v vendor) create(file, line string) model.Step {
	return map[string]model.Step{
		"claude":   model.Tool("Write", model.Args{"file_path": file, "content": line}),
		"codex":    model.Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + file + "\n+" + line + "\n*** End Patch\nEOF"),
		"opencode": model.Tool("write", model.Args{"filePath": file, "content": line}),
	}[v.name]
}

// review sends a member a comment on its work, as the board does.
func (c *crew) review(name string, comment team.Comment) {
	c.t.Helper()
	user := team.Actor{Team: team.Team{Root: filepath.Join(c.Home, ".claude"), Name: "crew"}, Name: team.User, Person: true, Env: c.Env}
	diff, err := user.Team.Diff(c.t.Context(), name)
	require.NoError(c.t, err)
	_, err = user.SendReview(c.t.Context(), name, diff, []team.Comment{comment})
	require.NoError(c.t, err)
}

// TestTheCrewFeature goes from a plan to a landing, through a review and a check that fails.
func TestTheCrewFeature(t *testing.T) {
	builtInCrew(t, "claude", func(t *testing.T, c *crew, v vendor) {
		m := c.model
		commit := func(file, text string) []model.Step {
			return []model.Step{v.create(file, text), v.guarded("git add -A"), v.guarded("git commit -m 'Add " + file + "'")}
		}
		build := func(name, task, file, text string) {
			m.On(name, "A schema, and an API.", slices.Concat([]model.Step{claim(task)}, commit(file, text), []model.Step{complete(task), model.Say("It is in.")})...)
		}
		askToLand := model.Team("land_work", model.Args{"names": []string{"checker"}})
		c.WriteFile(c.Home+"/.claude/ciurma.json", `{"checkCommand": "make test"}`)
		m.On(team.Lead, "Add CSV export.", model.Team("task_update", model.Args{"id": "1", "status": "completed", "result": "A schema, and an API."}))
		build("builder-1", "2", "schema.sql", "PRIMARY")
		build("builder-2", "3", "api.go", "package api")
		m.On(team.Lead, "task 4 completed", askToLand)
		c.start("--agent", v.name, "--permission-mode", "manual", "--crew", "feature", "Add CSV export.")
		m.Await(team.Lead, "The user is asked to land checker")

		m.On("builder-2", "Test it.", commit("api_test.go", "package api")...)
		c.review("builder-2", team.Comment{File: "api.go", Line: 1, Hunk: "@@ -0,0 +1 @@\n+package api", Text: "Test it."})
		assert.Contains(t, m.Await("builder-2", "Test it.").New, "api.go:1")
		m.Await("builder-2", "Add api_test.go")

		// The user's branch now asks for that fix, which the commits that were shown lack.
		c.WriteFile("Makefile", "test:\n\tgrep PRIMARY schema.sql && test -f api_test.go\n")
		require.NoError(t, c.Command("git", "commit", "-qam", "Want a test").Run())
		m.On(team.Lead, "checker: check failed",
			model.Team("task_create", model.Args{"subject": "Hand in the test", "owner": "builder-2", "blocked_by": []string{"2", "3"}}),
			model.Team("task_update", model.Args{"id": "4", "blocked_by": []string{"5"}}),
			model.Team("task_update", model.Args{"id": "4", "status": "pending"}))
		m.On("builder-2", "Hand in the test", claim("5"), complete("5"))
		m.On(team.Lead, "task 4 completed", askToLand)
		c.Must("approve", c.awaitApprovals(1)[0].ID)
		assert.Contains(t, m.Await(team.Lead, "checker: check failed").New, "test -f api_test.go")
		assert.NoFileExists(t, filepath.Join(c.Dir, "api.go"))

		c.Must("approve", c.awaitApprovals(1)[0].ID)
		m.Await(team.Lead, "checker: landed")
		assert.NoError(t, c.Command("make", "test").Run())
	})
}
