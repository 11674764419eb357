package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/hooks/job"
	"ciurma/internal/plain"
	"ciurma/internal/retry"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/tasks"
)

const (
	// Ctrl-C quits an idle worker, unless it comes within interruptGrace of a
	// task's end: then it was meant for the task's command.
	interruptGrace = time.Second
	// signalGrace waits out a signal that may have killed the command. One that ends
	// the worker too, in either order, is no failure of the task.
	signalGrace = 50 * time.Millisecond
)

// Help implements agent.Helper: it is the worker's own process.
func (Driver) Help(ctx context.Context, call agent.HelperCall) (int, error) {
	if call.Name != "worker" {
		return 0, nil
	}
	w := &worker{HelperCall: call, interrupts: make(chan os.Signal, 1)}
	signal.Notify(w.interrupts, os.Interrupt)
	leaving, leave := context.WithCancel(ctx)
	defer leave()
	go w.followOrders(leave)

	w.say("ready for tasks with a command")
	changed := call.Actor.Team.WatchTasks(ctx)
	for {
		w.work(ctx, leaving)
		select {
		case <-changed:
		case <-w.interrupts:
			if time.Since(w.lastRan) > interruptGrace {
				return 0, nil
			}
		case <-leaving.Done():
			return 0, nil
		}
	}
}

type worker struct {
	agent.HelperCall
	interrupts chan os.Signal
	lastRan    time.Time // when the latest task ended
}

func (w *worker) say(format string, args ...any) {
	fmt.Fprintln(w.Stdout, plain.Text(fmt.Sprintf(format, args...)))
}

func (w *worker) send(r report) { diag.Ignore("report to the runner", w.Runner.Send(r)) }

// followOrders shows messages, and calls leave when told to or when the runner is gone.
func (w *worker) followOrders(leave func()) {
	defer leave()
	for {
		var o order
		if w.Runner.Receive(&o) != nil {
			return
		}
		if o.Finish {
			leave()
			w.say("asked to shut down: no further task is taken")
			return
		}
		var r report
		for _, m := range o.Show {
			w.say("✉ %s: %s", m.From, m.Text)
			r.Shown = append(r.Shown, m.ID)
		}
		w.send(r)
	}
}

// work runs tasks until none is ready. That is one turn.
func (w *worker) work(ctx, leaving context.Context) {
	var outcomes []string
	for leaving.Err() == nil {
		var task team.Task
		var once sync.Once
		err := retry.While(leaving, team.IsWriteFailure, func() (err error) {
			if task, err = w.Actor.Claim(ctx, ""); team.IsWriteFailure(err) {
				once.Do(func() { w.say("cannot claim a task yet, and will as soon as it can: %v", err) })
			}
			return err
		})
		if err != nil && !team.IsRefused(err) {
			w.say("cannot claim a task: %v", err)
		}
		if err != nil {
			break
		}
		if outcomes == nil {
			w.send(report{Working: true})
		}
		w.awaitResults(ctx, task)
		outcomes = append(outcomes, "task "+task.ID+" "+w.do(ctx, task))
		w.lastRan = time.Now()
	}
	if outcomes != nil {
		w.send(report{Done: strings.Join(outcomes, ", ")})
	}
}

// awaitResults gives a task's blockers a moment for their results, since a command cannot be sent one later.
func (w *worker) awaitResults(ctx context.Context, task team.Task) {
	t, self := w.Actor.Team, w.Actor.Name
	if reason := t.ResultDelay(task, self); reason != "" {
		w.send(report{Working: true, Reason: reason})
		t.AwaitResults(ctx, task.BlockedBy, self, team.ResultWait)
		w.send(report{Working: true})
	}
}

// do runs one task, and says how that went. It returns only once the task list
// shows that, since a task that is still in progress would be run again.
func (w *worker) do(ctx context.Context, task team.Task) (outcome string) {
	started := time.Now()
	w.say("\n▶ task %s: %s", task.ID, task.Subject)
	var once sync.Once
	actor := w.Actor
	actor.OnWriteFailure = func(err error) {
		once.Do(func() { w.say("task %s cannot be recorded yet, and will be as soon as it can: %v", task.ID, err) })
	}
	output := job.Tail{Limit: 16 << 10}
	err := w.run(task, &output)
	tail := plain.Tail(plain.Output([]byte(output.String())), 30)
	if err == nil {
		_, err = actor.UpdateTask(ctx, task.ID, team.Edit{Result: tail}, tasks.Completed)
	}
	if err == nil {
		w.say("✓ task %s completed in %s", task.ID, time.Since(started).Round(time.Millisecond))
		return "completed"
	}
	time.Sleep(signalGrace)
	w.say("✗ task %s failed: %v", task.ID, err)
	cause := err.Error()
	unrecorded := func(err error) bool {
		if !team.IsRefused(err) {
			actor.OnWriteFailure(err)
		}
		return !team.IsRefused(err)
	}
	if err := retry.While(ctx, unrecorded, func() error { return actor.Fail(ctx, task.ID, cause, tail) }); err != nil {
		w.say("%v", err)
	}
	return "failed"
}

func (w *worker) run(task team.Task, output io.Writer) error {
	command, err := w.Actor.Team.Command(task)
	if err != nil {
		return err
	}
	w.say("$ %s", command)
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Env = append(environ.Without(os.Environ(), envUnattended), "CIURMA_TASK="+task.ID)
	cmd.Stdout = io.MultiWriter(output, w.Stdout)
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = 200 * time.Millisecond // a server that it left running holds the pipe
	run := (*exec.Cmd).Run
	if os.Getenv(envUnattended) != "" {
		run = runWithoutTerminal
	}
	w.send(report{Working: true, Began: &agent.ToolCalled{ID: task.ID, Tool: "sh", Detail: command}})
	if err := run(cmd); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		w.send(report{Working: true, Ended: &agent.ToolEnded{ID: task.ID, Outcome: team.CallFailed}})
		return err
	}
	w.send(report{Working: true, Ended: &agent.ToolEnded{ID: task.ID, Outcome: team.CallDone}})
	return nil
}
