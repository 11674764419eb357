package lead

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/crew"
	"ciurma/internal/effect"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
)

// spawnWithCommit makes the project a repository, and spawns a teammate whose worktree is one commit ahead.
func (r *rig) spawnWithCommit(name string) {
	r.t.Helper()
	git := func(dir string, args ...string) {
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=u", "-c", "user.email=u@example.com"}, args...)...).CombinedOutput()
		require.NoError(r.t, err, string(out))
	}
	git(r.Dir, "init")
	git(r.Dir, "commit", "--allow-empty", "--no-gpg-sign", "-m", "start")
	_, err := r.trySpawn(r.t.Context(), control.SpawnRequest{Name: name, Worktree: true})
	require.NoError(r.t, err)
	git(r.record(name).Dir, "commit", "--allow-empty", "--no-gpg-sign", "-m", "work")
}

func TestTheLeadCannotAskToLandWhileTheOnlyCheckIsNotTrusted(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.configure(r.Dir, "ciurma.json", `{"checkCommand": "make test"}`)
		r.start()
		r.spawnWithCommit("ada")

		_, err := r.s.askToLand(t.Context(), r.As(team.Lead), []string{"ada"})
		assert.True(t, team.IsRefused(err))
		assert.Regexp(t, "is not trusted.*'ciurma trust'", err)
		assert.Empty(t, r.s.approvals.List())
	})
}

func TestARunDeniesALandingAndSaysHowToDoIt(t *testing.T) {
	withRun(t, func(t *testing.T, r *rig) {
		r.spawnWithCommit("ada")

		_, err := r.s.askToLand(t.Context(), r.As("ada"), []string{"ada"})
		require.ErrorContains(t, err, "only the lead")
		_, err = r.s.askToLand(t.Context(), r.As(team.Lead), []string{team.All})
		assert.Regexp(t, "^Nobody is there.*'ciurma land --team shop ada'", err)
		assert.Equal(t, []team.Denial{{Member: team.Lead, Tool: "land_work", Request: "ciurma land --team shop ada"}}, r.denials())
		assert.Empty(t, r.s.approvals.List())
	})
}

func TestTheRulesOfFeatureDoNotLetItsLeadMoveTheUsersBranch(t *testing.T) {
	feature, err := crew.Load(settings.Sources{Root: t.TempDir(), Dir: t.TempDir()}, "feature", nil)
	require.NoError(t, err)
	withRig(t, func(t *testing.T, r *rig) {
		forTeam, _ := feature.Rules()
		r.config.Unattended, r.config.Crew, r.config.Allow = true, &crew.Crew{Allow: feature.Allow}, slices.Concat(forTeam, []string{"Bash(git add *)"})
		r.behave(team.Lead, behaviour{shows: team.Working})
		r.start()
		r.spawn("ada")
		runs := func(name, script string) agent.Decision {
			does := &effect.Effect{Command: &effect.Command{Script: script, Dir: r.Dir}}
			return r.put(t.Context(), name, agent.Request{Kind: agent.Permission, Tool: "Bash", Effect: does}).value()
		}
		for _, script := range []string{"git merge work", "git commit -m fix"} {
			assert.True(t, runs("ada", script).Allow, script)
			assert.Regexp(t, `^This was denied.*allow: Bash\(git add \*\)$`, runs(team.Lead, script).Reason, script)
		}

		assert.True(t, runs(team.Lead, "git add -A").Allow, "the user gave that one too")
		_, err := r.s.allow(t.Context(), r.User(), []string{"Bash(git merge *)"})
		require.NoError(t, err)
		assert.True(t, runs(team.Lead, "git merge work").Allow)
	})
}
