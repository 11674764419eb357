package runner

import (
	"slices"

	"ciurma/internal/team"
)

// An effort is how far a turn has gone with its tools.
type effort int

const (
	calledNothing effort = iota
	lookedForWork
	worked
	answeredShutdown
	workedOn // after that answer, so it was a no
)

// with returns the effort after one more call.
func (e effort) with(tool string) effort {
	switch {
	case tool == "respond_shutdown":
		return max(e, answeredShutdown)
	case slices.Contains([]string{"task_list", "task_get", "task_claim", "list_teammates"}, tool):
		return max(e, lookedForWork)
	case e >= answeredShutdown:
		return workedOn
	}
	return worked
}

// onlyWaits reports whether all that came of a turn is that the teammate was
// given its work, and found that it must wait for a blocker.
func (turn endedTurn) onlyWaits(list team.TaskList, name string) bool {
	mine := list.Where(func(t team.Task) bool { return t.Owner == name })
	if turn.effort >= worked || slices.ContainsFunc(mine, team.Task.Open) {
		return false
	}
	first := turn.activity.Turn == 1
	if first && turn.effort == lookedForWork { // it may have been told to take one that is nobody's
		mine = append(mine, list.Where(func(t team.Task) bool { return t.Owner == "" })...)
	}
	return slices.ContainsFunc(mine, func(t team.Task) bool {
		return t.Blocked() && (first || slices.ContainsFunc(turn.seen, func(m team.Mail) bool { return m.Marks.Task == t.ID }))
	})
}

// leadHasModel reports whether a wake-up of the lead costs anything.
func (h *host) leadHasModel() bool {
	lead, _ := h.actor.Team.Member(team.Lead) // if it cannot be read, it is woken
	return lead.Kind == team.Model
}
