package codex

import (
	"context"
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	startTimeout = 20 * time.Second // for the first conversation to open
	replyTimeout = 30 * time.Second // for the server to answer, or to begin a turn
)

// A session is one run of Codex. Events are reported with mu held, which keeps them in order.
type session struct {
	ctx    context.Context
	spec   agent.Spec
	host   agent.Host
	limits limits
	config object // added to every conversation; see threadConfig

	mu              agent.Monitor
	thread          *thread          // the conversation on the screen, if any
	previous        *thread          // the one that the screen has left, until the next opens: its turn may not have ended
	everOpened      bool             // true once any conversation has opened
	startupOutput   []byte           // the screen's latest output, until everOpened
	startupBlocked  bool             // true once the screen has shown a dialog of the start
	hasTools        bool             // true once the team tools have been listed
	hasMode         bool             // true once a permission mode has been given or reported
	nextPermissions *permissions     // for the next conversation; nil leaves them to Codex
	outbox          []team.Mail      // delivered to the session, and in no turn yet
	tokens          agent.TokenUsage // of this run

	aside   map[string]team.Conversation // the teammate's own conversations, by id
	briefed map[string]bool              // the ids of those that are known to have the briefing
}

func newSession(ctx context.Context, spec agent.Spec, host agent.Host) (s *session, err error) {
	s = &session{ctx: ctx, spec: spec, host: host, tokens: agent.TokenUsage{Run: uuid.NewString()}, aside: map[string]team.Conversation{}}
	s.briefed = map[string]bool{}
	if spec.Resume.ID != "" {
		s.briefed[spec.Resume.ID] = true
	}
	if spec.Resume.Aside {
		s.aside[spec.Resume.ID] = spec.Resume
	}
	if s.limits, err = limitsOf(spec.Role); err != nil {
		return nil, err
	}
	s.nextPermissions = launchPermissions(spec.Member.Options, s.limits)
	s.hasMode = s.nextPermissions != nil
	s.config, err = threadConfig(spec, s.limits)
	return s, err
}

func (s *session) Command() agent.Command {
	return agent.Command{Argv: screenArgv(s.spec), Env: s.spec.Env}
}

func (s *session) Deliver(_ context.Context, mail []team.Mail) error {
	s.mu.Update(func() { s.outbox = append(s.outbox, mail...) })
	return nil
}

func (s *session) Interrupt(ctx context.Context) error {
	var t *thread
	var running string
	s.mu.Update(func() {
		t = s.thread
		switch {
		case t == nil:
		case t.turn != nil:
			running = t.turn.id
		case t.review.Pending():
			s.abandonTurn(t)
		}
	})
	if running == "" {
		return nil
	}
	err := t.interrupt(ctx, running)
	s.mu.Update(func() {
		if t.turn == nil || t.turn.id != running {
			err = nil // it ended by itself
		}
	})
	return err
}

// Yield implements agent.Yielder. Codex lets a message go on with an interrupted turn.
func (s *session) Yield(ctx context.Context, _ string) error {
	inTurn := false
	s.mu.Await(ctx, func() bool {
		t := s.thread
		if t != nil && (t.review.Pending() || t.dialogs.Len() > 0 || t.turn != nil && (t.waitsForUser || t.turn.id == "")) {
			return false
		}
		if t != nil && t.turn != nil {
			inTurn, t.turn.yielded = true, true
		}
		return true
	})
	if !inTurn {
		return nil
	}
	return s.Interrupt(s.ctx)
}

// AwaitCalls implements agent.CallWaiter.
func (s *session) AwaitCalls(ctx context.Context) {
	s.mu.Await(ctx, func() bool { return s.thread == nil || s.thread.turn == nil || !s.thread.turn.calling })
}

func (s *session) fromScreen(c *connection, m message, data []byte) []byte {
	switch m.Method {
	case "thread/start", "thread/resume", "thread/fork":
		return s.interceptOpen(c, m, data)
	case "thread/unsubscribe":
		var params struct{ ThreadID string }
		_ = json.Unmarshal(m.Params, &params) // then it names no thread of ours
		s.mu.Update(func() {
			if s.isOnScreen(c, params.ThreadID) {
				s.onScreenLeft(s.thread)
			}
		})
	}
	return data
}

func (s *session) fromServer(c *connection, m message, data []byte) (pass [][]byte) {
	if m.ID != nil {
		s.mu.Update(func() { s.openDialog(c, m) })
		return [][]byte{data}
	}
	var n notification
	// A field of another type is left empty, and the rest are read.
	diag.Ignore("read codex "+m.Method, json.Unmarshal(m.Params, &n))
	pass = [][]byte{data}
	s.mu.Update(func() {
		if s.isOnScreen(c, n.ThreadID) {
			pass = s.deferPlan(s.thread, m.Method, n, data)
			s.onNotification(s.thread, m.Method, n)
		}
	})
	return pass
}

func (s *session) isOnScreen(c *connection, id string) bool {
	return s.thread != nil && s.thread.conn == c && s.thread.id == id
}
