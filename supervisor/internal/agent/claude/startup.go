package claude

import (
	"time"

	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	// dialogSilence is how long a screen stands still, before the session has
	// begun, for it to be taken as a dialog.
	dialogSilence = 2 * time.Second
	// startTimeout is how long each step of the start may take before status says so.
	startTimeout = 20 * time.Second
	// unhookedMargin is for Claude Code to take in the tools that it has listed, where no hook makes a prompt wait for that.
	unhookedMargin = 500 * time.Millisecond
	// minDialogBytes is the least output that can be a dialog, and not just the set-up of the terminal.
	minDialogBytes = 400
)

// watchStartup reports Ready, and until then whatever is in the way.
func (s *session) watchStartup() {
	stuck := time.After(startTimeout)
	blocked := agent.State{State: team.Blocked, Reason: "Claude Code has shown nothing yet: look at its pane", Late: true}
	for !s.started.isSet() {
		select {
		case <-s.output:
			stuck, blocked = time.After(dialogSilence), agent.State{State: team.Blocked, Reason: "a start-up dialog waits for you in its pane"}
		case <-stuck:
			s.reportIfStarting(blocked)
		case <-s.started.done:
		case <-s.ctx.Done():
			return
		}
	}
	s.reportIfStarting(agent.State{State: team.Starting})
	if !s.await(s.toolsListed, nil) {
		return
	}
	if s.spec.Policy.HooksOff && poll.Sleep(s.ctx, unhookedMargin) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state == team.Starting {
		s.enter(team.Idle, "")
	}
	s.host.Report(agent.Ready{})
}

func (s *session) reportIfStarting(state agent.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state == team.Starting {
		s.host.Report(state)
	}
}
