//go:build likemac

package proc_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/proc"
)

func TestTheTagShowsOnlyWhatAMacWould(t *testing.T) {
	require.NoError(t, proc.AdoptOrphans(t.Context()))
	family, pids := startFamily(t, "sleep 600 & echo $$ $!")
	shell, sleep := pids[0], pids[1]
	require.Eventually(t, func() bool {
		return !proc.Exists(shell) && slices.Equal(proc.Args(sleep), []string{"sleep", "600"})
	}, timeout, pause)

	assert.NotEqual(t, os.Getpid(), proc.Parent(sleep), "there is no subreaper")
	assert.NotContains(t, proc.Environ(sleep), family.Mark)
	assert.Contains(t, proc.Environ(os.Getpid()), "PATH="+os.Getenv("PATH"), "a program that is not the system's")
	assert.False(t, proc.Family{Includes: func(pid int) bool { return pid == sleep }}.AtRest())
}
