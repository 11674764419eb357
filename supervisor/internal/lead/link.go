package lead

import (
	"log/slog"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// hangupDelay is how much later than a member the lead process may learn that
// the terminal or the machine is going away.
const hangupDelay = 60 * time.Millisecond

// A link is a member's connection to its runner.
type link struct {
	runnerConn
	gone    chan struct{} // closed when the runner is
	titled  bool          // the runner keeps its pane's title
	current bool          // see runner.Hello
	leaving bool          // true once the runner has said that it is going

	interrupts []chan<- runner.Interrupted // the requests that wait for its answer, oldest first
}

func (l *link) open() bool {
	select {
	case <-l.gone:
		return false
	default:
		return true
	}
}

// serveRunner passes what a runner reports to its member, for as long as it lives.
func (s *supervisor) serveRunner(hello runner.Hello, conn runnerConn) {
	l := &link{runnerConn: conn, gone: make(chan struct{}), titled: hello.Titled, current: hello.Current}
	m, err := s.member(hello.Member)
	accepted := err == nil && m.accept(hello.Spawn, l)
	diag.Log("a runner called", slog.String("member", hello.Member), slog.Int("pid", hello.PID), slog.Bool("accepted", accepted))
	if !accepted {
		l.Order(runner.Order{Close: true})
		return
	}
	if l.titled {
		s.Team.Changed() // so that it is given its label
	}
	statuses := make(chan runner.Status, 16) // so that gone closes even while the member is busy
	go func() {
		defer close(statuses)
		defer close(l.gone)
		for status := range l.Statuses() {
			statuses <- status
		}
	}()
	for status := range statuses {
		if e := status.Exit; e != nil && (e.Gone || !e.Wanted && e.Code == 128+int(syscall.SIGTERM)) {
			s.checkHangup()
		}
		m.do(func() { m.applyStatus(l, status) })
	}
	m.do(func() {
		if m.link == l {
			m.kill("its runner was killed")
		}
	})
}

// checkHangup tells a member that was ended by itself from one that goes with
// the whole team, and so must keep its task and come back on resume.
func (s *supervisor) checkHangup() {
	s.sleep(hangupDelay)
	terminals.AwaitClosing(s.ctx, s.panes)
	if s.console.HungUp() {
		s.quit()
	}
}

func (m *member) applyStatus(l *link, status runner.Status) {
	if m.link != l {
		return
	}
	m.endIfTeamEnds()
	if status.Interrupted == nil {
		m.noteMode(status.Mode)
	}
	switch {
	case status.Exit != nil:
		l.leaving = l.leaving || status.Exit.Gone
		m.exited(*status.Exit)
	case status.Interrupted != nil && len(l.interrupts) > 0:
		l.interrupts[0] <- *status.Interrupted
		l.interrupts = l.interrupts[1:]
	case status.Up:
		if !status.Untried {
			m.completeHandover()
		}
		m.fire(lifecycle.Up, "")
	}
}
