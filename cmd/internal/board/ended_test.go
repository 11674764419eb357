package board

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/tasks"
)

func TestTheBoardOfAnEndedTeamIsReadOnly(t *testing.T) {
	t.Parallel()
	ended := running(member("ana", team.Stopped))
	ended.Condition, ended.Meta.EndedAt = team.TeamEnded, epoch()
	ended.list.Tasks = []team.Task{task(1, tasks.Pending, "")}
	r := newRig(t)
	r.send(ended)
	assert.Regexp(t, `shop  ended 2026-03-0\d \d\d:\d\d, read-only`, r.text())

	assertRefused := func(keys ...string) {
		t.Helper()
		assert.NotRegexp(t, `pause|message|interrupt|assign|release`, r.hints())
		for _, key := range keys {
			r.pressKeys(key)
			assert.Nil(t, r.prompt, key)
			assert.Contains(t, r.text(), "The team has ended, so the board is read-only.", key)
		}
	}
	assertRefused("p")
	r.pressKeys("down")
	assertRefused("enter", "m", "i", "x", "X", "r", "p")
	r.pressKeys("ctrl+t", "end")
	assertRefused("a", "r", "c")
	r.pressKeys("enter")
	assert.Contains(t, r.text(), "Task 1", "a task can still be read")
}
