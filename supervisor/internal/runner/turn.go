package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/hooks"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/tasks"
)

const (
	// maxSendBacks is how many turns in a row hooks may send a teammate back to work.
	maxSendBacks = 8
	// maxEarlier is how many overtaken answers a notice still quotes.
	maxEarlier = 3
)

// A turnDesk does the paperwork at the start and end of a teammate's turns:
// one piece at a time, in order, and off the session's goroutines.
type turnDesk struct {
	last chan struct{} // closed when the work so far is done; guarded by host.mu

	sendBacks int
	earlier   []string // answers from notices that the lead never saw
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

// begun takes back an idle notice that the lead has not been given, since it
// is no longer true. Its answer is merged into the next one.
func (d *turnDesk) begun(h *host) {
	if h.member.Name == team.Lead || h.member.Kind == team.Command {
		return
	}
	d.queue(func() {
		h.actor.Team.Withdraw(team.Lead, "its sender began another turn", func(m team.Mail) bool {
			stale := m.From == h.actor.Name && m.Marks.Topic == team.TopicIdle && m.Marks.Quiet
			if n := (team.Notice{}); stale && json.Unmarshal([]byte(m.Text), &n) == nil && n.Result != "" {
				d.earlier = append(d.earlier, plain.Short(n.Result, 1000))
			}
			return stale
		})
	})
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
	h.notify(team.Notice{IdleReason: "available", Result: turn.Answer, Summary: d.summary(turn, mine)}, !awaited)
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
			h.actor.Team.Tell(h.actor.Name, team.Letter{Text: fmt.Sprintf("The %s hook says that you are not done: %s", in.Event, outcome.Feedback)})
			return h.member.Kind == team.Model // no other can act on it
		case outcome.Blocked:
			h.actor.Team.Report(fmt.Sprintf("The %s hook sent %s back to work %d times in a row, so it was let go idle. The hook last said: %s",
				in.Event, h.actor.Name, maxSendBacks, outcome.Feedback))
			d.sendBacks = 0
			return false
		}
	}
	d.sendBacks = 0
	return false
}

// summary says what an idle teammate still has in hand, and what it said before.
func (d *turnDesk) summary(turn endedTurn, open []team.Task) string {
	var parts []string
	for _, t := range open {
		parts = append(parts, "Task "+t.ID+" is still in progress.")
	}
	if turn.Background != "" {
		parts = append(parts, "Still "+turn.Background+".")
	}
	for _, answer := range d.earlier[max(0, len(d.earlier)-maxEarlier):] {
		parts = append(parts, "Earlier I said: "+answer)
	}
	d.earlier = nil
	return strings.Join(parts, "\n")
}

// notify sends the lead an idle notice. A quiet one costs it no turn.
func (h *host) notify(n team.Notice, quiet bool) {
	n.Type, n.From = team.IdleNotification, h.actor.Name
	letter := n.Letter()
	letter.Marks = team.Marks{Topic: team.TopicIdle, Quiet: quiet}
	if err := h.actor.Post(h.run.ctx, team.Lead, letter); err != nil && h.run.stopping.Err() == nil {
		h.actor.Team.Note(team.EventProblem, h.actor.Name, "the lead was not told that %s is %s: %v", h.actor.Name, cmp.Or(n.IdleReason, "idle"), err)
	}
}
