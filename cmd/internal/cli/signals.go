package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"ciurma/internal/diag"
)

// cleanupTimeout is how long an interrupted command has to end what it started.
const cleanupTimeout = 5 * time.Second

// interrupted is the cause of a context that a signal has cancelled.
type interrupted struct{}

func (interrupted) Error() string { return "interrupted" }
func (interrupted) Unwrap() error { return context.Canceled }

// interruptibly runs a command that may have a hook or git running, which a
// Ctrl-C does not reach. A signal cancels ctx, which ends those. The command says
// what it was waiting for, and then this process ends as it would have anyway.
func interruptibly(ctx context.Context, run func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	var err error
	go func() {
		defer close(done)
		err = run(ctx)
	}()
	select {
	case <-done:
		return err
	case s := <-signals:
		signal.Stop(signals)
		cancel(interrupted{})
		select {
		case <-done:
			if err != nil && err != ctx.Err() && err != context.Cause(ctx) { //nolint:errorlint // wrapped, it has more to say
				printError(err)
			}
		case <-time.After(cleanupTimeout):
			diag.Fallback("exiting at once", "the interrupted command did not end in time")
		}
		return exitBySignal(s)
	}
}

// exitBySignal lets a shell see the signal as the cause, so that a loop around ciurma ends too.
func exitBySignal(s os.Signal) error {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(cleanupTimeout) // another thread takes the signal
	}
	return exitStatus(exitFailed)
}
