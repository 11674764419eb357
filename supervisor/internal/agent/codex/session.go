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
	startPatience = 20 * time.Second // for the first conversation to open
	replyPatience = 30 * time.Second // for the server to answer, or to begin a turn
)

// A session is one run of Codex. Events are reported with mu held, which keeps them in order.
type session struct {
	ctx    context.Context
	spec   agent.Spec
	host   agent.Host
	limits limits
	config object

	mu       agent.Monitor
	thread   *thread      // the one on the screen, if any
	previous *thread      // the last that was, until the next opens: its turn may not have ended
	opened   bool         // there has been one
	splash   []byte       // the screen's last output, until then
	blocked  bool         // on the way to it
	hasMode  bool         // one has been given or reported
	pinned   *permissions // for the next conversation; nil leaves them to Codex
	outbox   []team.Mail
	used     agent.TokenUsage
}

func newSession(ctx context.Context, spec agent.Spec, host agent.Host) (s *session, err error) {
	s = &session{ctx: ctx, spec: spec, host: host, used: agent.TokenUsage{Conversation: uuid.NewString()}}
	if s.limits, err = limitsOf(spec.Role); err != nil {
		return nil, err
	}
	s.pinned = launchPermissions(spec.Member.Options, s.limits)
	s.hasMode = s.pinned != nil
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
		switch t = s.thread; {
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

func (s *session) fromScreen(l *link, m message, data []byte) []byte {
	switch m.Method {
	case "thread/start", "thread/resume", "thread/fork":
		return s.opening(l, m, data)
	case "thread/unsubscribe":
		var params struct{ ThreadID string }
		_ = json.Unmarshal(m.Params, &params) // then it names no thread of ours
		s.mu.Update(func() {
			if s.showing(l, params.ThreadID) {
				s.lose(s.thread)
			}
		})
	}
	return data
}

func (s *session) fromServer(l *link, m message, data []byte) (pass [][]byte) {
	if m.ID != nil {
		s.mu.Update(func() { s.openDialog(l, m) })
		return [][]byte{data}
	}
	var n notice
	// A field of another type is left empty, and the rest are read.
	diag.Ignore("read codex "+m.Method, json.Unmarshal(m.Params, &n))
	pass = [][]byte{data}
	s.mu.Update(func() {
		if s.showing(l, n.ThreadID) {
			pass = s.deferPlan(s.thread, m.Method, n, data)
			s.follow(s.thread, m.Method, n)
		}
	})
	return pass
}

func (s *session) showing(l *link, id string) bool {
	return s.thread != nil && s.thread.link == l && s.thread.id == id
}
