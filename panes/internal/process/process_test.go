package process_test

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes/internal/process"
)

func shell(script string) process.Call {
	return process.Call{Program: "/bin/sh", Args: []string{"-c", script}, Timeout: time.Minute}
}

func TestNothingComesFromOurOwnEnvironment(t *testing.T) {
	t.Setenv("SECRET", "ours")
	out, err := process.Env(nil).Run(t.Context(), shell(`echo "[$SECRET]"`))
	require.NoError(t, err)
	assert.Equal(t, "[]\n", out)

	_, err = process.Env(nil).Command(t.Context(), "sh")
	require.ErrorIs(t, err, exec.ErrNotFound)
	_, err = process.Env{"PATH=/nowhere", "PATH=/bin"}.Command(t.Context(), "sh")
	assert.NoError(t, err)
}

func TestAFailureKeepsWhatWasSaid(t *testing.T) {
	_, err := process.Env(nil).Run(t.Context(), shell(`printf 'traceback\ncause\n' >&2; exit 3`))
	assert.Equal(t, &process.Failure{Code: 3, Stderr: "traceback\ncause"}, err)
	assert.EqualError(t, err, "cause")
	assert.True(t, process.StderrContains(err, "other", "traceback"))
	assert.False(t, process.StderrContains(err, "other"))
}

func TestEveryCallIsBounded(t *testing.T) {
	call := shell("exec /bin/sleep 600")
	call.Timeout = time.Millisecond
	_, err := process.Env(nil).Run(t.Context(), call)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, "no answer within 1ms")
}
