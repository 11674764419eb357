// Package runner is a pane's own process. It puts one member's agent on a
// terminal, passes the size and all bytes but the board key through untouched, is
// the one reader of the member's inbox, and ends whatever the agent leaves behind.
//
// A runner needs its supervisor only to be told what to do next. Without one
// it carries on for a grace period, and then ends itself.
package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/internal/retry"
	"ciurma/internal/rundir"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

type runner struct {
	team    team.Team
	caller  team.Caller
	drivers Drivers
	dir     *rundir.Claim
	alive   *statefile.Held
	term    *terminal
	link    *link
	family  *family
	mail    chan struct{} // the member's bell, for the run in progress

	declared string // the agent that declare last named

	rung         <-chan struct{} // receives at the member's bell, and after a change in dir
	stopWatching context.CancelFunc

	current      atomic.Pointer[run]
	activityOwed func() // has the current run's activity saved, once that can be done
}

// Drivers finds the driver of an agent. A hand-over may bring another for the next run.
type Drivers func(name string) (agent.Driver, error)

// Run hosts a member until it is told to close, its pane goes, or it has been
// an orphan for too long. It reports whether it ended with no supervisor.
func Run(ctx context.Context, launch Launch, drivers Drivers) (orphaned bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)

	r := &runner{team: launch.Team, caller: launch.Team.CallerFor(launch.Member), drivers: drivers, mail: make(chan struct{}, 1)}
	r.activityOwed = retry.InBackground(ctx, r.publishAgain)
	if r.alive, err = r.team.HoldRunnerLock(r.caller.Name); err != nil {
		return false, fmt.Errorf("take the place of %s: %w", r.caller.Name, err)
	}
	defer func() { r.alive.Release() }()
	if r.dir, err = rundir.Open(); err != nil {
		return false, err
	}
	defer r.dir.Close()
	if err := errors.Join(r.declare(launch.Member), proc.AdoptOrphans(ctx)); err != nil {
		return false, err
	}
	if r.family, err = newFamily(ctx, r.caller, r.dir.Dir); err != nil {
		return false, err
	}
	r.term = openTerminal(ctx, launch.Title)
	r.term.boardKey = newBoardKey(launch.BoardKey, r.openBoard)
	defer r.term.restore()
	go r.serveHelpers(r.dir.Listener)

	r.link = newLink(r.team, Hello{Member: r.caller.Name, Spawn: r.caller.Spawn, PID: os.Getpid(), Titled: launch.Title != "", Current: true})
	defer r.link.close()
	defer r.term.flush() // first, since the supervisor closes the pane once the link is closed
	return r.serve(ctx, launch, signals), nil
}

// declare tells the runner's descendants who they are, and which agent their helpers serve.
func (r *runner) declare(m team.Member) error {
	if m.Agent == r.declared {
		return nil
	}
	r.declared = ""
	if err := errors.Join(r.team.CallerFor(m).Declare(r.dir.Dir), r.dir.Keep(string(r.dir.Dir))); err != nil {
		return err
	}
	r.declared = m.Agent
	return nil
}

// serve is the runner's loop. It alone starts and ends runs.
func (r *runner) serve(ctx context.Context, launch Launch, signals <-chan os.Signal) (orphaned bool) {
	r.watch(ctx)
	var grace <-chan time.Time
	if !r.link.connect() {
		return r.orphaned(launch) // the supervisor died before anything was started
	}
	run := r.start(ctx, launch)
	started := run.started
	defer func() { <-run.done }()
	for {
		select {
		case order, linked := <-r.link.orders:
			switch {
			case !linked:
				r.link.lost()
				r.family.noteActivity()
				grace = time.After(launch.Grace)
			case order.Close:
				run.stop(Exit{Cause: "shut down", Wanted: true})
				return false
			case order.Title != "":
				r.term.title.set(order.Title)
			case order.Launch != nil:
				<-run.done
				launch = *order.Launch
				r.dir.Forget(r.scratchDir())
				r.watchAnew(ctx)
				run = r.start(ctx, launch)
				started = run.started
			default:
				run.obey(order)
			}
		case <-started:
			started = nil
			r.watchAnew(ctx) // for the files that the driver has written
		case <-r.rung:
			if meta, err := r.team.Meta(); err == nil && meta.Ended() {
				run.stop(Exit{Cause: "the team ended", Wanted: true})
				return false
			}
			diag.Ignore("restore the run folder", r.tendRunDir(ctx)) // the next ring tries again
			r.restoreFiles()
			if grace != nil && r.link.connect() {
				grace = nil
			}
			bell.Nudge(r.mail)
		case <-grace:
			if r.link.connect() {
				grace = nil
				continue
			}
			run.stop(Exit{Cause: "the lead process is gone", Wanted: true})
			return r.orphaned(launch)
		case sig := <-signals:
			diag.Log("signalled", slog.String("signal", sig.String()))
			exit := Exit{Cause: "its pane was closed", Wanted: true, Gone: true, Code: 128 + int(syscall.SIGHUP)}
			if sig != syscall.SIGHUP {
				exit = Exit{Cause: "its runner was " + sig.String(), Gone: true, Code: 128 + int(syscall.SIGTERM)}
			}
			r.link.report(Status{Exit: &exit})
			run.stop(exit)
			<-run.done
			return r.orphaned(launch)
		}
	}
}

// orphaned reports whether the team has no supervisor. The kernel closes the files
// of one that is killed in turn: a runner on its console may be hung up first,
// then lose its socket, and only then find its lock free.
func (r *runner) orphaned(launch Launch) bool {
	const moment = time.Second
	var forSocket, forLock time.Duration
	if launch.Grace == 0 {
		forSocket = moment
	}
	if r.link.awaitBreak(forSocket) {
		forLock = moment
	}
	return poll.For(forLock, 2*time.Millisecond, func() bool {
		supervised, _ := r.team.Supervised()
		return !supervised
	})
}

func (r *runner) publishAgain() error {
	if run := r.current.Load(); run != nil {
		return run.host.publishAgain()
	}
	return errors.New("the first run is still starting")
}

// restoreFiles makes the member's lock and activity anew, if they were removed or damaged.
func (r *runner) restoreFiles() {
	if !r.alive.Intact() {
		if alive, err := r.team.HoldRunnerLock(r.caller.Name); err == nil {
			r.alive.Release()
			r.alive = alive
		}
	}
	if activity, err := r.team.Activity(r.caller.Name); err != nil || activity.State == "" {
		r.activityOwed()
	}
}

// tendRunDir keeps the runner's files in use, and makes anew those that were removed.
func (r *runner) tendRunDir(ctx context.Context) error {
	r.dir.Refresh()
	if r.dir.Intact() {
		return nil
	}
	r.family.noteActivity() // its census may have gone too
	if err := r.dir.Restore(r.serveHelpers); err != nil {
		return err
	}
	r.watchAnew(ctx) // the old watch may cling to the old folder
	return nil
}

// watchAnew is watch for a runner that has a watch already.
func (r *runner) watchAnew(ctx context.Context) {
	r.watch(ctx)
	r.team.Wake(r.caller.Name) // for a ring that came between the two
}

// watch sets rung, in place of any earlier watch.
func (r *runner) watch(ctx context.Context) {
	if r.stopWatching != nil {
		r.stopWatching()
	}
	ctx, r.stopWatching = context.WithCancel(ctx)
	r.rung = r.team.WatchAsRunner(ctx, r.caller.Name, r.dir.Watched())
}

func (r *runner) scratchDir() string { return r.dir.File("run") }

func (r *runner) serveHelpers(listener net.Listener) { wire.Serve(listener, r.serveHelper) }

func (r *runner) serveHelper(hello HelperHello, conn *wire.Conn) {
	run := r.current.Load()
	if run == nil {
		return
	}
	if server, ok := run.awaitSession().(agent.Server); ok {
		defer context.AfterFunc(run.ctx, conn.Close)()
		server.Serve(run.ctx, hello.Name, conn)
	}
}
