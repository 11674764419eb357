package lead

import (
	"iter"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// runners is how the supervisor starts runners, and cleans up after them.
type runners interface {
	// Prepare leaves a launch for a new runner, and returns the command that takes it.
	Prepare(launch runner.Launch) (argv []string, err error)

	// Exited reports whether the runner that Prepare was for has come and gone, and what it said.
	Exited(m team.Member) (lastWords string, exited bool)

	// Sweep removes what the member's runner may have left: a launch that it
	// never took, and processes that it could not end.
	Sweep(m team.Member)
}

// A runnerConn is one runner that has called the supervisor.
type runnerConn interface {
	// Statuses yields what the runner reports. It ends when the runner is gone.
	Statuses() iter.Seq[runner.Status]

	// Order tells it something. If it cannot hear, Statuses is about to end.
	Order(runner.Order)

	// Kill ends it at once. It may be called only until Statuses has ended.
	Kill()

	// Reap waits for a runner that is gone to have exited, and removes its files.
	Reap()
}

// expectRunner waits for the runner of a new pane to call, which cancels the wait.
func (m *member) expectRunner(timeout time.Duration) {
	m.after(runner.LaunchCheckInterval, func() {
		timeout -= runner.LaunchCheckInterval
		switch lastWords, exited := m.s.runners.Exited(m.record); {
		case exited:
			m.kill("ciurma's runner exited as it started: " + lastWords)
		case timeout > 0:
			m.expectRunner(timeout)
		default:
			m.kill("its pane opened, but ciurma's runner never called from it")
		}
	})
}

// processes are real runners.
type processes struct {
	dir        rundir.Dir // the supervisor's own
	executable string
}

func (p processes) launchFile(m team.Member) runner.LaunchFile {
	return runner.LaunchFile(p.dir.File(m.Spawn[:8]))
}

func (p processes) Prepare(launch runner.Launch) ([]string, error) {
	file := p.launchFile(launch.Member)
	return file.Command(p.executable, "runner"), file.Write(launch)
}

func (p processes) Exited(m team.Member) (string, bool) { return p.launchFile(m).Exited() }

func (p processes) Sweep(m team.Member) {
	const grace = 50 * time.Millisecond // they have had SIGHUP already
	p.launchFile(m).Remove()
	rundir.Marked(team.SpawnMark(m.Spawn)).End(grace)
}

// A process is a real runner. While its connection is open, its pid is its own.
type process struct {
	conn *wire.Conn
	pid  int
}

func (p process) Statuses() iter.Seq[runner.Status] { return wire.Values[runner.Status](p.conn) }

func (p process) Order(o runner.Order) { diag.Ignore("give a runner an order", p.conn.Send(o)) }

func (p process) Kill() { diag.Ignore("kill a runner", syscall.Kill(p.pid, syscall.SIGKILL)) }

func (p process) Reap() {
	proc.AwaitExit(p.pid)
	rundir.Of(p.pid).RemoveIfDead()
}
