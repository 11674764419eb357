package supervisor

import (
	"os"
	"syscall"
	"time"

	"ciurma/internal/proc"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/runner"
)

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

// closePane has the runner exit, and sees to it that nothing is left of the member.
func (m *member) closePane() {
	if l := m.link; l != nil {
		l.order(runner.Order{Close: true})
		select {
		case <-l.gone:
		case <-time.After(exitTimeout):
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
	proc.Family{Mark: team.SpawnMark(m.record.Spawn)}.End(grace)
	backend := m.s.backendAt(m.record.Place)
	if m.record.Name == team.Lead || m.record.PaneID == "" || backend == nil || m.s.ctx.Err() != nil {
		return // at the team's end, the panes are released together
	}
	if err := backend.Close(m.s.ctx, m.record.Pane()); err != nil && m.s.ctx.Err() == nil {
		m.s.Team.Log(team.EventProblem, m.record.Name, "the pane of %s could not be closed: %v", m.record.Name, err)
	}
}

// awaitExit gives a process that has closed its files a moment to be gone altogether.
func awaitExit(pid int) {
	poll(time.Second, func() bool { return !proc.Exists(pid) })
}

// awaitRunners waits for runners that are ending by themselves.
func awaitRunners(t team.Team, members ...team.Member) {
	for _, m := range members {
		poll(exitTimeout, func() bool {
			attended, _ := t.RunnerAlive(m.Name)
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
