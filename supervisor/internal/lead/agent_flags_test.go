package lead

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/environ"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
)

func (r *rig) writeInProject(name, text string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.config.Meta.Dir, name), []byte(text), 0o600))
}

// launchedWith spawns a teammate as the user, and returns the options that its agent gets.
func (r *rig) launchedWith(name string, words ...string) team.Options {
	r.t.Helper()
	r.spawnAsUser(control.SpawnRequest{Name: name, Words: words})
	return r.launched(name)[0].Member.Options
}

func TestOnlyATeammateOfTheLeadsAgentGetsItsFlags(t *testing.T) {
	t.Parallel()
	limits := team.Options{Settings: "s.json", Sources: []string{"user"}, Tools: []string{"Read"}, Allowed: []string{"Bash(ls)"}, Disallowed: []string{"Edit"}}
	lead := team.Member{Agent: "claude", Options: limits}
	lead.Options.Model, lead.Options.Effort, lead.Options.Mode = "opus", "high", team.ModeBypass
	lead.Options.Args = []string{"--continue", "--restricted", "--new"}
	for _, other := range []string{"codex", "opencode", "worker", "command"} {
		assert.Equal(t, limits, inherited(lead, other, team.Options{}), other)
	}
	limits.Args = []string{"--restricted", "--ide"}
	assert.Equal(t, limits, inherited(lead, "claude", team.Options{Args: []string{"--ide"}}))

	lead = team.Member{Agent: "command", Options: team.Options{Args: []string{"./lead.sh", "--verbose"}}}
	assert.Empty(t, inherited(lead, "command", team.Options{}).Args)
}

// The lead's flags are as the first release stored them: as typed.
func TestTheLeadsFilesAreFixedUntilAResumeAndATeammatesAtItsSpawn(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Lead.Options.Args = []string{"--plugin-dir", "p", "--mcp-config", "lead.json", "--safe-mode", "a prompt"}
		plugin := "--plugin-dir=" + filepath.Join(r.config.Meta.Dir, "p")
		r.writeInProject("lead.json", `{"v":1}`)
		r.writeInProject("own.json", `{"v":2}`)
		r.start()
		r.writeInProject("lead.json", `{"v":3}`)
		want := []string{plugin, `--mcp-config={"v":1}`, `--mcp-config={"v":2}`}
		assert.Equal(t, want, r.launchedWith("ann", "--mcp-config", "own.json").Args)

		r.writeInProject("own.json", `{"v":4}`)
		again, err := r.s.fixedOptions(r.record("ann"))
		require.NoError(t, err)
		assert.Equal(t, want, again.Args)
		assert.Contains(t, r.launchedWith("bob", "--mcp-config", "own.json").Args, `--mcp-config={"v":4}`)

		r.stop(false)
		r.resume()
		assert.Equal(t, []string{plugin, `--mcp-config={"v":3}`}, r.launchedWith("cy").Args)
	})
}

func TestATeammatesOwnSettingsDoNotReplaceTheLeads(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Lead.Options.Settings = `{"disableAllHooks":true}`
		r.start()
		assert.Empty(t, r.launchedWith("ann").LeadSettings)
		spawned, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "bob", Words: []string{"--settings", "{}"}})
		require.NoError(t, err)
		launch := r.launched("bob")[0]
		assert.Equal(t, r.config.Lead.Options.Settings, launch.Member.Options.LeadSettings)
		assert.True(t, launch.Policy.HooksOff)
		assert.Contains(t, strings.Join(spawned.Remarks, "\n"), "disableAllHooks in --settings")
	})
}

func TestASentenceAfterTheDashesIsATeammatesPrompt(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		assert.Equal(t, []string{"--verbose"}, r.launchedWith("ann", "--verbose", "fix it").Args)
		assert.Equal(t, []string{"user: fix it"}, r.Unread("ann"))
		_, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "bob", Prompt: "one", Words: []string{"and two"}})
		assert.ErrorContains(t, err, "a second prompt")
	})
}

func TestAnotherAgentShedsTheLeadsGuardsOnlyIfTheUserKnows(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		require.NoError(t, os.Symlink("/bin/sh", filepath.Join(environ.Get(r.config.Env, "PATH"), "codex")))
		r.config.Lead.Options.Args = []string{"--strict-mcp-config", "--verbose"}
		r.start()
		spawned, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "ann", Agent: "codex"})
		require.NoError(t, err)
		assert.Equal(t, []string{"codex does not keep to the lead's --strict-mcp-config"}, spawned.Remarks)

		r.spawn("same")
		other := later(t, func() (control.Spawned, error) {
			return r.trySpawn(t.Context(), control.SpawnRequest{Name: "bob", Agent: "codex"})
		})
		waiting := r.s.approvals.List()
		require.Len(t, waiting, 1)
		assert.JSONEq(t, `{"agent": "codex", "flagsNotKept": ["--strict-mcp-config"]}`, string(waiting[0].Input))
		_, err = r.s.approvals.Answer(waiting[0].ID, agent.Decision{})
		require.NoError(t, err)
		assert.ErrorContains(t, other.error(), "the user did not allow the spawn")
	})
}

func TestAFlagThatDoesNothingIsLetThroughWithARemark(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		spawned, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "ann", Words: []string{"--max-turns", "5"}})
		require.NoError(t, err)
		assert.Equal(t, []string{"--max-turns caps nothing in an interactive session: use 'ciurma start --max-tokens'"}, spawned.Remarks)
	})
}
