package runner

import (
	"slices"

	"ciurma/internal/team"
)

// onlyWaits reports whether all that came of a turn is that the teammate was
// given its work, and found that it must wait for a blocker.
func (turn endedTurn) onlyWaits(list team.TaskList, name string) bool {
	first := turn.activity.Turn == 1
	given := false
	for _, task := range list.Where(func(t team.Task) bool { return t.Owner == name }) {
		toldOf := first || slices.ContainsFunc(turn.seen, func(m team.Mail) bool { return m.Marks.Task == task.ID })
		if task.Open() || toldOf && !task.Blocked() {
			return false
		}
		given = given || toldOf
	}
	return given || first && onlyLookedForWork(turn.activity.Recent.Calls) &&
		slices.ContainsFunc(list.Tasks, func(t team.Task) bool { return t.Owner == "" && t.Blocked() })
}

func onlyLookedForWork(calls []team.Call) bool {
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(c team.Call) bool {
		return c.Tool != "task_list" && c.Tool != "task_get" && c.Tool != "task_claim"
	})
}

// leadHasModel reports whether a wake-up of the lead costs anything.
func (h *host) leadHasModel() bool {
	lead, _ := h.actor.Team.Member(team.Lead) // if it cannot be read, it is woken
	return lead.Kind == team.Model
}
