package proc_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/proc"
)

const envEndFirstThread = "PROC_TEST_END_FIRST_THREAD"

// Only init is sure to run on a program's first thread.
func init() {
	if os.Getenv(envEndFirstThread) != "" {
		_, _, _ = syscall.Syscall(syscall.SYS_EXIT, 0, 0, 0)
	}
}

// A killed program passes through this state, with its locks still held.
func TestAProcessExistsUntilItsLastThreadEnds(t *testing.T) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = []string{envEndFirstThread + "=1"}
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	pid := cmd.Process.Pid
	require.Eventually(t, func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		return strings.Contains(string(status), "(zombie)")
	}, timeout, pause)

	assert.True(t, proc.Exists(pid))
	assert.Contains(t, proc.Family{Descendants: true}.PIDs(), pid)
	assert.False(t, proc.Family{Known: []proc.Census{proc.OfChild(pid)}}.AtRest())

	require.NoError(t, cmd.Process.Kill())
	require.Eventually(t, func() bool { return !proc.Exists(pid) }, timeout, pause)
}
