package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"
	"unicode/utf8"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/outputlog"
	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/terminals"
)

const (
	// stopGrace is how long an agent has between TERM and KILL.
	stopGrace = 3 * time.Second
	// SweepGrace is the same for the processes that it leaves behind.
	SweepGrace = time.Second
)

// A run is one execution of the agent, from its launch until the last of its
// descendants is gone.
type run struct {
	ctx     context.Context // ends when the agent has exited
	host    *host
	session agent.Session // set once started is closed, unless the start failed
	started chan struct{}
	done    chan struct{}

	stopping    context.Context
	requestStop context.CancelCauseFunc
}

// A stopCause is the reason that a run was told to stop.
type stopCause Exit

func (s stopCause) Error() string { return s.Cause }

func (r *runner) start(ctx context.Context, launch Launch) *run {
	run := &run{started: make(chan struct{}), done: make(chan struct{})}
	var end context.CancelFunc
	run.ctx, end = context.WithCancel(ctx)
	run.stopping, run.requestStop = context.WithCancelCause(run.ctx)
	run.host = newHost(r, run, launch)
	r.link.reset()
	r.current.Store(run)
	go func() {
		defer close(run.done)
		exit := r.execute(run, launch, end)
		if why, ok := context.Cause(run.stopping).(stopCause); ok { //nolint:errorlint // the cause is never wrapped
			exit = Exit{Cause: why.Cause, Code: cmp.Or(why.Code, exit.Code), Wanted: why.Wanted, Ordered: why.Ordered}
		}
		end()
		diag.Log("agent exited", slog.Int("code", exit.Code), slog.Bool("wanted", exit.Wanted))
		run.host.close(exit)
		r.link.report(Status{Exit: &exit})
		r.family.end()
		run.tidy(ctx)
	}()
	return run
}

// tidy has a Tidier do its work, even in a runner that is closing.
func (run *run) tidy(ctx context.Context) {
	if tidier, ok := run.session.(agent.Tidier); ok {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), TidyTimeout)
		defer cancel()
		tidier.Tidy(ctx)
	}
}

// execute runs the agent and returns how it ended.
func (r *runner) execute(run *run, launch Launch, abort func()) Exit {
	log := outputlog.Create(r.team.OutputFile(r.caller.Name))
	defer log.Close()
	// A start that hangs has no process yet to signal.
	starting := context.AfterFunc(run.stopping, abort)
	child, err := r.launch(run, launch, log)
	starting()
	close(run.started)
	if err != nil {
		return Exit{Cause: err.Error(), Code: 127}
	}
	go run.host.deliver(run.session, r.mail)
	r.family.look()
	defer context.AfterFunc(run.stopping, func() {
		r.family.lookAtExit()
		child.stop(cmp.Or(run.session.Command().Stop, syscall.SIGTERM))
		select {
		case <-run.ctx.Done():
		case <-time.After(stopGrace):
			child.signal(syscall.SIGKILL)
		}
	})()
	exit := child.wait()
	r.family.lookAtExit(proc.OfChild(child.pid))
	if closer, ok := run.session.(agent.Closer); ok {
		closer.Close()
	}
	exit.Ran = true
	return exit
}

func (r *runner) launch(run *run, launch Launch, log io.Writer) (*child, error) {
	driver, err := r.drivers(launch.Member.Agent)
	if err := cmp.Or(err, r.declare(launch.Member)); err != nil {
		return nil, err
	}
	spec, err := r.spec(run, launch, driver.Traits())
	if err != nil {
		diag.Log("the agent could not be run", slog.String("error", err.Error()))
		return nil, err
	}
	session, err := driver.Start(run.ctx, spec, run.host)
	if err != nil {
		diag.Log("the driver could not start") // the history has the cause, which may quote the agent
		return nil, err
	}
	diag.Ignore("keep a copy of the agent's files", r.dir.Keep(spec.Scratch))
	watch := func([]byte) { r.family.noteOutput() }
	if watcher, ok := session.(agent.Watcher); ok {
		watch = func(output []byte) {
			r.family.noteOutput()
			watcher.Output(output)
		}
	}
	diag.Ignore("enter the member's folder", os.Chdir(spec.Member.Dir)) // a split from this pane opens where the runner is
	child, err := r.term.spawn(session, spec.Member.Dir, watch, log)
	if err != nil {
		return nil, err
	}
	run.session = session
	run.host.update(func(a *team.Activity) { a.PID = child.pid })
	return child, nil
}

func (r *runner) spec(run *run, launch Launch, traits agent.Traits) (spec agent.Spec, err error) {
	m, last := launch.Member, run.host.snapshot()
	if _, err := os.Stat(m.Dir); err != nil {
		return spec, fmt.Errorf("its folder is gone: %w", err)
	}
	// What the user changed in the pane outlasts a restart.
	m.Options.Mode = cmp.Or(last.Mode, m.Options.Mode)
	m.Options.Effort = cmp.Or(last.Effort, m.Options.Effort)
	m.Options.Model = cmp.Or(last.Model, m.Options.Model)
	spec = agent.Spec{
		Member: m, Role: launch.Role, Policy: launch.Policy, Env: run.host.actor.Env, Prompt: launch.Prompt,
		Ciurma: filepath.Join(r.team.BinDir(), "ciurma"), Scratch: r.scratchDir(), Resume: last.Conversation,
		FirstMode: launch.Member.Options.Mode, SharedTerminal: launch.SharedTerminal, Inboxes: r.team.InboxDir(), Unattended: launch.Unattended,
	}
	if traits.Kind == team.Model {
		if err := checkUTF8(r.team.Root, m.Dir); err != nil {
			return spec, err
		}
		spec.Briefing, spec.Shared = briefing(m), r.team.BriefingDir()
		if launch.Unattended {
			spec.Briefing += unattendedBriefing
		}
	}
	if spec.Program, err = traits.Locate(spec.Env); err != nil {
		return spec, err
	}
	if err := os.RemoveAll(spec.Scratch); err != nil {
		return spec, err
	}
	return spec, os.Mkdir(spec.Scratch, 0o700)
}

// checkUTF8 refuses folders that cannot be named to an agent CLI, whose settings are JSON.
func checkUTF8(folders ...string) error {
	for _, folder := range folders {
		if !utf8.ValidString(folder) {
			return fmt.Errorf("the name of the folder %q is not UTF-8, which an agent CLI needs: rename it", folder)
		}
	}
	return nil
}

// environment returns the lead's variables, with this pane's terminal and this member's identity.
func (r *runner) environment(launch Launch) []string {
	env := environ.Without(launch.Env, terminals.Variables()...)
	env = append(env, environ.Only(os.Environ(), terminals.Variables()...)...)
	if tree := launch.Member.Tree; tree != nil {
		env = tree.Env(env)
	}
	env = environ.With(env, r.family.env()...)
	path := r.team.BinDir() + string(filepath.ListSeparator) + environ.Get(env, "PATH")
	return environ.With(env, append(r.caller.Env(), "PATH="+path, "PWD="+launch.Member.Dir)...)
}

// stop ends the run with TERM and then KILL, and has it reported as why.
func (run *run) stop(why Exit) { run.requestStop(stopCause(why)) }

// awaitSession returns the session once it has started, or nil if it did not.
func (run *run) awaitSession() agent.Session {
	<-run.started
	return run.session
}

// obey carries out an order without holding up the runner's loop.
func (run *run) obey(order Order) {
	if order.Stop {
		run.stop(Exit{Cause: "stopped", Wanted: true, Ordered: true})
		return
	}
	go func() {
		session := run.awaitSession()
		run.host.runner.family.lookAtExit()
		finisher, canFinish := session.(agent.Finisher)
		switch {
		case order.Interrupt:
			var outcome Interrupted
			if session != nil {
				if err := run.host.interrupt(session); err != nil {
					outcome.Failure = err.Error()
				}
			}
			run.host.runner.link.reportInterrupt(outcome)
		case order.Finish && canFinish:
			run.host.runner.term.resumeOutput()
			finisher.Finish()
		}
	}()
}
