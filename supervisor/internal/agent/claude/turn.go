package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A turn lasts until the model and its subagents have all come to rest. To Claude
// Code that may be several, since a subagent in the background reports by a prompt.
type turn struct {
	end       *agent.TurnEnded // what a hook has said, until the status confirms that the turn is over
	answers   []string         // those given while subagents worked on
	called    []string         // the ids of the calls that hooks have told of, since the last batch ended
	delegated bool             // subagents may be running
	retrying  string           // the reason to show while Claude Code retries after an error
	typed     bool             // the user has written in it since the last Yield
	pressing  bool             // endByKey is at work, and a second call must add no keys
	keyed     *agent.TurnEnded // how it ends, once the driver has pressed a key to end it
}

// Output implements agent.Watcher.
func (s *session) Output(p []byte) {
	s.keyUnanswered.Store(false)
	s.scanner.scan(p, s.onStatus)
	s.watchRetries(p)
	s.watchMode(p)
	if s.counter.moved(p) {
		s.host.Report(agent.Progressed{})
	}
	s.outputBytes += len(p)
	if s.outputBytes > minDialogBytes {
		bell.Nudge(s.output)
	}
}

func (s *session) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.state.Busy() && !s.statusWorking
}

func (s *session) onStatus(report status) {
	if report.query {
		// The answer must be in before the terminal's own to whatever comes next.
		s.host.Type([]byte(statusQuery))
		return
	}
	s.mu.Update(func() { s.applyStatus(report) })
}

func (s *session) applyStatus(report status) {
	jobs := report.backgroundJobs()
	s.hasStatus, s.statusWorking, s.statusBlocked = true, report.state == "working" && jobs == "", report.state == "blocked"
	switch {
	case jobs != "":
		s.endTurn(agent.TurnEnded{Background: "running " + jobs + " in the background"})
	case report.state == "working":
		s.started.set() // with a first prompt it is never idle, and a hook may not say so
		// /clear and the like show as working too. Only a prompt makes it a turn.
		switch {
		case s.inTurn:
			s.work()
		case s.turnsUnhooked():
			s.beginTurn()
			if _, mailWaits := s.sender.ackWait(); !mailWaits {
				s.markTyped()
			}
		case s.state == team.Blocked:
			s.enter(team.Idle, "")
		}
	case report.state == "blocked":
		if s.started.isSet() {
			s.enter(team.Blocked, report.dialog(s.spec))
		}
	case report.state == "done":
		s.endTurn(agent.TurnEnded{})
	case report.state == "error":
		s.endTurn(agent.TurnEnded{Failure: cmp.Or(report.message, "an API error")})
	case report.state == "idle":
		s.started.set()
		if s.state != team.Starting {
			s.endTurn(agent.TurnEnded{Interrupted: true})
		}
	}
}

// onMailInTranscript reports messages persisted. If no hook told of their
// prompt, this is also the only sign that they are in the turn, and of the turn itself.
func (s *session) onMailInTranscript(refs []string) {
	s.mu.Lock()
	if s.state.Busy() || s.statusWorking {
		if !s.inTurn && s.sender.hasUnseen(refs) {
			s.beginTurn()
		}
		s.sender.markSeen(refs)
	}
	s.mu.Unlock()
	s.sender.markPersisted(refs)
}

// enter reports a new state. It is called with the lock held, as is the rest of this file.
func (s *session) enter(state team.State, reason string) {
	// The user answered in the pane. Which of several they answered, only its tool's hook can tell.
	if s.state == team.Blocked && state != team.Blocked && s.dialogs.Len() == 1 {
		s.dialogs.CloseAll()
	}
	s.state = state
	s.host.Report(agent.State{State: state, Reason: reason})
	s.sender.notify()
}

// work reports that the turn goes on, and what it waits for, if anything.
func (s *session) work() {
	reason := s.turn.retrying
	if s.turn.awaitsSubagents() {
		reason = "waiting for its subagents"
	}
	s.enter(team.Working, reason)
}

// awaitsSubagents reports whether the model itself has stopped, and left subagents at work.
func (t *turn) awaitsSubagents() bool { return t.end != nil && t.delegated }

// beginTurn notes a prompt. One that was queued starts its turn with no status in between.
func (s *session) beginTurn() {
	switch {
	case s.turn.awaitsSubagents():
		if answer := s.turn.end.Answer; answer != "" {
			s.turn.answers = append(s.turn.answers, answer)
		}
		s.turn.end = nil
	case s.turn.end != nil:
		s.endTurn(agent.TurnEnded{})
	}
	s.inTurn = true
	s.work()
}

// takePrompt is beginTurn for a prompt that a hook has told of.
func (s *session) takePrompt(typed bool) {
	if s.turn.keyed != nil && (typed || !s.turn.delegated) { // the key has worked, with no status to say so
		s.endTurn(agent.TurnEnded{Interrupted: true})
	}
	s.beginTurn()
	if typed {
		s.markTyped()
	}
}

// markTyped notes that the user has written in the turn.
func (s *session) markTyped() {
	s.turn.typed = true
	s.host.Report(agent.NeedsPrompt{})
}

// onStop takes down how the turn ended. That it really has is for the status
// to say, since another Stop hook or a background subagent can keep it going.
func (s *session) onStop(call hookCall) {
	end := agent.TurnEnded{Answer: call.Answer}
	if call.Event == "StopFailure" {
		end = agent.TurnEnded{Failure: cmp.Or(call.Answer, string(call.Error), "an API error")}
	} else {
		s.scheduled, s.turn.delegated = call.Scheduled, slices.ContainsFunc(call.Background, backgroundTask.hasModel)
	}
	if !s.inTurn && s.statusWorking { // a turn that no prompt began
		s.beginTurn()
	}
	switch {
	case !s.inTurn: // the status came first
	case s.hasStatus:
		s.turn.end, s.turn.retrying = &end, ""
		s.host.Report(agent.Said{Text: end.Answer}) // its subagents may keep the turn going for long
		if s.state == team.Working {
			s.work()
		}
	default:
		if n := len(call.Background); n > 0 {
			end.Background = fmt.Sprintf("waiting for %d background jobs", n)
		}
		s.endTurn(end)
	}
}

// outcome puts together how the turn ended, from what the status says and what hooks have said.
func (t *turn) outcome(status agent.TurnEnded) agent.TurnEnded {
	end := status
	switch {
	case t.keyed != nil && (t.delegated || t.end == nil && status.Interrupted):
		end = *t.keyed
	case t.end != nil:
		end = *t.end
	}
	if !end.Interrupted && end.Failure == "" {
		end.Answer = strings.TrimSpace(strings.Join(append(t.answers, end.Answer), "\n\n"))
	}
	end.Background = status.Background
	return end
}

// endTurn reports the turn's end, if there is a turn, and then that the session is idle.
func (s *session) endTurn(status agent.TurnEnded) {
	end := s.turn.outcome(status)
	s.dialogs.CloseAll()
	if s.inTurn && end.Interrupted && (status.Interrupted || s.turn.keyed != nil) {
		s.host.Report(agent.NeedsPrompt{Reason: s.afterKey()})
	}
	if s.inTurn { // the status also comes to rest after /clear and the like
		s.host.Report(end)
		s.turnsEnded++
	}
	s.turn, s.inTurn, s.state = turn{}, false, team.Idle
	s.host.Report(agent.State{State: team.Idle, Reason: end.Background})
	if !end.Interrupted {
		s.sender.markHeard()
	}
	if end.Interrupted || end.Failure != "" {
		s.transcriptAbsent = nil // only a whole turn is sure to be written down
	}
	s.sender.turnEnded(s.transcriptAbsent)
	s.transcriptAbsent = nil
}
