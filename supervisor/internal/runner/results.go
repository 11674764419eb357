package runner

import (
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
)

// resultWait is how long word that a task is ready waits for a blocker's result
// that is due. A turn seldom goes on for longer, unless it takes up other work.
const resultWait = 15 * time.Second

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

// awaitResults marks word that a task is ready with any blocker whose result is
// about to come. The task would otherwise be begun without.
func (h *host) awaitResults(mail []pending) {
	for i, m := range mail {
		if m.From != team.System || m.Marks.Topic != team.TopicTask || m.Marks.Quiet {
			continue
		}
		if blocker, due := h.actor.Team.ResultDue(m.Marks.Task, h.actor.Name); due {
			mail[i].blocker, mail[i].waitsUntil = blocker, m.foundAt.Add(resultWait)
		}
	}
}
