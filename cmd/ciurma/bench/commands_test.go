//go:build bench && linux

package bench_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

// interleave takes the samples of several measures in turn.
func (r rig) interleave(rounds int, measures ...func() time.Duration) []series {
	all := make([]series, len(measures))
	for range rounds {
		for i, measure := range measures {
			r.settleBriefly()
			all[i].add(measure())
		}
	}
	return all
}

func commandLine(t *testing.T) []row {
	r := newTeam(t, "bob")
	r.addTasks(100)
	empty := r.emptyProgram()
	took := r.interleave(50,
		func() time.Duration { return r.clock(empty) },
		func() time.Duration { return r.clock("ciurma", "--version") },
		r.timeSend, r.timeClaim, r.timeWakeUp)
	const reference = "`ciurma --version`"
	version := took[1]
	return []row{
		{reference, "ms", version, "an empty Go program", took[0], atMostTimes(3)},
		{"`ciurma send`", "ms", took[2], reference, version, atMostTimes(2)},
		{"`task claim ID` among 100 tasks", "ms", took[3], reference, version, atMostTimes(2)},
		{"start of `send` → `inbox --wait` has printed it", "ms", took[4], reference, version, atMostTimes(3)},
	}
}

// emptyProgram builds the least that Go can, the way that ciurma is built.
func (r rig) emptyProgram() string {
	program := filepath.Join(r.Dir, "empty")
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", program, r.WriteFile("empty.go", "package main\nfunc main() {}\n"))
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
	return program
}

func (r rig) addTasks(n int) {
	person := r.actor(team.User)
	for i := range n {
		_, err := person.AddTask(r.t.Context(), team.Edit{Subject: new("Chore " + strconv.Itoa(i))})
		require.NoError(r.t, err)
	}
}

// Each of these leaves the team as it found it.

func (r rig) timeSend() time.Duration {
	defer r.Must("inbox", "--as", "bob")
	return r.clock("ciurma", "send", "bob", "Use the v2 schema")
}

func (r rig) timeClaim() time.Duration {
	defer r.Must("task", "release", "50", "--as", "bob")
	return r.clock("ciurma", "task", "claim", "50", "--as", "bob")
}

func (r rig) timeClaimNext() time.Duration {
	defer r.Must("task", "release", "1", "--as", "bob")
	return r.clock("ciurma", "task", "claim", "--as", "bob")
}

func (r rig) timeWakeUp() time.Duration {
	reader := r.Command("ciurma", "inbox", "--wait", "--as", "bob", "--timeout", "1m")
	printed, err := reader.StdoutPipe()
	require.NoError(r.t, err)
	require.NoError(r.t, reader.Start())
	r.settleBriefly()
	started, finish := r.begin("send", "bob", "Wake up")
	line, err := bufio.NewReader(printed).ReadString('\n')
	took := time.Since(started)
	require.NoError(r.t, err)
	require.Contains(r.t, line, "Wake up")
	finish()
	require.NoError(r.t, reader.Wait())
	return took
}

func nextTask(t *testing.T) []row {
	r := newTeam(t, "bob")
	r.Must("spawn", "worker", "--agent", "worker")
	running := r.beacon("running")
	var took series
	for i := range 30 {
		first := r.Must("task", "add", fmt.Sprint("first", i))
		r.Must("task", "add", fmt.Sprint("next", i), "--after", first, "--run", "echo >running")
		r.Must("task", "claim", first, "--as", "bob")
		r.settleBriefly()
		started, finish := r.begin("task", "done", first, "--as", "bob")
		took.add(running.since(started))
		finish()
		r.awaitState("worker", team.Idle)
	}
	return []row{{measure: "start of `task done` → an idle worker runs the next", unit: "ms", ours: took, target: atMost(20)}}
}
