package supervisor

import (
	"context"
	"os"
	"sync"
	"syscall"
	"time"

	"ciurma/internal/proc"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

const (
	// linkPatience is how long a new pane has to call back.
	linkPatience = 15 * time.Second
	// exitPatience is how long a runner has to end its agent, sweep and exit.
	exitPatience = 8 * time.Second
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
	news := make(chan runner.News, 16) // so that gone closes even while the member is busy
	go func() {
		defer close(news)
		defer close(l.gone)
		for n := (runner.News{}); conn.Receive(&n) == nil; n = (runner.News{}) {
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

func (m *member) hear(l *link, news runner.News) {
	if m.link != l {
		return
	}
	if m.s.ctx.Err() != nil {
		m.fire(lifecycle.End, "the team ended")
	}
	switch {
	case news.Exit != nil:
		l.leaving = l.leaving || news.Exit.Gone
		m.exited(*news.Exit)
	case news.Up:
		m.fire(lifecycle.Up, "")
	}
}

// launch runs the member's agent: in its pane if the runner is still there.
func (m *member) launch() {
	m.ordered, m.leave = false, leave{}
	m.dropShutdownRequests()
	launch, err := m.describe()
	m.prompt, m.goOn = "", true
	switch {
	case err != nil:
	case m.link != nil && m.link.open() && !m.link.leaving:
		m.link.order(runner.Order{Launch: &launch})
	default:
		if m.link != nil {
			m.dismiss()
		}
		err = m.openPane(launch)
	}
	if err != nil {
		m.exited(runner.Exit{Cause: err.Error(), Code: 1})
	}
}

func (m *member) launchFile() string { return m.s.dir.File(m.record.Spawn[:8]) }

func (m *member) openPane(launch runner.Launch) error {
	if err := publish(m.launchFile(), launch); err != nil {
		return err
	}
	started := make(chan struct{})
	m.mu.Lock()
	m.heard = sync.OnceFunc(func() { close(started) })
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(m.s.ctx, time.Minute)
	defer cancel()
	backend := m.s.panes
	if m.record.Name == team.Lead {
		backend = m.s.console
	}
	pane, err := backend.Open(ctx, panes.Spec{
		Name: m.record.Name, Color: m.record.Color, Text: string(team.Starting),
		Argv: []string{m.s.executable(), "runner", m.launchFile()}, Started: started,
	})
	if err != nil {
		return err
	}
	if m.record.Place, m.record.PaneID = m.s.panes.Place(), pane.ID; m.record.Name == team.Lead {
		m.record.PaneID = m.record.Place.Lead
	}
	m.save()
	m.after(linkPatience, func() { m.kill("its pane opened, but ciurma's runner never called from it") })
	return nil
}

// endsWithLead reports whether the member's terminal is one that the lead process holds.
func (m *member) endsWithLead() bool {
	return m.record.Name == team.Lead || m.record.Place.Backend == modeInProcess
}

func (m *member) terminate() {
	if m.ordered = true; m.link == nil || m.s.hurry.Load() {
		m.kill("it was killed")
		return
	}
	m.link.order(runner.Order{Stop: true})
}

// kill ends the runner and all under it, and applies that as the end of the run.
func (m *member) kill(cause string) {
	m.killRunner()
	m.clearAway()
	m.exited(runner.Exit{Cause: cause, Code: 128 + int(syscall.SIGKILL)})
}

func (m *member) killRunner() {
	l := m.link
	if m.link = nil; l == nil {
		return
	}
	if l.open() {
		_ = syscall.Kill(l.pid, syscall.SIGKILL)
		<-l.gone
	}
	awaitExit(l.pid)
	rundir.Of(l.pid).RemoveIfDead()
}

// dismiss has the runner exit, and sees to it that nothing is left of the member.
func (m *member) dismiss() {
	if l := m.link; l != nil {
		l.order(runner.Order{Close: true})
		select {
		case <-l.gone:
		case <-time.After(exitPatience):
		}
		m.killRunner()
	}
	m.clearAway()
}

// clearAway removes what a runner that is gone may have left: a launch that it
// never took, processes that it could not sweep, and its pane.
func (m *member) clearAway() {
	const grace = 50 * time.Millisecond // they have had SIGHUP already
	_ = os.Remove(m.launchFile())
	proc.Family{Mark: team.Mark(m.record.Spawn)}.End(grace)
	backend := m.s.backendAt(m.record.Place)
	if m.record.Name == team.Lead || m.record.PaneID == "" || backend == nil || m.s.ctx.Err() != nil {
		return // at the team's end, the panes are released together
	}
	if err := backend.Close(m.s.ctx, m.record.Pane()); err != nil && m.s.ctx.Err() == nil {
		m.s.Team.Note(team.EventProblem, m.record.Name, "the pane of %s could not be closed: %v", m.record.Name, err)
	}
}

// awaitExit gives a process that has closed its files a moment to be gone altogether.
func awaitExit(pid int) {
	poll(time.Second, func() bool { return !proc.Exists(pid) })
}

// awaitRunners waits for runners that are ending by themselves.
func awaitRunners(t team.Team, members ...team.Member) {
	for _, m := range members {
		poll(exitPatience, func() bool {
			attended, _ := t.Attended(m.Name)
			return !attended
		})
	}
}

// poll is for the ends of processes that are not our children, which no event announces.
func poll(patience time.Duration, done func() bool) {
	for start := time.Now(); !done() && time.Since(start) < patience; {
		time.Sleep(2 * time.Millisecond)
	}
}
