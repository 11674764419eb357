package runner

import (
	"fmt"
	"slices"

	"ciurma/internal/hooks"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/tasks"
)

const (
	// maxSendBacks is how many turns in a row hooks may send a teammate back to work.
	maxSendBacks = 8
)

// A turnDesk does the paperwork at the end of a teammate's turns:
// one piece at a time, in order, and off the session's goroutines.
type turnDesk struct {
	last chan struct{} // closed when the work so far is done; guarded by host.mu

	sendBacks int
}

func (d *turnDesk) queue(work func()) {
	before, done := d.last, make(chan struct{})
	d.last = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		work()
	}()
}

// An endedTurn is a turn's outcome, with what the host knew of it.
type endedTurn struct {
	agent.TurnEnded
	heard []team.Mail
	doing team.Activity
}

// endTurn is called with the host's lock held.
func (h *host) endTurn(e agent.TurnEnded) {
	if !h.doing.InTurn {
		return
	}
	h.doing.InTurn, h.agent = false, agent.State{State: team.Idle, Reason: e.Background}
	h.doing.Interrupted, h.doing.Answering = e.Interrupted, false
	if e.Failure == "" {
		h.doing.Failures = 0
	} else {
		h.doing.Failures++
		h.agent = agent.State{State: team.Failed, Reason: e.Failure}
	}
	turn := endedTurn{TurnEnded: e, heard: h.heard, doing: h.doing}
	h.heard = nil
	if h.member.Name == team.Lead {
		return
	}
	h.closing++
	h.turns.queue(func() {
		told := h.turns.close(h, turn)
		h.update(func(a *team.Activity) {
			h.closing = max(0, h.closing-1)
			// What a later turn was asked for is still owed.
			a.Awaited = a.Awaited && (!told || a.Turn != turn.doing.Turn)
		})
	})
}

// close deals with the end of a turn, and reports whether the lead now has
// the answer that it was waiting for.
func (d *turnDesk) close(h *host, turn endedTurn) (told bool) {
	switch {
	case turn.Failure != "":
		if turn.doing.Failures == 1 {
			h.notify(team.Notice{IdleReason: "failed", FailureReason: turn.Failure}, false)
		}
		return false
	case turn.Interrupted:
		if !turn.doing.CutOff {
			h.notify(team.Notice{IdleReason: "interrupted"}, true)
		}
		return false
	}
	list, _ := h.actor.Team.Tasks() // the notice goes out all the same
	mine := list.Where(func(t team.Task) bool { return t.Owner == h.actor.Name })
	awaited := turn.doing.Awaited || didLeadsTask(turn.heard, mine)
	mine = slices.DeleteFunc(mine, func(t team.Task) bool { return t.Status != tasks.InProgress })
	if d.sendBack(h, mine) {
		h.update(func(a *team.Activity) { a.Awaited = a.Awaited || awaited })
		return false
	}
	h.notify(team.Notice{IdleReason: "available", Result: turn.Answer, Summary: inHand(turn, mine)}, !awaited)
	return true
}

// didLeadsTask reports whether the turn took up a task of the lead's that it heard of.
func didLeadsTask(heard []team.Mail, mine []team.Task) bool {
	return slices.ContainsFunc(heard, func(m team.Mail) bool {
		return (m.From == team.Lead || m.Marks.Author == team.Lead) &&
			slices.ContainsFunc(mine, func(t team.Task) bool { return t.ID == m.Marks.Task && !t.Blocked() })
	})
}

// sendBack runs the hooks that may keep a teammate working, and reports whether one did.
func (d *turnDesk) sendBack(h *host, open []team.Task) bool {
	var inputs []hooks.Input
	for _, t := range open {
		inputs = append(inputs, t.HookInput(hooks.TaskCompleted))
	}
	for _, in := range append(inputs, hooks.Input{Event: hooks.TeammateIdle}) {
		outcome, err := h.actor.RunHook(h.run.ctx, in)
		switch {
		case err != nil:
		case outcome.Stop:
			h.run.stop(Exit{Cause: fmt.Sprintf("the %s hook stopped it: %s", in.Event, outcome.Feedback), Wanted: true})
			return true
		case outcome.Blocked && d.sendBacks < maxSendBacks:
			d.sendBacks++
			h.actor.Team.SendFromSystem(h.actor.Name, team.Letter{Text: fmt.Sprintf("The %s hook says that you are not done: %s", in.Event, outcome.Feedback)})
			return h.member.Kind == team.Model // no other can act on it
		case outcome.Blocked:
			h.actor.Team.ReportProblem(fmt.Sprintf("The %s hook sent %s back to work %d times in a row, so it was let go idle. The hook last said: %s",
				in.Event, h.actor.Name, maxSendBacks, outcome.Feedback))
			d.sendBacks = 0
			return false
		}
	}
	d.sendBacks = 0
	return false
}
