package runner

import (
	"ciurma/internal/diag"
	"ciurma/internal/team"
)

// keepAnswer stores a turn's final answer, before the turn's end is published. A goodbye
// does not replace what the member found. It is called with the host's lock held.
func (h *host) keepAnswer(turn endedTurn) {
	if turn.Failure == "" && !turn.Interrupted && !turn.forShutdown {
		h.actor.Team.SaveAnswer(h.actor.Name, turn.Answer)
	}
}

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
	actor := h.retrying("write a task's result")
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
		delay := m.Marks.ResultDelay // the result may be in already, and the word that has it not yet
		if delay == "" {
			task, _ := h.actor.Team.Task(m.Marks.Task) // one that has gone waits for nothing
			delay = h.actor.Team.ResultDelay(task, h.actor.Name)
		}
		if delay != "" {
			mail[i].resultDelay, mail[i].waitsUntil = delay, m.foundAt.Add(team.ResultWait)
		}
	}
}
