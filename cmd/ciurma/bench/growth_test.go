//go:build bench && linux

package bench_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/tasks"
)

// tenfold sets the cost of a job beside that of one a tenth its size.
func tenfold(name string, size int, cost func(size int) series) row {
	small, large := cost(size/10), cost(size)
	return row{fmt.Sprintf(name, size), "CPU s", large, fmt.Sprint(size / 10), small, atMostTimes(12)}
}

// commandGrowth measures single commands on lists of the shapes that cost the most.
func commandGrowth(t *testing.T) (rows []row) {
	r := newTeam(t, "ana", "bob")
	sameFiles := func(id int, task *plannedTask) {
		task.notes.Files = []string{"src/**"}
		if id == 1 {
			task.Owner, task.Status = "ana", tasks.InProgress
		}
	}
	halfRunning := func(id int, task *plannedTask) {
		task.notes.Files = []string{fmt.Sprintf("src/part%d/**", id), fmt.Sprintf("src/part%d/*.md", id)}
		if id%2 == 0 {
			task.Owner, task.Status = "ana", tasks.InProgress
		}
	}
	for _, m := range []struct {
		name  string
		shape shape
		args  []string
		code  int
	}{
		{"`task claim` when one task has the files of all %d", sameFiles, []string{"task", "claim", "--as", "bob"}, 3},
		{"`status` with half of %d tasks in progress, each on its own files", halfRunning, []string{"status"}, 0},
		{"`task list` of a chain of %d", chained, []string{"task", "list"}, 0},
	} {
		rows = append(rows, tenfold(m.name, 1000, func(size int) (cost series) {
			r.writeTasks(size, m.shape)
			for range 5 {
				cost = append(cost, r.cpuSeconds(m.code, m.args...))
			}
			return cost
		}))
	}
	return append(rows, tenfold("100 checks before an edit, among %d tasks", 1000, func(size int) series {
		r.writeTasks(size, halfRunning)
		bob := r.actor("bob")
		before := ownCPU(t)
		for range 100 {
			require.NoError(t, bob.MayEdit(filepath.Join(r.Dir, "README.md")))
		}
		return series{(ownCPU(t) - before).Seconds()}
	}))
}

func drainGrowth(t *testing.T) (rows []row) {
	for _, m := range []struct {
		name    string
		workers int
		shape   shape
	}{
		{"one worker drains %d tasks", 1, func(int, *plannedTask) {}},
		{"one worker drains a chain of %d", 1, chained},
		{"three workers drain %d tasks, each on its own files", 3, func(id int, task *plannedTask) {
			task.notes.Files = []string{fmt.Sprintf("src/part%d/**", id)}
		}},
	} {
		rows = append(rows, tenfold(m.name, 1000, func(size int) (cost series) {
			t.Run(strconv.Itoa(size), func(t *testing.T) { cost = series{newTeam(t).drain(size, m.workers, m.shape)} })
			require.NotEmpty(t, cost)
			return cost
		}))
	}
	return rows
}

// drain returns the CPU seconds of the team's processes, and of a wait, while workers run every task.
func (r rig) drain(size, workers int, shape shape) float64 {
	for i := range workers {
		r.Must("spawn", fmt.Sprint("worker", i), "--agent", "worker")
	}
	r.Must("pause")
	commands := filepath.Join(r.team().Root, "ciurma", teamName, "commands")
	require.NoError(r.t, os.MkdirAll(commands, 0o700))
	r.writeTasks(size, func(id int, task *plannedTask) {
		task.notes.Run = true
		require.NoError(r.t, os.WriteFile(filepath.Join(commands, task.ID), []byte(":"), 0o600))
		shape(id, task)
	})
	processes := r.Leftovers()
	before := cpuTime(processes)
	r.Must("continue")
	waiting := r.cpuSeconds(0, "wait", "--timeout", "10m")
	r.settle()
	return waiting + (cpuTime(processes) - before).Seconds()
}

func logGrowth(t *testing.T) []row {
	var peaks []series
	cpu := tenfold("`log --json` of %d messages", 100_000, func(size int) (cost series) {
		r := newTeam(t)
		r.addHistory(size)
		for range 3 {
			cost = append(cost, r.cpuSeconds(0, "log", "--json"))
		}
		peaks = append(peaks, series{r.peakMiB("log", "--json")})
		return cost
	})
	return []row{cpu, {cpu.measure, "peak MiB", peaks[1], cpu.reference, peaks[0], atMostTimes(2)}}
}

// cpuSeconds runs a ciurma command that must exit with code, and returns what it used.
func (r rig) cpuSeconds(code int, args ...string) float64 {
	cmd := r.Command("ciurma", args...)
	err := cmd.Run()
	require.Equal(r.t, code, cmd.ProcessState.ExitCode(), "ciurma %q: %v", args, err)
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// peakMiB watches the high-water mark of a ciurma command's memory. The figure
// that comes with its exit would include this process, from which it was forked.
func (r rig) peakMiB(args ...string) (peak float64) {
	cmd := r.Command("ciurma", args...)
	require.NoError(r.t, cmd.Start())
	for {
		now := procValue(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), "\nVmHWM:")
		if now == 0 {
			require.NoError(r.t, cmd.Wait())
			return peak
		}
		peak = now / 1024
		time.Sleep(2 * time.Millisecond)
	}
}

// A plannedTask is a task that is about to be written.
type plannedTask struct {
	tasks.Task
	notes team.Notes
	last  bool
}

// A shape makes a list's tasks what they are, one at a time.
type shape func(id int, task *plannedTask)

func chained(id int, task *plannedTask) {
	if id > 1 {
		task.BlockedBy = []string{strconv.Itoa(id - 1)}
	}
	if !task.last {
		task.Blocks = []string{strconv.Itoa(id + 1)}
	}
}

// writeTasks replaces the list, without the flushes that adding each task would wait for.
func (r rig) writeTasks(size int, shape shape) {
	dir := filepath.Join(r.team().Root, "tasks", teamName)
	old, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	for _, path := range old {
		require.NoError(r.t, os.Remove(path))
	}
	require.NoError(r.t, os.MkdirAll(dir, 0o700))
	for id := 1; id <= size; id++ {
		task := plannedTask{Task: tasks.Task{ID: strconv.Itoa(id), Subject: "Chore", Status: tasks.Pending}, last: id == size}
		shape(id, &task)
		notes, err := json.Marshal(task.notes)
		require.NoError(r.t, err)
		task.Metadata = map[string]json.RawMessage{"ciurma": notes}
		data, err := statefile.Marshal(task.Task)
		require.NoError(r.t, err)
		require.NoError(r.t, statefile.Publish(filepath.Join(dir, task.ID+".json"), data))
	}
	r.settle()
}
