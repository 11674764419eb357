package lead

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

func TestAKeptTaskWaitsForTheSpawnThatSucceeds(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		first := r.Add("schema", team.Edit{Owner: new("Ana"), MayKeep: true})
		second := r.Add("api", team.Edit{Owner: new("ana"), MayKeep: true})
		r.behave("ana", behaviour{exit: &crash})
		_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana"})
		require.ErrorContains(t, err, "did not start")

		r.behave("ana", behaviour{})
		_, err = r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana", Prompt: "Begin.", Task: second})
		require.NoError(t, err)
		assert.Regexp(t, `(?s)^team-lead: Begin\.\|team-lead: Task 1 is assigned[^|]*\|team-lead: Task 2 is assigned[^|]*$`, strings.Join(r.Unread("ana"), "|"))
		assert.Equal(t, []string{"ana", "ana"}, []string{r.owner(first), r.owner(second)})

		r.runner("ana").exit(runner.Exit{Cause: "exit status 0", Wanted: true})
		r.wait(time.Second)
		assert.Empty(t, r.owner(first), "now that it had an owner, it is released like any other")
	})
}
