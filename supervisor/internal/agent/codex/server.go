package codex

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/supervisor/internal/agent"
)

// pollInterval is for what is moments away.
const pollInterval = 20 * time.Millisecond

// startServer starts the member's app-server, and returns once it listens. If
// it ends before ctx does, the run is reported broken.
func startServer(ctx context.Context, spec agent.Spec, host agent.Host) error {
	log, err := os.Create(filepath.Join(spec.Scratch, "server.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, spec.Program, serverArgs(spec)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = spec.Member.Dir, spec.Env, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // the pane's signals are not for it
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := proc.Start(cmd); err != nil {
		return fmt.Errorf("start codex app-server: %w", err)
	}
	alive, died := context.WithCancelCause(ctx)
	go func() {
		_ = cmd.Wait() // any end is too early
		died(fmt.Errorf("codex app-server ended with %s%s", cmd.ProcessState, logTail(log.Name())))
	}()
	if err := awaitSocket(alive, serverSocket(spec)); err != nil {
		return fmt.Errorf("%w %s", err, versionHint)
	}
	context.AfterFunc(alive, func() {
		if ctx.Err() == nil {
			host.Report(agent.Broken{Cause: context.Cause(alive).Error()})
		}
	})
	return nil
}

func awaitSocket(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("codex app-server did not listen within %s", startTimeout))
	defer cancel()
	return poll.Until(ctx, pollInterval, func() bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// logTail returns the end of a log, to go at the end of a sentence.
func logTail(log string) string {
	output, _ := os.ReadFile(log) // the exit status is then all there is to tell
	return strings.TrimSuffix(": "+plain.Line(plain.Tail(plain.Output(output), 5)), ": ")
}
