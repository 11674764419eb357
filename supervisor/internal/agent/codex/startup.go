package codex

import (
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// Output implements agent.Watcher. Until a conversation opens, only the screen
// shows what Codex is waiting for.
func (s *session) Output(p []byte) {
	const overlap = 512 // a phrase may be split between writes
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.everOpened {
		return
	}
	s.startupOutput = append(s.startupOutput[max(0, len(s.startupOutput)-overlap):], p...)
	if reason := startupDialog(s.startupOutput); reason != "" {
		s.startupBlocked = true
		s.host.Report(agent.State{State: team.Blocked, Reason: reason})
	}
}

func startupDialog(output []byte) (reason string) {
	// The screen may draw a space by moving the cursor.
	text := strings.Join(strings.Fields(plain.Output(output)), "")
	switch {
	case strings.Contains(text, "Trustthisfolder?"):
		return "Codex asks in its pane whether to trust the folder"
	case strings.Contains(text, "SigninwithChatGPT"):
		return "Codex asks in its pane to be signed in"
	case strings.Contains(text, "Hooksneedreview"):
		return "Codex asks in its pane to have its hooks reviewed"
	}
	return ""
}

// watchStartup sees to it that a dialog or a version that we do not know makes no silent member.
func (s *session) watchStartup(deadline time.Time) {
	if poll.Sleep(s.ctx, time.Until(deadline)) != nil {
		return
	}
	s.mu.Update(func() {
		if !s.everOpened && !s.startupBlocked {
			reason := "Codex has opened no conversation: see its pane " + versionHint
			s.host.Report(agent.State{State: team.Blocked, Reason: reason, Late: true})
		}
	})
}
