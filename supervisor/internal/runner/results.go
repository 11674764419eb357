package runner

import (
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
)

// settleResults makes a turn's final answer the result of the tasks that it completed
// without one. A turn that failed or yielded leaves that to the one that carries it on.
// It is called with the host's lock held.
func (h *host) settleResults(turn endedTurn) {
	if h.member.Kind != team.Model || turn.Failure != "" || turn.Interrupted && turn.activity.CutOff {
		return
	}
	if turn.Interrupted {
		turn.Answer = "" // what it had said so far is no final answer
	}
	actor := h.actor
	actor.OnWriteFailure = func(err error) { diag.Ignore("write a task's result, which is tried again", err) }
	h.turnEnds.add(func() {
		diag.Ignore("record the tasks' results", actor.SettleResults(h.run.ctx, turn.activity.Turn, turn.Answer))
	})
}

// awaitResults holds back a round that would start a turn only for tasks whose
// blockers' results are about to come. They would otherwise be begun without.
func (c *courier) awaitResults(r round, now time.Time) round {
	held := r
	for _, m := range r.due {
		if m.Marks.Quiet {
			continue
		}
		left := c.foundAt[m.ID].Add(team.ResultWait).Sub(now)
		if m.From != team.System || m.Marks.Topic != team.TopicTask || left <= 0 {
			return r
		}
		task, _ := c.actor.Team.Task(m.Marks.Task) // one that has gone waits for nothing
		reason := c.actor.Team.ResultDelay(task, c.actor.Name)
		if reason == "" {
			return r
		}
		held.due, held.delayReason = nil, reason
		held.lookAgainIn(left)
	}
	return held
}
