package claude

import (
	"cmp"
	"strings"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// Output implements agent.Watcher.
func (s *session) Output(p []byte) {
	s.scanner.scan(p, s.onStatus)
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
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hasStatus, s.statusWorking = true, report.state == "working"
	switch report.state {
	case "working":
		// /clear and the like show as working too. Only a prompt makes it a turn.
		if s.inTurn || s.turnsUnhooked() {
			s.inTurn = true
			s.enter(team.Working, "")
		} else if s.state == team.Blocked {
			s.enter(team.Idle, "")
		}
	case "blocked":
		if s.started.isSet() {
			s.enter(team.Blocked, strings.TrimSuffix(cmp.Or(report.kind, "dialog")+": "+report.message, ": "))
		}
	case "done":
		s.endTurn(agent.TurnEnded{})
	case "error":
		s.endTurn(agent.TurnEnded{Failure: cmp.Or(report.message, "an API error")})
	case "idle":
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

// enter reports a new state. It is called with the lock held, as are beginTurn and endTurn.
func (s *session) enter(state team.State, reason string) {
	// The user answered in the pane. Which of several they answered, only its tool's hook can tell.
	if s.state == team.Blocked && state != team.Blocked && s.dialogs.Len() == 1 {
		s.dialogs.CloseAll()
	}
	s.state = state
	s.host.Report(agent.State{State: state, Reason: reason})
	s.sender.notify()
}

// beginTurn notes a prompt. One that was queued starts its turn with no status in between.
func (s *session) beginTurn() {
	if s.pendingEnd != nil {
		s.endTurn(*s.pendingEnd)
	}
	s.inTurn = true
	s.enter(team.Working, "")
}

// endTurn reports the turn as its Stop hook described it, if one did.
func (s *session) endTurn(end agent.TurnEnded) {
	if s.pendingEnd != nil {
		end = *s.pendingEnd
	}
	s.dialogs.CloseAll()
	if s.inTurn { // the status also comes to rest after /clear and the like
		s.host.Report(end)
	}
	s.pendingEnd, s.inTurn, s.state = nil, false, team.Idle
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
