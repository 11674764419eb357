package proc_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/platform"
	"ciurma/internal/proc"
)

const timeout, pause = time.Minute, 5 * time.Millisecond

// startFamily runs a script under a new mark, and returns the ids on the first line that it prints.
func startFamily(t *testing.T, script string) (family proc.Family, pids []int) {
	t.Helper()
	family = proc.Family{Mark: "PROC_TEST=" + uuid.NewString()}
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Env = []string{family.Mark, "PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	if platform.Mac { // which does not show the mark of sh or sleep
		family.Known = []proc.Census{proc.OfChild(cmd.Process.Pid)}
	}
	t.Cleanup(func() {
		family.End(0)
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // what has no mark in sight
		_ = cmd.Wait()                                      // it was killed
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	for field := range strings.FieldsSeq(line) {
		pid, err := strconv.Atoi(field)
		require.NoError(t, err)
		pids = append(pids, pid)
	}
	return family, pids
}

func TestAFamilyIsTheMarkedAndTheirDescendants(t *testing.T) {
	family, pids := startFamily(t, "env -i sleep 600 & echo $$ $!; wait")

	assert.ElementsMatch(t, pids, family.PIDs())
	assert.Empty(t, proc.Family{Mark: family.Mark[:len(family.Mark)-1]}.PIDs(), "a mark is a whole entry")
	assert.Empty(t, proc.Family{}.PIDs())
	assert.Subset(t, proc.Family{Descendants: true}.PIDs(), pids)
	assert.NotContains(t, proc.Family{Descendants: true}.PIDs(), os.Getpid())
}

func TestEndKillsTheDeafAndSparesOthers(t *testing.T) {
	family, deaf := startFamily(t, "trap '' TERM HUP; sleep 600 & echo $$ $!; wait")
	_, others := startFamily(t, "echo $$; sleep 600")

	family.End(10 * time.Millisecond)

	assert.False(t, slices.ContainsFunc(deaf, proc.Exists))
	assert.True(t, proc.Exists(others[0]))
}

func TestEndKillsAnUnmarkedChildWhoseParentGoesFirst(t *testing.T) {
	family, pids := startFamily(t, `env -i /bin/sh -c 'trap "" TERM; echo $$; exec sleep 60' & wait`)

	family.End(100 * time.Millisecond)

	assert.False(t, proc.Exists(pids[0]))
}

func TestACensusFindsTheOrphansOfASessionThatItSaw(t *testing.T) {
	leave := t.TempDir() + "/leave"
	family, pids := startFamily(t, fmt.Sprintf("echo $$; until [ -e %s ]; do :; done; env -i sleep 600 &", leave))
	known := proc.Family{Known: []proc.Census{family.Census()}}
	require.NoError(t, os.WriteFile(leave, nil, 0o600))
	require.Eventually(t, func() bool { return !proc.Exists(pids[0]) }, timeout, pause)

	orphans := known.PIDs()
	require.Len(t, orphans, 1)
	assert.Empty(t, known.End(0))
	assert.False(t, proc.Exists(orphans[0]))
}

func TestEndAsksFirstEvenOneThatIsSuspended(t *testing.T) {
	farewell := t.TempDir() + "/farewell"
	family, pids := startFamily(t, fmt.Sprintf("trap ': >%s; exit' TERM; echo $$; while :; do kill -STOP $$; done", farewell))
	require.Eventually(t, func() bool { return proc.Suspended(pids[0]) }, timeout, pause)

	family.End(timeout)

	assert.FileExists(t, farewell)
}

func TestAZombieDoesNotExist(t *testing.T) {
	_, pids := startFamily(t, "echo $$")
	require.Eventually(t, func() bool { return !proc.Exists(pids[0]) }, timeout, pause)
}

func TestABusyFamilyIsNotAtRest(t *testing.T) {
	family, _ := startFamily(t, "echo $$; while :; do :; done")
	assert.False(t, family.AtRest())
}

func TestAncestorsBeginWithTheParent(t *testing.T) {
	ancestors := slices.Collect(proc.Ancestors())
	require.NotEmpty(t, ancestors)
	assert.Equal(t, os.Getppid(), ancestors[0])
	assert.NotContains(t, ancestors, 1)
}
