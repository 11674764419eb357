//go:build bench && linux

package bench_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

func spawnClaude(t *testing.T) []row {
	ours, theirs := newHosted(t), newBuiltIn(t)
	var hosted, builtIn series
	for i := range 7 {
		name := fmt.Sprint("mate", i)
		hosted.add(ours.enlist(name))
		ours.dismiss(name)
		builtIn.add(theirs.enlist(name))
		theirs.dismiss(name)
	}
	return []row{
		{"spawn → first model request", "ms", hosted, "built-in", builtIn, atMostTimes(1.1)},
		{"tmux processes per spawn", "", ours.tmuxRuns(), "built-in", theirs.tmuxRuns(), atMost(3)},
	}
}

// countingTmux notes each run by the lead or by any ciurma. Those by a teammate's
// own Claude Code are the same on both sides.
const countingTmux = `#!/bin/sh
read -r parent </proc/$PPID/comm
if [ $PPID = %d ] || [ "$parent" = ciurma ]; then echo >>%q; fi
exec %q "$@"
`

// tmuxRuns counts from the order to spawn until the first model request.
// Counting takes time, so these spawns are not timed.
func (s side) tmuxRuns() (counts series) {
	tmux, err := exec.LookPath("tmux")
	require.NoError(s.t, err)
	lead := s.paneProcess(s.Panes()[0])
	for _, name := range []string{"first", "second"} {
		tally := s.WriteFile(name+".tally", "")
		s.Link("tmux", s.WriteFile(name+".sh", fmt.Sprintf(countingTmux, lead, tally, tmux)))
		s.hire(name)
		marks, err := os.ReadFile(tally)
		require.NoError(s.t, err)
		require.NotEmpty(s.t, marks, "tmux ran without being counted")
		counts = append(counts, float64(len(marks)))
		s.settle()
	}
	return counts
}

func (r rig) paneProcess(pane string) int {
	pid, err := strconv.Atoi(r.Tmux("display-message", "-p", "-t", pane, "#{pane_pid}"))
	require.NoError(r.t, err)
	return pid
}

func spawnCommand(t *testing.T) []row {
	r := newTeam(t)
	var took series
	for i := range 20 {
		name := fmt.Sprint("mate", i)
		took.add(r.clock("ciurma", "spawn", name, "--agent", "command", "--", "cat"))
		r.Must("shutdown", name, "--force")
		r.settleBriefly()
	}
	return []row{{measure: "`ciurma spawn` → a `command` member is up", unit: "ms", ours: took, target: atMost(100)}}
}

// vigil is how long a notice of death is waited for.
const vigil = 5 * time.Second

func noticeOfDeath(t *testing.T) []row {
	ours, theirs := newHosted(t), newBuiltIn(t)
	var hosted series
	for i := range 5 {
		hosted = append(hosted, ours.kill(fmt.Sprint("mate", i)))
	}
	reference := fmt.Sprintf("built-in, watched for %s", vigil)
	return []row{{"teammate killed → notice in the lead's inbox", "ms", hosted, reference, series{theirs.kill("mate0")}, atMost(200)}}
}

// kill kills a new teammate, and returns the milliseconds until the lead's inbox names it.
func (s side) kill(name string) float64 {
	s.enlist(name)
	file, pid := s.inboxFile(team.Lead), s.pid(name)
	told := func() bool {
		mail, _ := os.ReadFile(file) // No file is no mail.
		return bytes.Contains(mail, []byte(name))
	}
	s.Await("the lead to read its mail", func() bool { return !told() })
	require.Positive(s.t, pid)
	defer s.settle()
	killed := time.Now()
	require.NoError(s.t, syscall.Kill(pid, syscall.SIGKILL))
	for ; time.Since(killed) < vigil; time.Sleep(time.Millisecond) {
		if told() {
			return milliseconds(time.Since(killed))
		}
	}
	return never
}

func footprint(t *testing.T) []row {
	const watch = 30 * time.Second // long enough to take in the slowest timer
	s := newHosted(t)
	names := []string{"alice", "bob", "carol"}
	for _, name := range names {
		s.enlist(name)
	}
	var helpers [][]testkit.Process
	for _, name := range names {
		helpers = append(helpers, s.helpers(name))
	}
	var before, rates, memory series
	s.awaitStillScreens(watch, func() {
		before = nil
		for _, processes := range helpers {
			before = append(before, wakeUps(processes))
		}
	})
	for i, processes := range helpers {
		rates = append(rates, (wakeUps(processes)-before[i])/watch.Seconds())
		memory = append(memory, pssMiB(processes))
	}
	return []row{
		{measure: "ciurma's memory per idle Claude teammate", unit: "MiB PSS", ours: memory, target: atMost(12)},
		{measure: "ciurma's wake-ups per idle Claude teammate", unit: "1/s", ours: rates, target: under(1)},
	}
}

// awaitStillScreens returns once nothing has been drawn for a while, having called begin as that while began.
// Claude Code goes on drawing for some time after its start.
func (r rig) awaitStillScreens(while time.Duration, begin func()) {
	lastDrawn := func() string { return r.Tmux("list-windows", "-a", "-F", "#{window_activity}") }
	giveUp := time.Now().Add(testkit.Timeout)
	var drawn string
	var began time.Time
	for tick := time.Tick(time.Second); drawn == "" || time.Since(began) < while; <-tick {
		if now := lastDrawn(); now != drawn {
			require.True(r.t, time.Now().Before(giveUp), "the screens never stand still")
			drawn, began = now, time.Now()
			begin()
		}
	}
}

// helpers returns every ciurma process in a member's pane.
func (r rig) helpers(name string) []testkit.Process {
	runner := r.paneProcess(r.member(name).Pane)
	found := slices.DeleteFunc(r.Leftovers(), func(p testkit.Process) bool {
		return filepath.Base(p.Args[0]) != "ciurma" || !descends(p.PID, runner)
	})
	require.GreaterOrEqual(r.t, len(found), 2, "a runner and an MCP server")
	return found
}
