package board

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/tasks"
)

// click clicks on the first line of the screen that holds text.
func (r *rig) click(t *testing.T, text string) {
	t.Helper()
	y := slices.IndexFunc(strings.Split(r.text(), "\n"), func(line string) bool { return strings.Contains(line, text) })
	require.GreaterOrEqual(t, y, 0, "%q is not on\n%s", text, r.text())
	r.send(tea.MouseClickMsg{X: 5, Y: y, Button: tea.MouseLeft})
}

func (r *rig) wheel(button tea.MouseButton, steps int) {
	for range steps {
		r.send(tea.MouseWheelMsg{Button: button})
	}
}

func TestAClickSelectsTheRowUnderIt(t *testing.T) {
	r := newRig(t)
	now := running(members(30, team.Working)...)
	now.list.Tasks = []team.Task{task(1, tasks.Pending, ""), task(2, tasks.Pending, "")}
	r.send(now)

	r.click(t, "working-2 ")
	assert.Equal(t, row{memberRow, "working-2"}, r.selected)
	r.click(t, "Members")
	assert.Equal(t, row{memberRow, "working-2"}, r.selected, "a heading is no row")

	r.wheel(tea.MouseWheelDown, 26)
	assert.NotContains(t, r.text(), "working-1 ")
	r.click(t, "working-27 ")
	assert.Equal(t, row{memberRow, "working-27"}, r.selected)

	r.pressKeys("x")
	r.click(t, "working-26 ")
	r.wheel(tea.MouseWheelUp, 1)
	assert.Equal(t, row{memberRow, "working-27"}, r.selected, "the question is about this one")

	r.pressKeys("esc", "t")
	r.click(t, "Step 2")
	assert.Equal(t, row{taskRow, "2"}, r.selected)
}

func TestAClickOnASecondLineSelectsItsMember(t *testing.T) {
	r := newRig(t)
	r.send(debaters(5))
	r.click(t, "Bash: npm test 3")
	assert.Equal(t, row{memberRow, "working-3"}, r.selected)
}

func TestAClickOnWhatARequestWouldDoSelectsIt(t *testing.T) {
	r := newRig(t, member("ada", team.Blocked))
	r.send(waiting(permission("1", "ada", "npm test")))
	r.click(t, team.Lead)
	r.pressKeys("y")
	require.Contains(t, r.text(), "y was ignored")

	r.click(t, "$ npm test")
	assert.Equal(t, row{requestRow, "1"}, r.selected)
	assert.NotContains(t, r.text(), "y was ignored")
}

func TestTheWheelScrollsAPage(t *testing.T) {
	r := newRig(t, member("ada", team.Blocked))
	r.send(waiting(permission("1", "ada", strings.Repeat("echo more\n", 60))))
	r.pressKeys("enter")

	r.wheel(tea.MouseWheelDown, 3)
	r.wheel(tea.MouseWheelUp, 1)
	assert.Contains(t, r.text(), "lines 7–")
}

func TestAClickAnswersNoRequest(t *testing.T) {
	r := newRig(t, member("ada", team.Blocked), member("bob", team.Blocked))
	r.send(waiting(permission("1", "ada", "npm test"), permission("2", "bob", "rm -r x")))
	for _, keys := range [][]string{nil, {"esc", "enter"}, {"t"}} { // the overview, the page, and a question
		r.pressKeys(keys...)
		for y := range r.height {
			r.wait(time.Second)
			r.send(tea.MouseClickMsg{Y: y, Button: tea.MouseLeft})
			r.send(tea.MouseClickMsg{Y: y, Button: tea.MouseLeft})
		}
	}
	assert.Empty(t, r.verdicts)

	r.pressKeys("esc", "esc", "esc")
	r.wait(time.Second)
	r.click(t, "rm -r x")
	r.typeEvery(time.Second, "y")
	assert.Empty(t, r.verdicts, "the request that a click brings up has yet to be read")
	r.pressKeys("y")
	require.Len(t, r.verdicts, 1)
	assert.Equal(t, "2", r.verdicts[0].ID)
}
