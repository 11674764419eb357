package board

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/tasks"
)

// crowded is 50 members and 1,000 tasks, with messages and a request.
func crowded(t *testing.T) *rig {
	stuck := member("stuck", team.Blocked)
	stuck.Reason = "asks to use Bash"
	s := running(slices.Concat(members(40, team.Working), members(8, team.Idle), []team.Presence{stuck})...)
	for id := 1; id <= 1000; id++ {
		s.list.Tasks = append(s.list.Tasks, task(id, tasks.Completed, ""))
	}
	s.list.Tasks[997] = task(998, tasks.InProgress, "working-1")
	s.list.Tasks[997].Blocks = []string{"999"}
	s.list.Tasks[998] = task(999, tasks.Pending, "")
	s.list.Tasks[998].Blockers = []string{"998"}
	s.list.Tasks[999] = task(1000, tasks.Pending, "")
	s.list.Tasks[999].Notes.Failure = "exit status 2\nno such file"
	sortByUrgency(s.list.Tasks)
	s.messages = []team.Event{{Kind: team.EventMessage, From: "working-1", To: "stuck", Text: "your turn"}}
	r := newRig(t)
	r.send(s)
	r.send(waiting(permission("r1", "stuck", "make test")))
	return r
}

func TestALargeTeamIsReadableAt80x24(t *testing.T) {
	r := crowded(t)
	for _, text := range []string{
		"stuck asks to use Bash", "1 blocked, 41 working, 8 idle", "#998 Step 998", "5 idle agents",
		"997/1000 tasks done, 1 failed", "working-1 → stuck: your turn", "? keys",
	} {
		assert.Contains(t, r.text(), text)
	}
	for _, want := range r.rows()[:len(r.rows())-1] {
		r.typeAtOnce("down")
		if want.kind == memberRow {
			assert.Contains(t, r.text(), "▶ "+want.id+" ")
		}
	}
}

func TestTheTaskListShowsOwnersAndWhatBlocksWhat(t *testing.T) {
	r := crowded(t)
	r.pressKeys("ctrl+t")
	assert.Regexp(t, `1000 +failed +- +Step 1000 +failed: exit status 2\n +998 +in progress +working-1 +Step 998 +blocks 999\n +999 +blocked +- +Step 999 +blocked by 998\n`, r.text())
	r.pressKeys("down", "enter")
	assert.Contains(t, r.text(), "no such file")
	r.pressKeys("esc", "end")
	assert.Regexp(t, `▶ +997 +done`, r.text())
	r.pressKeys("ctrl+t")
	assert.NotContains(t, r.text(), "SUBJECT")
}

func TestEveryScreenFitsItsTerminal(t *testing.T) {
	for _, size := range []tea.WindowSizeMsg{{}, {Width: 1, Height: 1}, {Width: 20, Height: 5}, {Width: 39, Height: 10}, {Width: 80, Height: 24}, {Width: 200, Height: 50}} {
		r := crowded(t)
		r.send(size)
		for name := range strings.FieldsSeq("enter r 字 esc esc down down m a esc x esc end t down enter esc ?") {
			r.pressKeys(name)
			require.Len(t, r.screen(), size.Height)
			for _, line := range r.screen() {
				require.LessOrEqual(t, ansi.StringWidth(line), size.Width, "%q", line)
			}
		}
	}
}

func TestMonochromeSaysTheSameWithoutColour(t *testing.T) {
	const colour = `\x1b\[([0-9]+;)*3[0-9]`
	r := crowded(t)
	r.pressKeys("down", "down")
	coloured := r.text()
	require.Regexp(t, colour, r.View().Content)

	t.Setenv("NO_COLOR", "yes")
	r.palette = paletteFromEnv()
	assert.NotRegexp(t, colour, r.View().Content)
	assert.Equal(t, coloured, r.text())
}

func TestNoTextFromAnAgentActsOnTheTerminal(t *testing.T) {
	const nasty = "a\x1b]0;title\a\x1b[2J\r\u202e\u009b"
	ada := member(nasty, team.Blocked)
	ada.Agent, ada.Role, ada.Reason, ada.Activity.Model = nasty, nasty, nasty, nasty
	s := running(ada)
	s.Problems, s.Condition, s.Meta.Paused = []string{nasty}, team.TeamPaused, nasty
	s.list.Tasks = []team.Task{{Task: tasks.Task{ID: nasty, Subject: nasty, Description: nasty, Owner: nasty, Status: tasks.InProgress, Blocks: []string{nasty}}}}
	var f feed
	f.remember(team.Event{Kind: team.EventUndelivered, From: nasty, To: nasty, Text: nasty, Reason: nasty})
	s.messages = f.messages
	asked := asking("r1", nasty, "permission", nasty, nasty)
	asked.Tool = nasty

	r := newRig(t)
	r.send(s)
	r.send(waiting(asked))
	styles := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	for name := range strings.FieldsSeq("enter y esc esc up x esc t down a esc enter") {
		r.pressKeys(name)
		assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x{9b}\x{202e}]`, styles.ReplaceAllString(r.View().Content, ""), "after %s", name)
	}
}

func TestWhatCouldNotBeAskedIsNeverShownAsNothing(t *testing.T) {
	r := newRig(t)
	r.send(queue{err: errors.New("no answer")})
	assert.Contains(t, r.text(), "Waiting requests are unknown: no answer")

	s := running()
	s.listErr = errors.New("permission denied")
	r.send(s)
	assert.Contains(t, r.text(), "The tasks could not be read: permission denied")
	assert.NotContains(t, r.text(), "none yet")

	r.send(snapshot{err: errors.New("no such team")})
	assert.Contains(t, r.text(), "The team could not be read: no such team")
	assert.NotContains(t, r.text(), "Members")
}

func TestTheTeamsConditionIsShown(t *testing.T) {
	for condition, advice := range map[team.Condition]string{
		team.TeamPaused:   "'ciurma continue' goes on",
		team.TeamOrphaned: "the lead process is gone",
		team.TeamEnded:    "brings it back",
		team.TeamExternal: "another program runs it",
	} {
		r, s := newRig(t), running()
		s.Condition = condition
		r.send(s)
		assert.Contains(t, r.text(), "shop  "+string(condition))
		assert.Contains(t, r.text(), advice)
	}
}

func TestUnknownTokensAreShownAsUnknown(t *testing.T) {
	ada, bob := member("ada", team.Working), member("bob", team.Working)
	r := newRig(t, ada, bob)
	assert.Contains(t, r.text(), "tokens unknown")

	ada.Activity.Usage = map[string]team.Tokens{"c1": {Input: 11_000, Output: 1_000, CacheRead: 90_000}}
	s := running(ada, bob)
	s.Meta.MaxTokens = 500_000
	r.send(s)
	assert.Contains(t, r.text(), "at least 12k tokens, cap 500k")
	assert.Regexp(t, `ada .* 12k\n +bob .* \?\n`, r.text())
}

func TestAWorktreeShowsCommitsAheadAndUncommittedFiles(t *testing.T) {
	r := newRig(t, member("ada", team.Working), member("bob", team.Working))
	r.send(worktrees{"ada": {Branch: "ciurma/shop/ada", Ahead: 2, Uncommitted: 3}, "bob": {Error: "not a repository"}})
	assert.Regexp(t, `ada .* ↑2 ±3\n +bob .* \? +\?\n`, r.text())
	r.pressKeys("down", "down")
	assert.Contains(t, r.text(), "ciurma/shop/ada: 2 ahead, 3 uncommitted")
}

func TestOnlyAMissedResizeIsAskedFor(t *testing.T) {
	r := newRig(t)
	assert.Nil(t, r.checkSize(80, 24))
	assert.Nil(t, r.checkSize(0, 0))
	assert.Equal(t, tea.RequestWindowSize(), r.checkSize(80, 20)())
}
