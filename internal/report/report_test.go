package report_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/report"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/tasks"
)

func of(t *testing.T, c *teamtest.Fixture) report.Report {
	t.Helper()
	r, err := report.For(t.Context(), c.User(), nil)
	require.NoError(t, err)
	return r
}

func tellLead(t *testing.T, from team.Actor, letter team.Letter) {
	t.Helper()
	require.NoError(t, from.SendNotice(t.Context(), team.Lead, letter))
}

func idle(answer string) team.Letter {
	return team.Notice{Type: team.IdleNotification, IdleReason: team.IdleAvailable, Result: answer}.Letter()
}

func complete(t *testing.T, a team.Actor, id, result string) {
	t.Helper()
	_, err := a.Claim(t.Context(), id)
	require.NoError(t, err)
	_, err = a.UpdateTask(t.Context(), id, team.Edit{Result: result}, tasks.Completed)
	require.NoError(t, err)
}

func TestATeamThatDidNothingHasEveryKeyAndNoNull(t *testing.T) {
	data, err := json.Marshal(of(t, teamtest.New(t)))
	require.NoError(t, err)
	for _, want := range []string{`"team":"shop"`, `"outcome":"done"`, `"answer":""`, `"tasks":[]`, `"denied":[]`, `"members":[{"name":"team-lead"`} {
		assert.Contains(t, string(data), want)
	}
	assert.NotContains(t, string(data), "null")
}

func TestALongPromptIsFoldedUnderWhatTheUserAsked(t *testing.T) {
	c := teamtest.New(t)
	prompt := strings.Repeat("an instruction of the crew's\n", 20) + "Add search"
	c.SaveFirstPrompt(prompt)
	require.NoError(t, c.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Prompt = "Add search"
		return nil
	}))
	assert.Contains(t, of(t, c).Markdown(), "## Prompt\n\n`Add search`\n\n<details><summary>All of it</summary>\n\n```text\n"+prompt+"\n```\n\n</details>")
}

func TestPromptsAndAnswersAreWhole(t *testing.T) {
	c := teamtest.New(t, "ann")
	long := strings.Repeat("a line\n", 100_000) + "the end"
	c.SaveFirstPrompt("first: " + long)
	c.SaveFirstPrompt("typed later")
	c.AddPrompt("second")
	c.SaveAnswer(team.Lead, "lead: "+long)
	c.SaveAnswer("ann", "ann: "+long)
	c.SaveAnswer("ann", " \n")

	r := of(t, c)
	assert.Equal(t, "first: "+long, r.Prompt)
	assert.Equal(t, []string{"second"}, r.LaterPrompts)
	assert.Equal(t, "lead: "+long, r.Answer)
	assert.Equal(t, "ann: "+long, r.Members[1].Answer)
}

func TestAMemberKeepsItsWordsAndTokensWhenItsNameIsUsedAgain(t *testing.T) {
	c := teamtest.New(t, "ann")
	used := team.Tokens{Input: 7}
	require.NoError(t, c.SaveActivity("ann", team.Activity{Usage: map[string]team.Tokens{"run": used}}))
	tellLead(t, c.As("ann"), team.Letter{Text: "a leak in the hold"})
	c.SaveAnswer("ann", "Sent.")
	c.StopMember("ann")
	require.NoError(t, c.Join(team.Member{Name: "ann", Spawn: "second", Kind: team.Model, JoinedAt: time.Now().Add(time.Second)}))
	require.NoError(t, c.ForgetReplaced("ann"))

	r := of(t, c)
	require.Len(t, r.Members, 3)
	first, second := r.Members[1], r.Members[2]
	assert.True(t, first.Former)
	assert.Equal(t, "Sent.", first.Answer)
	assert.Equal(t, []string{"a leak in the hold"}, first.Told, "though the lead has yet to read it")
	assert.Equal(t, used, first.Tokens)
	assert.Equal(t, used, r.Tokens)
	assert.Empty(t, second.Answer)
	assert.Empty(t, second.Told)
}

func TestWhatNoRunnerKeptComesFromTheMailAndTheRecord(t *testing.T) {
	c := teamtest.New(t, "ann")
	tellLead(t, c.As("ann"), idle("Two bugs."))
	tellLead(t, c.As("ann"), idle("Both are mended."))
	require.NoError(t, c.SaveActivity(team.Lead, team.Activity{Turn: 2}))
	record := func(context.Context, team.Team, string) ([]team.Event, error) {
		now := time.Now()
		return []team.Event{
			{Kind: team.EventPrompt, Text: "before the team", Time: now.Add(-time.Hour)},
			{Kind: team.EventPrompt, Text: "mend it", Time: now},
			{Kind: team.EventAnswer, Text: "I will.", Time: now},
			{Kind: team.EventAnswer, Text: "It is mended.", Time: now},
		}, nil
	}

	r, err := report.For(t.Context(), c.User(), record)
	require.NoError(t, err)
	assert.Equal(t, "mend it", r.Prompt)
	assert.Equal(t, "It is mended.", r.Answer)
	assert.Equal(t, "Both are mended.", r.Members[1].Answer)
	assert.Equal(t, []string{"Two bugs."}, r.Members[1].Told)
}

func TestAMemberInBypassModeReadsNoWordsThatNeedApproval(t *testing.T) {
	c := teamtest.New(t, "ann", "bob")
	c.SaveAnswer("ann", "her answer")
	tellLead(t, c.As("ann"), team.Letter{Text: "her message"})
	complete(t, c.As("ann"), c.Add("look", team.Edit{}), "her result")
	require.NoError(t, c.SaveActivity("bob", team.Activity{Mode: team.ModeBypass}))

	r, err := report.For(t.Context(), c.As("bob"), nil)
	require.NoError(t, err)
	data, err := json.Marshal(r)
	require.NoError(t, err)
	assert.NotRegexp(t, "her (answer|message|result)", string(data)+r.Markdown())
	assert.Contains(t, r.Markdown(), "withheld")
	assert.Regexp(t, "(?s)her answer.*her message.*her result", of(t, c).Markdown())
}

func TestTheTimeLeavesOutTheWaitForAResume(t *testing.T) {
	ended := time.Now().Add(-time.Hour)
	c := teamtest.New(t)
	require.NoError(t, c.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.StartedAt, m.EndedAt, m.RanBefore = ended.Add(-time.Minute), ended, time.Second
		return nil
	}))
	assert.Contains(t, of(t, c).Markdown(), "**Time:** 1m1s,")
}

func TestWhatAgentsWriteStaysText(t *testing.T) {
	const markup = "```\n## Tasks\r<img src=x> @all closes #1\x1b[2J"
	const asBlock = "````text\n```\n## Tasks␍<img src=x> @all closes #1␛[2J\n````"
	const asSpan = "```` ``` ## Tasks␍<img src=x> @all closes #1␛[2J ````"
	c := teamtest.New(t, "ann")
	c.SaveFirstPrompt(markup)
	c.SaveAnswer(team.Lead, markup)
	c.SaveAnswer("ann", markup)
	complete(t, c.As("ann"), c.Add("look", team.Edit{}), markup)
	r := of(t, c)
	r.Tasks[0].Subject, r.Denied = markup, []team.Denial{{Member: "ann", Tool: "Bash", Request: markup}}

	_, body, _ := strings.Cut(r.Markdown(), "\n\n## Prompt\n\n")
	assert.Equal(t, strings.Join([]string{
		asBlock,
		"## Answer", asBlock,
		"## Teammates", "### `ann`", "`model`, idle", asBlock,
		"## Tasks", "- [x] Task 1, " + asSpan + ": completed, owner `ann`", "  " + strings.ReplaceAll(asBlock, "\n", "\n  "),
		"## Denied", "- `ann`: `Bash` " + asSpan + "\n",
	}, "\n\n"), body)
}
