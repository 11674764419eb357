package testkit

import (
	"errors"
	"os/exec"
	"strings"
	"time"
)

// A Result is what a finished command left behind.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 if a signal ended it
}

// InstallCiurma puts the program that [Binary] returns on the world's PATH.
func (w *World) InstallCiurma() {
	w.t.Helper()
	w.Link("ciurma", Binary(w.t))
}

// Run runs the world's ciurma to its end. The test fails if that takes longer
// than Timeout, or if it leaves a process behind that holds its output open.
func (w *World) Run(args ...string) Result {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd := w.Command("ciurma", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = Timeout / 6
	if err := runWithTimeout(cmd); err != nil {
		w.fatalf("ciurma %q: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Must is Run for a command that has to succeed. It returns the standard
// output without the trailing newlines.
func (w *World) Must(args ...string) string {
	w.t.Helper()
	result := w.Run(args...)
	if result.Code != 0 {
		w.fatalf("ciurma %q: exit status %d\n%s%s", args, result.Code, result.Stdout, result.Stderr)
	}
	return strings.TrimRight(result.Stdout, "\n")
}

// runWithTimeout does not count an exit status as an error.
func runWithTimeout(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	timer := time.AfterFunc(Timeout, func() { _ = cmd.Process.Kill() }) // It may have just ended.
	err := cmd.Wait()
	if !timer.Stop() {
		return errors.New("still running after " + Timeout.String())
	}
	if errors.As(err, new(*exec.ExitError)) {
		return nil
	}
	return err
}
