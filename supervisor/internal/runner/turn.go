package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/hooks"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/tasks"
)

// maxSendBacks is how many turns in a row hooks may send a teammate back to work.
const maxSendBacks = 8

// A turnEndQueue runs the hooks and sends the notice at the end of a teammate's
// turns: one turn at a time, in order, and off the session's goroutines.
type turnEndQueue struct {
	last chan struct{} // closed when the work so far is done; guarded by host.mu

	sendBacks int // how many turns in a row a hook has refused to let end
}

func (q *turnEndQueue) add(work func()) {
	before, done := q.last, make(chan struct{})
	q.last = done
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
	seen     []team.Mail
	activity team.Activity
	effort   effort

	forShutdown bool // see turnIsForShutdown
}

// beginTurn is called with the host's lock held, as are the next four.
func (h *host) beginTurn() {
	a := &h.activity
	a.Turn++
	a.OnPrompt, a.PromptDue = a.PromptDue, false
	a.InTurn, a.Interrupted, a.Hops, a.MailSeenAt = true, false, 0, time.Time{}
	h.vitals.turnBegan = time.Now()
	h.quietMailFits, h.atStart, h.effort = true, maps.Clone(h.inFlight), calledNothing
}

// joinTurn notes what a message that the model has been shown asks of the turn.
func (h *host) joinTurn(m team.Mail) {
	a := &h.activity
	h.seen = append(h.seen, m)
	a.Request = cmp.Or(a.Request, m.Marks.Request)
	if m.Marks.Question {
		a.Asked(team.Question{From: m.From, SeenAt: time.Now(), Began: h.beganTurn(m)})
	}
	if m.From == team.Lead && m.Marks.Topic == "" {
		a.Awaited = true
	}
	if m.Marks.Hops > 0 {
		a.Hops, a.MailSeenAt = max(a.Hops, m.Marks.Hops), time.Now()
	}
}

// beganTurn reports whether a message began the turn in progress, and did not merely join it.
func (h *host) beganTurn(m team.Mail) bool {
	_, began := h.atStart[m.ID]
	return began
}

// turnIsForShutdown reports whether a shutdown request began the turn, nothing
// else asked for anything, and the member did not decline and work on.
func (h *host) turnIsForShutdown() bool {
	isRequest := func(m team.Mail) bool { return m.Marks.Topic == team.TopicShutdown }
	return h.effort != workedOn &&
		slices.ContainsFunc(h.seen, func(m team.Mail) bool { return isRequest(m) && h.beganTurn(m) }) &&
		!slices.ContainsFunc(h.seen, func(m team.Mail) bool { return !isRequest(m) && !m.Marks.Quiet })
}

func (h *host) endTurn(e agent.TurnEnded) {
	if !h.activity.InTurn {
		return
	}
	if h.untried && e.Failure != "" {
		h.run.stop(Exit{Cause: "its first request failed: " + e.Failure})
		return
	}
	h.noteAnswer()
	h.activity.InTurn, h.agent = false, agent.State{State: team.Idle, Reason: e.Background}
	h.activity.Interrupted, h.activity.Answering = e.Interrupted, false
	h.activity.CutOff = h.activity.CutOff || e.Yielded
	h.activity.Recent.End("", team.CallUnfinished, time.Now())
	h.activity.Recent.Say(e.Answer, time.Now())
	h.activity.Failure = plain.Short(e.Failure, 300)
	if e.Failure == "" {
		h.activity.Failures = 0
	} else {
		h.activity.Failures++
		h.agent = agent.State{State: team.Failed, Reason: e.Failure}
	}
	turn := endedTurn{TurnEnded: e, seen: h.seen, activity: h.activity, effort: h.effort, forShutdown: h.turnIsForShutdown()}
	h.seen = nil
	h.keepAnswer(turn)
	h.settleResults(turn)
	if e.Failure == "" && !h.activity.CutOff {
		h.activity.Questions = nil
	}
	if h.member.Name == team.Lead {
		return
	}
	h.turnsEnding++
	h.turnEnds.add(func() {
		told := h.turnEnds.finish(h, turn)
		h.update(func(a *team.Activity) {
			h.turnsEnding = max(0, h.turnsEnding-1)
			// What a later turn was asked for is still owed.
			a.Awaited = a.Awaited && (!told || a.Turn != turn.activity.Turn)
		})
	})
}

// finish deals with the end of a turn, and reports whether the lead now has
// the answer that it was waiting for.
func (q *turnEndQueue) finish(h *host, turn endedTurn) (told bool) {
	switch {
	case turn.Failure != "":
		if turn.activity.Failures == 1 {
			h.notify(team.Notice{IdleReason: team.IdleFailed, FailureReason: turn.Failure}, team.Marks{})
		}
		return false
	case turn.forShutdown:
		return false
	case turn.Interrupted:
		if !turn.activity.CutOff {
			h.notify(team.Notice{IdleReason: team.IdleInterrupted}, team.Marks{Quiet: true})
			h.leaveRequest()
		}
		return false
	}
	list, err := h.actor.Team.Tasks()
	diag.Ignore("read the tasks", err) // the notice goes out all the same
	mine := list.Where(func(t team.Task) bool { return t.Owner == h.actor.Name })
	awaited := turn.activity.Awaited || didLeadsTask(turn.seen, mine)
	mine = slices.DeleteFunc(mine, func(t team.Task) bool { return t.Status != tasks.InProgress })
	if q.sendBack(h, mine) {
		h.update(func(a *team.Activity) {
			a.Awaited = a.Awaited || awaited
			for _, question := range turn.activity.Questions {
				a.Asked(question)
			}
		})
		return false
	}
	h.passOn(turn)
	waits := turn.onlyWaits(list, h.actor.Name) && h.leadHasModel()
	h.notify(team.Notice{IdleReason: team.IdleAvailable, Result: turn.Answer, Summary: h.unfinishedWork(turn, mine)},
		team.Marks{Quiet: !awaited || waits, Waits: waits, Request: turn.activity.Request})
	if !waits {
		h.leaveRequest()
	}
	return true
}

// leaveRequest takes the teammate off the lead's request, and puts it on any that a later turn has seen.
func (h *host) leaveRequest() {
	h.mu.Update(func() { h.activity.Request = team.FirstRequest(h.seen) }) // it is published with the end of the turn
}

// didLeadsTask reports whether the turn took up a task of the lead's that it was told of.
func didLeadsTask(seen []team.Mail, mine []team.Task) bool {
	return slices.ContainsFunc(seen, func(m team.Mail) bool {
		return (m.From == team.Lead || m.Marks.Author == team.Lead) &&
			slices.ContainsFunc(mine, func(t team.Task) bool { return t.ID == m.Marks.Task && !t.Blocked() })
	})
}

// sendBack runs the hooks that may keep a teammate working, and reports whether one did.
func (q *turnEndQueue) sendBack(h *host, open []team.Task) bool {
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
		case outcome.Blocked && q.sendBacks < maxSendBacks:
			q.sendBacks++
			h.sendFromSystem(h.actor.Name, team.Letter{Text: fmt.Sprintf("The %s hook says that you are not done: %s", in.Event, outcome.Feedback)})
			return h.member.Kind == team.Model // no other can act on it
		case outcome.Blocked:
			h.actor.Team.ReportProblem(fmt.Sprintf("The %s hook sent %s back to work %d times in a row, so it was let go idle. The hook last said: %s",
				in.Event, h.actor.Name, maxSendBacks, outcome.Feedback))
			q.sendBacks = 0
			return false
		}
	}
	q.sendBacks = 0
	return false
}
