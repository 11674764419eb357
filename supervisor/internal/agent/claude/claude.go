// Package claude hosts an unmodified Claude Code.
//
// It is set up by per-launch flags alone. Messages go in through its inbox
// socket, posted by our own MCP server process, and count as kept once they are
// in its transcript. Its state comes from the status sequence that it writes to
// its terminal, since hooks miss every interrupt; hooks add the content.
package claude

import (
	"context"
	"fmt"
	"sync"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// Driver is the agent "claude".
type Driver struct{}

// Traits implements agent.Driver.
func (Driver) Traits() agent.Traits {
	return agent.Traits{
		Name: "claude", Kind: team.Model, Program: "claude", ClaudeSettings: true,
		Install: "npm install -g @anthropic-ai/claude-code", Tested: "2.1.328",
	}
}

// Check implements agent.Driver. Claude Code enforces all that a role can ask.
func (Driver) Check(spec agent.Spec) (remarks []string, err error) {
	if holdup := policyHoldup(spec.Policy); holdup != "" {
		remarks = append(remarks, holdup)
	}
	return remarks, nil
}

// policyHoldup says what the person's own settings keep from working.
func policyHoldup(p agent.Policy) string {
	switch {
	case p.Inbound == "hold" || p.Inbound == "refuse":
		return fmt.Sprintf("your setting crossSessionInbound is %q, so Claude Code does not take team messages by itself", p.Inbound)
	case p.HooksOff:
		return "your setting disableAllHooks is on, so there are no final answers, queued approvals or file ownership"
	}
	return ""
}

// Start implements agent.Driver.
func (Driver) Start(ctx context.Context, spec agent.Spec, host agent.Host) (agent.Session, error) {
	s := newSession(ctx, spec, host)
	var err error
	if s.command, err = s.prepare(); err != nil {
		return nil, err
	}
	host.Report(agent.MailDelayed{Reason: policyHoldup(spec.Policy)})
	go s.watchStartup()
	go s.post.run(ctx)
	return s, nil
}

type session struct {
	ctx     context.Context
	spec    agent.Spec
	host    agent.Host
	command agent.Command
	scanner statusScanner // used by Output alone
	written int           // likewise
	post    *post
	record  *record

	output chan struct{} // receives when there has been output
	opened *latch        // the session has begun, so no start-up dialog is in the way
	listed *latch        // the team tools have been listed

	mu        sync.Mutex
	state     team.State
	hasStatus bool             // this version writes the status sequence
	occupied  bool             // the status says working, as it also does for /compact
	prompted  bool             // a turn is in progress
	ending    *agent.TurnEnded // told by a hook, and not yet borne out
	dialogs   agent.Dialogs[*dialog]
}

func newSession(ctx context.Context, spec agent.Spec, host agent.Host) *session {
	s := &session{ctx: ctx, spec: spec, host: host, state: team.Starting, output: make(chan struct{}, 1), opened: newLatch(), listed: newLatch()}
	s.post = newPost(spec, host, s.idle)
	s.record = newRecord(ctx, spec.Env, host, s.onMailInTranscript)
	return s
}

func (s *session) Command() agent.Command { return s.command }

func (s *session) Deliver(_ context.Context, mail []team.Mail) error {
	s.post.add(mail, s.record.holds)
	s.record.follow()
	return nil
}

// Interrupt sends Esc, but only in a turn: twice while idle would open the rewind dialog.
func (s *session) Interrupt(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.Busy() && s.opened.isSet() {
		s.host.Type([]byte("\x1b"))
	}
	return nil
}

func (s *session) Serve(ctx context.Context, helper string, conn *wire.Conn) {
	switch helper {
	case agent.ToolsHelper:
		s.post.serveRelay(ctx, conn, s.listed.set)
	case "hook":
		s.serveHook(ctx, conn)
	}
}

// A latch is something that happens once.
type latch struct {
	done chan struct{}
	set  func()
}

func newLatch() *latch {
	done := make(chan struct{})
	return &latch{done: done, set: sync.OnceFunc(func() { close(done) })}
}

func (l *latch) isSet() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}
