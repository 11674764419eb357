package codex

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/google/uuid"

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

	mu      sync.Mutex
	changed *sync.Cond
	thread  *thread      // the one on the screen, if any
	opened  bool         // there has been one
	splash  []byte       // the screen's last output, until then
	blocked bool         // on the way to it
	hasMode bool         // one has been given or reported
	pinned  *permissions // for the next conversation; nil leaves them to Codex
	outbox  []team.Mail
	used    agent.TokenUsage
}

func newSession(ctx context.Context, spec agent.Spec, host agent.Host) (s *session, err error) {
	s = &session{ctx: ctx, spec: spec, host: host, used: agent.TokenUsage{Conversation: uuid.NewString()}}
	s.changed = sync.NewCond(&s.mu)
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
	s.update(func() { s.outbox = append(s.outbox, mail...) })
	return nil
}

func (s *session) Interrupt(ctx context.Context) error {
	var t *thread
	var running string
	s.update(func() {
		switch t = s.thread; {
		case t == nil:
		case t.turn != nil:
			running = t.turn.id
		case t.review != nil:
			s.abandonTurn(t)
		}
	})
	if running == "" {
		return nil
	}
	err := t.interrupt(ctx, running)
	s.update(func() {
		if t.turn == nil || t.turn.id != running {
			err = nil // it ended by itself
		}
	})
	return err
}

// update runs change with the lock held, and wakes those who wait.
func (s *session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

// await waits until cond, which is called with the lock held, is true.
func (s *session) await(ctx context.Context, cond func() bool) error {
	defer context.AfterFunc(ctx, func() { s.update(func() {}) })()
	s.mu.Lock()
	defer s.mu.Unlock()
	for ctx.Err() == nil && !cond() {
		s.changed.Wait()
	}
	return ctx.Err()
}

func (s *session) fromScreen(l *link, m message, data []byte) []byte {
	switch m.Method {
	case "thread/start", "thread/resume", "thread/fork":
		return s.opening(l, m, data)
	case "thread/unsubscribe":
		var params struct{ ThreadID string }
		_ = json.Unmarshal(m.Params, &params) // then it names no thread of ours
		s.update(func() {
			if s.showing(l, params.ThreadID) {
				s.lose(s.thread)
			}
		})
	}
	return data
}

func (s *session) fromServer(l *link, m message, data []byte) (pass [][]byte) {
	if m.ID != nil {
		s.update(func() { s.openDialog(l, m) })
		return [][]byte{data}
	}
	var n notice
	_ = json.Unmarshal(m.Params, &n) // a field of another type is left empty, and the rest are read
	pass = [][]byte{data}
	s.update(func() {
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
