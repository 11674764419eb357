package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"ciurma/internal/hooks/job"
)

// watchdog runs its arguments and kills its own process group if they outlast
// $1 seconds. It keeps an async handler's timeout after our process has gone.
const watchdog = `
sleep "$1" & timer=$!
shift
exec 3<&0
{ "$@" <&3 3<&-; kill "$timer"; } &
wait "$timer" && kill -s KILL 0
`

// startAsync starts a handler that depends on nothing in this process: its input
// is a file, its output goes nowhere, and cancelling ctx does not reach it.
func (h Handler) startAsync(ctx context.Context, in Input, stdin []byte) error {
	input, err := unnamedFile(stdin)
	if err != nil {
		return fmt.Errorf("store its input: %w", err)
	}
	defer input.Close()

	seconds := strconv.FormatFloat(h.timeout().Seconds(), 'f', -1, 64)
	cmd := h.command(context.WithoutCancel(ctx), in, "/bin/sh", "-c", watchdog, "sh", seconds)
	cmd.Stdin = input
	if err := job.Start(ctx, cmd); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only reaps: an async handler's exit status is not used
	return nil
}

// unnamedFile returns a file that reads as data and vanishes once it is closed.
func unnamedFile(data []byte) (*os.File, error) {
	file, err := os.CreateTemp("", "ciurma-hook-")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteAt(data, 0)
	if err := errors.Join(err, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
