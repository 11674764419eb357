//go:build bench && linux

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

// procValue returns the number after a label in a file of /proc, or 0 if the process has gone.
func procValue(path, label string) float64 {
	data, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(data), label)
	var value float64
	_, _ = fmt.Sscan(rest, &value)
	return value
}

// sum adds up procValue over the files that match a pattern in each process's folder.
func sum(processes []testkit.Process, pattern, label string) (total float64) {
	for _, p := range processes {
		paths, _ := filepath.Glob(filepath.Join("/proc", strconv.Itoa(p.PID), pattern))
		for _, path := range paths {
			total += procValue(path, label)
		}
	}
	return total
}

func cpuTime(processes []testkit.Process) time.Duration {
	return time.Duration(sum(processes, "task/*/schedstat", ""))
}

// ownCPU returns what this process has used so far.
func ownCPU(t testing.TB) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// wakeUps counts the times that any thread has gone to sleep.
func wakeUps(processes []testkit.Process) float64 {
	return sum(processes, "task/*/status", "\nvoluntary_ctxt_switches:")
}

func pssMiB(processes []testkit.Process) float64 {
	return sum(processes, "smaps_rollup", "\nPss:") / 1024
}

func descends(pid, ancestor int) bool {
	for pid > 1 && pid != ancestor {
		pid = int(procValue(fmt.Sprintf("/proc/%d/status", pid), "\nPPid:"))
	}
	return pid == ancestor
}

// settle returns once the world's programs have all but stopped using the processor.
func (r rig) settle() { r.settleFor(150 * time.Millisecond) }

// settleBriefly is settle for a world without agents, whose work comes in one piece.
func (r rig) settleBriefly() { r.settleFor(30 * time.Millisecond) }

func (r rig) settleFor(window time.Duration) {
	r.Await("the processes to settle", func() bool {
		processes := r.Leftovers()
		before := cpuTime(processes)
		time.Sleep(window)
		return (cpuTime(processes) - before).Abs() < window/20
	})
}
