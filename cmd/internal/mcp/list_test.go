package mcp

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

// atWork returns a team in which ana has been running a command for an hour.
func atWork(t *testing.T) *teamtest.Fixture {
	c, then := teamtest.New(t, "ana", "bo"), time.Now().Add(-time.Hour)
	activity := team.Activity{State: team.Working, Since: then, Context: team.ContextUse{Used: 50_000, Limit: 200_000}}
	activity.Troubles = team.Troubles{{Kind: team.Stalled, Text: "no progress for over 10m"}}
	activity.Recent.Begin(team.Call{Tool: "Read", Detail: "a.go", Began: then, Outcome: team.CallFailed})
	activity.Recent.Begin(team.Call{Tool: "Bash", Detail: "echo secret", Began: then})
	require.NoError(t, c.SaveActivity("ana", activity))
	return c
}

func TestTheLeadSeesWhatEachTeammateDoes(t *testing.T) {
	t.Parallel()
	lead := connect(t, atWork(t).As(team.Lead))
	const ana = "ana (model): working for 1h, context 25% of 200k"
	assert.Equal(t, "team-lead (model): idle, you\n"+ana+", no progress for over 10m, latest: Bash: echo secret\nbo (model): idle", lead.call("list_teammates", `{}`))
	assert.Equal(t, ana+"\nno progress for over 10m\nlast calls:\n1h ago, failed: Read: a.go\n1h ago, running: Bash: echo secret", lead.call("list_teammates", `{"name": "@ana"}`))
	assert.Equal(t, `refused: no member is named "anna"; the team has team-lead, ana, bo`, lead.call("list_teammates", `{"name": "anna"}`))
}

func TestTheListShowsNoWordsThatAMessageCouldNotCarry(t *testing.T) {
	t.Parallel()
	for why, guard := range teamtest.Guards() {
		c := atWork(t)
		guard(c)
		for _, arguments := range []string{`{}`, `{"name": "ana"}`} {
			shown := connect(t, c.As(team.Lead)).call("list_teammates", arguments)
			assert.NotContains(t, shown, "secret")
			assert.Regexp(t, "no progress for over 10m; its words are withheld: .*"+why, shown)
			assert.Contains(t, connect(t, c.As("bo")).call("list_teammates", arguments), "secret", "%s does not concern bo", why)
		}
		assert.Contains(t, connect(t, c.As(team.Lead)).call("list_teammates", `{"name": "ana"}`), "1h ago, failed: Read\n")
	}
}
