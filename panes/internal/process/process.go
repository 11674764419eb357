// Package process runs a terminal's command-line client under a given
// environment, never this process's own, and for a limited time.
package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"ciurma/internal/environ"
)

// An Env is an environment in the form of os.Environ.
type Env []string

// Get returns a variable's last value, which is the one a child would see.
func (e Env) Get(name string) string { return environ.Get(e, name) }

// Without returns a copy that lacks the variables.
func (e Env) Without(names ...string) Env { return environ.Without(e, names...) }

// Command prepares a program, given as a path or as a name on e's PATH.
// The error for a missing one wraps exec.ErrNotFound.
func (e Env) Command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	path, err := environ.LookPath(e, "", program)
	if errors.Is(err, environ.ErrNotOnPath) || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", program, exec.ErrNotFound)
	} else if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append([]string{}, e...) // nil would mean this process's own
	return cmd, nil
}

// A Call is one run of a program.
type Call struct {
	Program string
	Args    []string
	Input   string
	Timeout time.Duration // zero for a call that waits for the user
}

// A Failure is a program's own report that it did not succeed.
type Failure struct {
	Code   int
	Stderr string
}

// Error gives the last line of the report, which is where a traceback has its cause.
func (f *Failure) Error() string {
	if f.Stderr == "" {
		return fmt.Sprintf("exit status %d", f.Code)
	}
	return f.Stderr[strings.LastIndexByte(f.Stderr, '\n')+1:]
}

// StderrContains reports whether err is a Failure whose Stderr holds any of the phrases.
func StderrContains(err error, phrases ...string) bool {
	f, ok := errors.AsType[*Failure](err)
	return ok && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(f.Stderr, p) })
}

// Run makes the call and returns what the program printed, also with a Failure.
func (e Env) Run(ctx context.Context, call Call) (string, error) {
	if call.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, call.Timeout, fmt.Errorf("no answer within %v: %w", call.Timeout, context.DeadlineExceeded))
		defer cancel()
	}
	cmd, err := e.Command(ctx, call.Program, call.Args...)
	if err != nil {
		return "", err
	}
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(call.Input), &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of Ctrl-C, and of its pane closing
	cmd.WaitDelay = time.Second                          // a stuck server keeps the pipes that it was passed

	err = cmd.Run()
	if err != nil && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &Failure{Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.String(), err
}
