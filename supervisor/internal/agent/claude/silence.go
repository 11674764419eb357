package claude

// Settings from a server or a device profile cannot be read. This file notices
// them by their effect: a hook that never calls, or tools that are never listed.

import (
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// hookTimeout is how long after the session has begun its first hook may come.
const hookTimeout = 5 * time.Second

const (
	hooksSilent = "Claude Code has run none of ciurma's hooks, " + noHooks +
		"; look in its /status for allowManagedHooksOnly, disableAllHooks, strictPluginOnlyCustomization or a mistake in --settings"
	toolsSilent = `Claude Code has not loaded the MCP server "team", ` + agent.NoTeamTools +
		"; see its /mcp, and look in its /status for allowedMcpServers or deniedMcpServers"
)

// A sign is the first word from ciurma's hooks, or from its MCP server.
type sign struct {
	*latch
	overdue bool // guarded by the session's lock
}

// turnsUnhooked reports whether prompts and tool calls pass with no hook of ours: a setting says so, none
// has called in time, or the server that they go through is missing. It is called with the lock held.
func (s *session) turnsUnhooked() bool {
	return s.spec.Policy.HooksOff || s.hookSign.overdue || s.toolsSign.overdue || s.sender.serverGone()
}

// watchSilence reports the signs that do not come, and lets the start go on without them.
func (s *session) watchSilence() {
	if !s.spec.Policy.HooksOff {
		go s.expect(&s.hookSign, hookTimeout, s.noteUnannouncedTurn)
	}
	if s.spec.Policy.ToolsOff {
		s.toolsListed.set()
		return
	}
	go s.expect(&s.toolsSign, startTimeout, func() {
		if !s.hookSign.isSet() {
			s.host.Report(agent.State{State: team.Blocked, Reason: "no message can reach it"})
			return
		}
		s.toolsListed.set() // mail goes in by the waking hook
	})
}

// noteUnannouncedTurn shows a turn that began while a hook was still expected to tell of it.
func (s *session) noteUnannouncedTurn() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.statusWorking && !s.inTurn {
		s.beginTurn()
	}
}

// expect waits for a sign, and calls overdue if it takes too long. One that comes late is no longer reported.
func (s *session) expect(sign *sign, limit time.Duration, overdue func()) {
	if !s.await(s.started, nil) || s.await(sign.latch, time.After(limit)) || s.ctx.Err() != nil {
		return
	}
	s.setOverdue(sign, true)
	overdue()
	if s.await(sign.latch, nil) {
		s.setOverdue(sign, false)
	}
}

func (s *session) await(l *latch, timeout <-chan time.Time) bool {
	select {
	case <-l.done:
	case <-timeout:
	case <-s.ctx.Done():
	}
	return l.isSet()
}

func (s *session) setOverdue(sign *sign, overdue bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sign.overdue = overdue
	var seen []string
	if s.hookSign.overdue {
		seen = append(seen, hooksSilent)
	}
	if s.toolsSign.overdue {
		seen = append(seen, toolsSilent)
	}
	s.host.Report(s.spec.Policy.Limited(seen...))
}
