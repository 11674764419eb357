package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestEachOfAMembersConversationsIsRememberedOnce(t *testing.T) {
	t.Parallel()
	var a team.Activity
	for _, c := range []team.Conversation{{ID: "a"}, {ID: "b"}, {ID: "b", Transcript: "b.jsonl"}, {}, {ID: "a"}} {
		a.SwitchTo(c)
	}
	assert.Equal(t, []team.Conversation{{ID: "b", Transcript: "b.jsonl"}, {ID: "a"}}, a.Conversations())
}

func TestATeamThatBeganWithNoPromptIsKnownByTheFirstTyped(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t)
	listed := func() team.Summary {
		teams, err := team.List(c.Root)
		require.NoError(t, err)
		require.Len(t, teams, 1)
		return teams[0]
	}
	assert.Equal(t, team.TeamRunning, listed().State, "with no prompt or branch, as the first release stored it")
	require.NoError(t, c.SaveActivity(team.Lead, team.Activity{FirstPrompt: "mend the parser"}))
	assert.Equal(t, "mend the parser", listed().Prompt)
}
