package lead

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/crew"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/runner"
)

func builders() *crew.Crew {
	return &crew.Crew{
		File: "build.md",
		Members: []crew.Member{
			{Line: 3, Name: "zoe", Prompt: "Build the parser", Task: "build"},
			{Line: 4, Name: "checks", Agent: "worker"},
			{Line: 5, Name: "amy", Prompt: "Review it", PermissionMode: "manual"},
		},
		Tasks: []crew.Task{
			{Line: 7, Key: "build", Subject: "Build"},
			{Line: 8, Key: "lint", Subject: "Lint", Run: "make lint"},
			{Line: 9, Key: "test", Subject: "Test", Run: "make test", After: []string{"build"}},
		},
	}
}

func TestNoWorkAndNoLeadBeforeTheWholeCrewIsUp(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Crew, r.config.Prompt = builders(), "Lead them"
		r.behave("zoe", behaviour{neverUp: true})
		r.start()

		assert.Equal(t, "idle", r.status("amy"), "nobody waits for the one before it")
		assert.Empty(t, r.launched(team.Lead))
		_, err := r.As("checks").Claim(t.Context(), "")
		require.ErrorIs(t, err, team.ErrNothingToClaim)

		r.runner("zoe").report(runner.Status{Up: true})
		require.Len(t, r.launched(team.Lead), 1)
		assert.Equal(t, `Lead them

These teammates are already running, so do not spawn them or repeat their prompts:
- zoe (claude): Build the parser
- checks (worker)
- amy (claude): Review it

These tasks are already on the list, and are handed out as they become ready:
- task 1: Build (for zoe)
- task 2: Lint (a worker runs its command)
- task 3: Test (after 1; a worker runs its command)`, r.launched(team.Lead)[0].Prompt)
		task, err := r.As("checks").Claim(t.Context(), "")
		require.NoError(t, err)
		assert.Equal(t, "Lint", task.Subject)
	})
}

func TestALeadWithNoPromptIsToldOfItsCrewAndNotWoken(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Crew = builders()
		r.start()
		assert.Empty(t, r.launched(team.Lead)[0].Prompt)
		mail, err := r.UnreadMail(team.Lead)
		require.NoError(t, err)
		require.Len(t, mail, 1)
		assert.Contains(t, mail[0].Text, "- zoe (claude)")
		assert.True(t, mail[0].Marks.Quiet)
	})
}

func TestACrewsMembersAreAsIfTheLeadHadSpawnedThem(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Crew, r.config.Lead.Options.Mode = builders(), team.ModeAcceptEdits
		r.start()
		assert.Equal(t, team.ModeAcceptEdits, r.record("zoe").Options.Mode)
		assert.True(t, r.record("zoe").InheritsMode)
		assert.Equal(t, team.ModeManual, r.record("amy").Options.Mode)

		v, err := r.View()
		require.NoError(t, err)
		assert.Equal(t, team.Lead, v.Member("zoe").Mail[0].From)
		assert.NotZero(t, v.Member("zoe").AtWorkOn())
		assert.Equal(t, v.Member("zoe").AtWorkOn(), v.Member("amy").AtWorkOn(), "so that their answers wake it once")
	})
}

func TestACrewsRoleGivesNoBypass(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.writeRole("free", "permissionMode: bypassPermissions")
		r.config.Crew = &crew.Crew{Members: []crew.Member{{Name: "zoe", Role: "free"}}}
		r.start()
		assert.Equal(t, team.ModeManual, r.launched("zoe")[0].Member.Options.Mode)
	})
}

func TestACrewThatCannotStartLeavesNothing(t *testing.T) {
	for name, b := range map[string]behaviour{"exits": {exit: &crash}, "has no pane": {noPane: true}, "hangs": {neverUp: true}} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				r.config.Crew = builders()
				r.behave("amy", b)
				r.start()
				require.ErrorContains(t, r.s.leadFailure(r.ending()), "build.md:5: amy did not start")
				assert.Empty(t, r.launched(team.Lead))
				assert.Empty(t, r.teammatePanes())
				_, err := r.Meta()
				assert.ErrorIs(t, err, team.ErrNoTeam)
			})
		})
	}
}

func TestACrewIsTakenBackIfItsLeadCannotStart(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Crew = builders()
		r.behave(team.Lead, behaviour{exit: &crash})
		r.start()
		assert.Equal(t, crash.Code, r.ending().Code)
		_, err := r.Meta()
		assert.ErrorIs(t, err, team.ErrNoTeam)
	})
}

func TestAFailureEndsTheWaitForTheRestOfTheCrew(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Crew = builders()
		r.behave("zoe", behaviour{neverUp: true})
		r.behave("amy", behaviour{exit: &crash})
		began := time.Now()
		r.start()
		require.ErrorContains(t, r.s.leadFailure(r.ending()), "amy did not start")
		assert.Less(t, time.Since(began), time.Second)
	})
}

func TestACrewThatIsTakenBackLeavesTheTasksThatItInherited(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.Add("Inherited", team.Edit{})
		r.stop(false)

		r.config.Crew = builders()
		r.behave("amy", behaviour{neverUp: true})
		r.start()
		r.stop(false)
		list, err := r.Tasks()
		require.NoError(t, err)
		require.Len(t, list.Tasks, 1)
		assert.Equal(t, "Inherited", list.Tasks[0].Subject)
		members, err := r.OwnMembers()
		require.NoError(t, err)
		assert.Len(t, members, 1, "a resume brings back no half of a crew")
	})
}
