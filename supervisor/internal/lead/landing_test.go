package lead

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
)

func TestARunDeniesALandingAndSaysHowToDoIt(t *testing.T) {
	withRun(t, func(t *testing.T, r *rig) {
		git := func(dir string, args ...string) {
			out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=u", "-c", "user.email=u@example.com"}, args...)...).CombinedOutput()
			require.NoError(t, err, string(out))
		}
		git(r.Dir, "init")
		git(r.Dir, "commit", "--allow-empty", "--no-gpg-sign", "-m", "start")
		_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: "ada", Worktree: true})
		require.NoError(t, err)
		git(r.record("ada").Dir, "commit", "--allow-empty", "--no-gpg-sign", "-m", "work")

		_, err = r.s.askToLand(t.Context(), r.As("ada"), []string{"ada"})
		require.ErrorContains(t, err, "only the lead")
		_, err = r.s.askToLand(t.Context(), r.As(team.Lead), []string{team.All})
		assert.Regexp(t, "^Nobody is there.*'ciurma land --team shop ada'", err)
		assert.Equal(t, []team.Denial{{Member: team.Lead, Tool: "land_work", Request: "ciurma land --team shop ada"}}, r.denials())
		assert.Empty(t, r.s.approvals.List())
	})
}
