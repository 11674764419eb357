//go:build bench && linux

// Package bench_test measures ciurma against its targets, and against Claude
// Code's built-in teams. It fails if it cannot measure, and never for being slow.
// Run it with 'make bench'; docs/performance.md has the method.
package bench_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTargets(t *testing.T) {
	var results table
	started, load := time.Now(), loadAverage(t)
	for _, part := range []struct {
		name    string
		measure func(*testing.T) []row
	}{
		{"idle", sendToIdle},
		{"busy", sendToBusy},
		{"tool", toolCall},
		{"spawn", spawnClaude},
		{"review", reviewCost},
		{"chain", chainCost},
		{"command", spawnCommand},
		{"crew", startCrew},
		{"killed", noticeOfDeath},
		{"cli", commandLine},
		{"worker", nextTask},
		{"footprint", footprint},
		{"output", throughput},
		{"echo", keyEcho},
		{"scale", tenTimes},
		{"lists", commandGrowth},
		{"drain", drainGrowth},
		{"log", logGrowth},
	} {
		t.Run(part.name, func(t *testing.T) {
			fmt.Fprintf(os.Stderr, "%s measuring %s\n", time.Now().Format(time.TimeOnly), part.name)
			results = append(results, part.measure(t)...)
		})
	}
	require.NotEmpty(t, results, "nothing was measured")
	fmt.Printf("\n%s\n%s/%s, %d cores, %s; load average %s before and %s after; took %s.\n\n", results,
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), load, loadAverage(t), time.Since(started).Round(time.Second))
}

func loadAverage(t *testing.T) string {
	data, err := os.ReadFile("/proc/loadavg")
	require.NoError(t, err)
	return strings.Fields(string(data))[0]
}
