package supervisor

import (
	"syscall"
	"time"

	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

const (
	// connectTimeout is how long a new pane has to call back.
	connectTimeout = 15 * time.Second
	// exitTimeout is how long a runner has to end its agent, sweep and exit.
	exitTimeout = 8 * time.Second
	// hangupPatience is how much later than a member the lead process may hear
	// that the terminal or the machine is going away.
	hangupPatience = 60 * time.Millisecond
)

// A link is a runner's connection. While it is open the runner is alive, and
// its pid is its own.
type link struct {
	conn *wire.Conn
	pid  int
	gone chan struct{} // closed when the connection is

	leaving bool // the runner has said that it is going
}

// order tells the runner something. If it cannot hear, its link is about to close.
func (l *link) order(o runner.Order) { _ = l.conn.Send(o) }

func (l *link) open() bool {
	select {
	case <-l.gone:
		return false
	default:
		return true
	}
}

// serveRunner passes a runner's news to its member, for as long as it lives.
func (s *supervisor) serveRunner(hello runner.Hello, conn *wire.Conn) {
	l := &link{conn: conn, pid: hello.PID, gone: make(chan struct{})}
	m, err := s.member(hello.Member)
	if err != nil || !m.accept(hello.Spawn, l) {
		l.order(runner.Order{Close: true})
		return
	}
	news := make(chan runner.Status, 16) // so that gone closes even while the member is busy
	go func() {
		defer close(news)
		defer close(l.gone)
		for n := (runner.Status{}); conn.Receive(&n) == nil; n = (runner.Status{}) {
			news <- n
		}
	}()
	for n := range news {
		if e := n.Exit; e != nil && (e.Gone || !e.Wanted && e.Code == 128+int(syscall.SIGTERM)) {
			s.noticeHangup()
		}
		m.do(func() { m.hear(l, n) })
	}
	m.do(func() {
		if m.link == l {
			m.kill("its runner was killed")
		}
	})
}

// noticeHangup tells a member that was ended by itself from one that goes with
// the whole team, and so must keep its task and come back on resume.
func (s *supervisor) noticeHangup() {
	if s.awaitEnd(hangupPatience); s.Stage.Backend == modeTmux {
		_, _ = s.panes.List(s.ctx) // tmux answers once it has closed all that it was closing
	}
	if s.console.HungUp() {
		s.quit()
	}
}

func (s *supervisor) awaitEnd(patience time.Duration) {
	select {
	case <-s.ctx.Done():
	case <-time.After(patience):
	}
}

// accept takes a runner's link, if the member is waiting for one.
func (m *member) accept(spawn string, l *link) (accepted bool) {
	m.mu.Lock()
	heard := m.heard
	m.mu.Unlock()
	heard()
	m.do(func() {
		if accepted = m.record.Spawn == spawn && m.link == nil && m.life.Phase == lifecycle.Starting; accepted {
			m.link = l
			m.after(m.life.Deadline(), func() { m.fire(lifecycle.Due, "") })
		}
	})
	return accepted
}

func (m *member) hear(l *link, news runner.Status) {
	if m.link != l {
		return
	}
	m.heedEnd()
	switch {
	case news.Exit != nil:
		l.leaving = l.leaving || news.Exit.Gone
		m.exited(*news.Exit)
	case news.Up:
		m.fire(lifecycle.Up, "")
	}
}
