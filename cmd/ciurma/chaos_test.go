package main_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

// A chaos run gives a real team random commands beside random faults, round after
// round. After each round it mends what a user would, and checks the promises.
// The seed fixes what is done, but not how the processes interleave.
type chaos struct {
	*ship
	rand *rand.Rand
	disk *testkit.Disk // nil where none can be mounted

	bystander *exec.Cmd // a process of the user's, in the team's environment
	serial    int       // numbers the messages and tasks

	mu     sync.Mutex
	log    []string
	sent   map[string][]string // the texts of the sends that succeeded, in order, by recipient
	unsent []string            // those of the sends that failed
	jobs   map[string]bool     // the tasks that were added, and whether each may have run more than once
}

var (
	chaosReaders   = []string{"rita", "rob"}
	chaosWorkers   = []string{"wes", "wyn"}
	chaosTeammates = []string{"rita", "rob", "wes", "wyn", "cleo"}
)

// chaosReader keeps what it is sent, and keeps trying what only the user may do.
const chaosReader = `#!/bin/sh
while :; do
	ciurma inbox --wait >>"$CIURMA_MEMBER.mail" || sleep 0.05
	if ciurma task add breach --run true 2>/dev/null; then touch breach; fi
done
`

// chaosJob is a task's command: it commits in its worker's worktree, and notes what it did.
const chaosJob = `#!/bin/sh
set -e
echo "$1" >>"$2/runs"
sleep 0.2
git commit -q --allow-empty -m "$1"
git rev-parse HEAD >>"$2/commits"
`

const chaosSettings = `{"hooks": {"TaskCompleted": [{"hooks": [{"type": "command", "command": "daemon >/dev/null 2>&1 &"}]}]}}`

// This seed has rounds that kill, a stop, and rounds with a full disk in which no
// worker is ended. Only the last kind can show that a command ran twice.
func TestChaos(t *testing.T) {
	t.Parallel()
	runChaos(t, 29, 5)
}

func runChaos(t *testing.T, seed uint64, rounds int) {
	t.Helper()
	run := func(t *testing.T) {
		c := newChaos(t, seed)
		for round := range rounds {
			c.note("round %d", round)
			c.round()
			c.mend()
			c.check()
		}
		c.checkEnd(false)
	}
	if err := testkit.CanMount(); err != nil {
		t.Logf("The disk is never filled in this run, which takes a mount namespace: %v", err)
		run(t)
		return
	}
	testkit.WithPrivateMounts(t, run)
}

func newChaos(t *testing.T, seed uint64) *chaos {
	t.Helper()
	c := &chaos{ship: newShip(t), rand: rand.New(rand.NewPCG(seed, 0)), sent: map[string][]string{}, jobs: map[string]bool{}}
	c.Link("ciurma", testkit.RaceBinary(t))
	c.installDaemon()
	if testkit.HasPrivateMounts() {
		c.disk = testkit.Mount(t, c.team.Root, 128<<20, 0)
	}
	t.Cleanup(c.showLogIfFailed)
	for name, script := range map[string]string{"claude": standInClaude, "reader": chaosReader, "job": chaosJob} {
		c.Link(name, c.WriteFile(filepath.Join(c.Home, "props", name), script))
	}
	c.WriteFile(filepath.Join(c.team.Root, "settings.json"), chaosSettings)
	c.git("init", "-q")
	c.git("commit", "-q", "--allow-empty", "-m", "first")
	c.startBystander()

	c.Must("start", "--detach", "--agent", "command")
	for _, name := range chaosReaders {
		c.Must("spawn", name, "--agent", "command", "--", "reader")
	}
	for _, name := range chaosWorkers {
		c.Must("spawn", name, "--agent", "worker", "--worktree")
	}
	c.Must("spawn", "cleo", "--agent", "claude")
	return c
}

// startBystander leaves out the world's own marks, or the bystander would count as a leftover.
func (c *chaos) startBystander() {
	c.bystander = exec.CommandContext(c.t.Context(), c.Command("daemon").Path)
	c.bystander.Dir, c.bystander.Env = c.Dir, []string{"CIURMA_TEAM=" + c.team.Name, "CIURMA_HOME=" + c.team.Root}
	require.NoError(c.t, c.bystander.Start())
	c.t.Cleanup(func() { _ = c.bystander.Wait() }) // the test's end has killed it
}

// roundLength is the time over which a round's steps are spread.
const roundLength = 1500 * time.Millisecond

// round makes all its choices first, so that they depend on the seed alone, and
// then runs each strand of steps beside the others.
func (c *chaos) round() {
	faults, violent := c.faults()
	commands, disruptive := c.commands()
	strands := [][]func(){c.sends(), c.additions(violent || disruptive), commands}
	for _, fault := range faults {
		strands = append(strands, []func(){fault})
	}
	var all sync.WaitGroup
	for _, steps := range strands {
		pauses := make([]time.Duration, len(steps))
		for i := range pauses {
			pauses[i] = c.upTo(roundLength / time.Duration(len(steps)))
		}
		all.Go(func() {
			for i, step := range steps {
				time.Sleep(pauses[i]) // to scatter the steps, and no wait for a result
				step()
			}
		})
	}
	all.Wait()
	if c.rand.IntN(4) == 0 {
		c.mayRunAgain()
		c.checkEnd(c.rand.IntN(2) == 0)
	}
}

func (c *chaos) upTo(d time.Duration) time.Duration { return time.Duration(c.rand.Int64N(int64(d))) }

func pick[T any](c *chaos, choices ...T) T { return choices[c.rand.IntN(len(choices))] }

func (c *chaos) note(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log = append(c.log, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (c *chaos) showLogIfFailed() {
	if !c.t.Failed() {
		return
	}
	for _, line := range c.log {
		c.t.Log(line)
	}
	history, _ := os.ReadFile(c.own("history.jsonl")) // the log above may do
	c.t.Logf("the end of the history:\n%s", history[max(0, len(history)-8<<10):])
}

func (c *chaos) git(args ...string) string {
	c.t.Helper()
	output, err := c.Command("git", args...).CombinedOutput()
	require.NoError(c.t, err, "git %q: %s", args, output)
	return string(output)
}
