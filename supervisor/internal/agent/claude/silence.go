package claude

// Settings from a server or a device profile cannot be read. This file notices
// them by their effect: a hook that never calls, or tools that are never listed.
// It also notices the end of the MCP server, which costs the same.

import (
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// hookTimeout is how long after the session has begun its first hook may come.
const hookTimeout = 5 * time.Second

const (
	hooksSilent = "Claude Code has run none of ciurma's hooks, " + noHooks +
		"; look in its /status for allowManagedHooksOnly, disableAllHooks, strictPluginOnlyCustomization or a mistake in --settings"
	toolsSilent = `Claude Code has not loaded the MCP server "team", ` + noServer +
		"; see its /mcp, and look in its /status for allowedMcpServers or deniedMcpServers"
	serverStopped = `its MCP server "team" has stopped, ` + noServer + "; reconnect it with /mcp in its pane"

	noServer = agent.NoTeamTools + ", and may not edit files"
)

// A sign is the first word from ciurma's hooks, or from its MCP server.
type sign struct {
	*latch
	overdue bool // guarded by the session's lock
}

// turnsUnhooked reports whether prompts and tool calls pass with no hook of ours: a setting says so, none
// has called in time, or the server that they go through is missing. It is called with the lock held.
func (s *session) turnsUnhooked() bool {
	return s.spec.Policy.HooksOff || s.hookSign.overdue || s.toolsSign.overdue || s.serverGone
}

// missedRecap returns the recap if no hook has come for it, and no setting foretold that. Nothing then
// tells of a conversation that is cleared or compacted either, so every post carries it.
func (s *session) missedRecap() string {
	if s.spec.Policy.HooksOff || s.hookSign.isSet() {
		return ""
	}
	return s.host.Recap()
}

// watchSilence reports the signs that do not come, and lets the start go on without them.
func (s *session) watchSilence() {
	if !s.spec.Policy.HooksOff {
		go s.expect(&s.hookSign, hookTimeout, func() {})
	}
	if s.spec.Policy.ToolsOff {
		s.toolsListed.set()
		return
	}
	go s.expect(&s.toolsSign, startTimeout, func() {
		if !s.hookSign.isSet() {
			s.host.Report(agent.State{State: team.Blocked, Reason: "no message can reach it", Late: true})
			return
		}
		s.toolsListed.set() // mail goes in by the waking hook
	})
}

// expect waits for a sign, and calls overdue if it takes too long. One that comes late is no longer reported.
func (s *session) expect(sign *sign, limit time.Duration, overdue func()) {
	if !s.await(s.started, nil) || s.await(sign.latch, time.After(limit)) || s.ctx.Err() != nil {
		return
	}
	s.updateLosses(func() { sign.overdue = true })
	overdue()
	if s.await(sign.latch, nil) {
		s.updateLosses(func() { sign.overdue = false })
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

// serveTools serves the MCP server process for as long as that lives.
func (s *session) serveTools(conn *wire.Conn) {
	s.toolsSign.set()
	s.updateLosses(func() { s.servers, s.serverGone = s.servers+1, false })
	s.sender.serveRelay(conn, s.toolsListed.set)
	s.updateLosses(func() { s.servers, s.serverGone = s.servers-1, s.servers == 1 })
}

// updateLosses makes a change, and reports what is then missing. If that is the
// hooks of a turn, it makes up for what they were expected to do.
func (s *session) updateLosses(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasUnhooked := s.turnsUnhooked()
	change()
	s.host.Report(s.spec.Policy.Limited(s.seenLosses()...))
	if wasUnhooked || !s.turnsUnhooked() {
		return
	}
	if s.statusWorking && !s.inTurn {
		s.beginTurn()
	}
	if y := s.yield; y.inForce() && !s.turn.typed {
		go func() { diag.Ignore("end a turn for a pause", s.yieldByKey(y.ctx)) }() // status shows a turn that goes on
	}
}

// seenLosses is called with the lock held.
func (s *session) seenLosses() (losses []string) {
	if s.hookSign.overdue {
		losses = append(losses, hooksSilent)
	}
	if s.toolsSign.overdue {
		losses = append(losses, toolsSilent)
	}
	if s.serverGone {
		losses = append(losses, serverStopped)
	}
	return losses
}
