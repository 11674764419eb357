package claude

import (
	"cmp"
	"strings"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	// dialogSilence is how long a screen stands still, before the session has
	// begun, for it to be taken as a dialog.
	dialogSilence = 2 * time.Second
	// startPatience is how long each step of the start may take before status says so.
	startPatience = 20 * time.Second
	// dialogScreen is the least output that can be a dialog, and not just the set-up of the terminal.
	dialogScreen = 400
)

// Output implements agent.Watcher.
func (s *session) Output(p []byte) {
	s.scanner.scan(p, s.onStatus)
	if s.written += len(p); s.written > dialogScreen {
		bell.Nudge(s.output)
	}
}

// watchStartup reports Ready, and until then whatever is in the way.
func (s *session) watchStartup() {
	stuck, reason := time.After(startPatience), "Claude Code has shown nothing yet: look at its pane"
	for !s.opened.isSet() {
		select {
		case <-s.output:
			stuck, reason = time.After(dialogSilence), "a start-up dialog waits for you in its pane"
		case <-stuck:
			s.whileStarting(agent.State{State: team.Blocked, Reason: reason})
		case <-s.opened.done:
		case <-s.ctx.Done():
			return
		}
	}
	s.whileStarting(agent.State{State: team.Starting})
	for slow := time.After(startPatience); !s.listed.isSet(); {
		select {
		case <-slow:
			s.whileStarting(agent.State{State: team.Blocked, Reason: "Claude Code has not loaded the team tools: see /mcp in its pane"})
		case <-s.listed.done:
		case <-s.ctx.Done():
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state == team.Starting {
		s.enter(team.Idle, "")
	}
	s.host.Report(agent.Ready{})
}

func (s *session) whileStarting(state agent.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state == team.Starting {
		s.host.Report(state)
	}
}

func (s *session) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.state.Busy() && !s.occupied
}

func (s *session) onStatus(report status) {
	if report.query {
		// The answer must be in before the terminal's own to whatever comes next.
		s.host.Type([]byte(statusQuery))
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hasStatus, s.occupied = true, report.state == "working"
	switch report.state {
	case "working":
		// /clear and the like show as working too. Only a prompt makes it a turn.
		if s.prompted || s.spec.Policy.HooksOff {
			s.prompted = true
			s.enter(team.Working, "")
		} else if s.state == team.Blocked {
			s.enter(team.Idle, "")
		}
	case "blocked":
		if s.opened.isSet() {
			s.enter(team.Blocked, strings.TrimSuffix(cmp.Or(report.kind, "dialog")+": "+report.message, ": "))
		}
	case "done":
		s.endTurn(agent.TurnEnded{})
	case "error":
		s.endTurn(agent.TurnEnded{Failure: cmp.Or(report.message, "an API error")})
	case "idle":
		if s.opened.set(); s.state != team.Starting {
			s.endTurn(agent.TurnEnded{Interrupted: true})
		}
	}
}

// onMailInTranscript reports messages persisted. If no hook told of their
// prompt, this is also the only sign that they are in the turn, and of the turn itself.
func (s *session) onMailInTranscript(refs []string) {
	s.mu.Lock()
	if s.state.Busy() || s.occupied {
		if !s.prompted && s.post.awaits(refs) {
			s.beginTurn()
		}
		s.post.heard(refs)
	}
	s.mu.Unlock()
	s.post.kept(refs)
}

// enter is called with the lock held, as are the two below.
func (s *session) enter(state team.State, reason string) {
	// The person answered in the pane. Which of several they answered, only its tool's hook can tell.
	if s.state == team.Blocked && state != team.Blocked && s.dialogs.Len() == 1 {
		s.dialogs.CloseAll()
	}
	s.state = state
	s.host.Report(agent.State{State: state, Reason: reason})
	s.post.stir()
}

// beginTurn notes a prompt. One that was queued starts its turn with no status in between.
func (s *session) beginTurn() {
	if s.ending != nil {
		s.endTurn(*s.ending)
	}
	s.prompted = true
	s.enter(team.Working, "")
}

// endTurn reports the turn as its Stop hook described it, if one did.
func (s *session) endTurn(end agent.TurnEnded) {
	if s.ending != nil {
		end = *s.ending
	}
	s.dialogs.CloseAll()
	if s.prompted { // the status also comes to rest after /clear and the like
		s.host.Report(end)
	}
	s.ending, s.prompted, s.state = nil, false, team.Idle
	s.host.Report(agent.State{State: team.Idle, Reason: end.Background})
	s.post.turnEnded(!end.Interrupted && end.Failure == "")
}
