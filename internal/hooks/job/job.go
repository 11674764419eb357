// Package job runs a program that the user configured, such as a hook or a
// setup command, so that it cannot hold up its caller.
//
// A job has no terminal, so it takes none of the user's keys. Cancelling it
// kills its whole process group. What it leaves running in the background after
// a normal exit is not waited for, and runs on until [Mark.End] finds it.
package job

import (
	"context"
	"errors"
	"log/slog"
	"os/exec"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
)

// drainTime is how long output is still read after the program has exited,
// when something that it started holds the pipes open.
const drainTime = 500 * time.Millisecond

// Command prepares argv to run in dir, in a session of its own.
func Command(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = drainTime
	return cmd
}

// Start starts a command made by [Command], with the marks of ctx.
func Start(ctx context.Context, cmd *exec.Cmd) error {
	rundir.PruneFamilies() // of the earlier ones, whose end nobody saw
	_, err := start(ctx, cmd)
	return err
}

func start(ctx context.Context, cmd *exec.Cmd) (ended func(), err error) {
	cmd.Env = marked(ctx, cmd.Environ())
	if err := proc.Start(cmd); err != nil {
		return nil, err
	}
	return remember(ctx, cmd.Process.Pid), nil
}

// Run runs a command made by [Command]. If ctx cut it short, the error is the
// context's cause.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	ended, err := start(ctx, cmd)
	if err == nil {
		err = cmd.Wait()
		ended()
	}
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}

// Log records in the diagnostic log how a job ended and how long it took. err
// is that of [Run], which holds none of the job's output.
func Log(event string, err error, began time.Time, attrs ...slog.Attr) {
	if !diag.On() {
		return
	}
	result := "ok"
	if err != nil {
		result = err.Error()
	}
	diag.Log(event, append(attrs, slog.String("result", result), slog.Duration("took", time.Since(began)))...)
}
