package main_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// try runs a command that is allowed to fail, but not to hang, panic or fail
// without a word. meanwhile, if it is not nil, is given its process.
func (c *chaos) try(meanwhile func(pid int), args ...string) (code int) {
	var output strings.Builder
	cmd := c.Command("ciurma", args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	if !assert.NoError(c.t, cmd.Start()) {
		return -1
	}
	hung := time.AfterFunc(testkit.Timeout, func() {
		c.t.Errorf("ciurma %q hangs", args)
		_ = cmd.Process.Kill()
	})
	defer hung.Stop()
	if meanwhile != nil {
		meanwhile(cmd.Process.Pid) // before Wait, so that the id is still its own
	}
	_ = cmd.Wait() // the exit code says it
	code = cmd.ProcessState.ExitCode()
	c.note("ciurma %s: %d %s", strings.Join(args, " "), code, strings.TrimSpace(output.String()))
	assert.NotContains(c.t, output.String(), "goroutine ")
	assert.False(c.t, code > 0 && output.Len() == 0, "ciurma %q failed without a cause", args)
	return code
}

// mishap returns what may befall a command: it is killed, suspended for a while, or left alone.
func (c *chaos) mishap() func(pid int) {
	after, lasts := c.upTo(50*time.Millisecond), c.upTo(roundLength/3)
	kill := func(pid int) {
		time.Sleep(after)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	suspend := func(pid int) {
		time.Sleep(after)
		freeze(pid, lasts)
	}
	return pick(c, kill, suspend, nil, nil, nil, nil)
}

func freeze(pid int, lasts time.Duration) {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // it may have just ended
	time.Sleep(lasts)
	_ = syscall.Kill(pid, syscall.SIGCONT)
}

// sends are one sender's, so their order must hold.
func (c *chaos) sends() (steps []func()) {
	for range 8 {
		c.serial++
		to, text, mishap := pick(c, chaosReaders...), fmt.Sprintf("<m%d>", c.serial), c.mishap()
		steps = append(steps, func() {
			code := c.try(mishap, "send", to, text)
			c.mu.Lock()
			defer c.mu.Unlock()
			if code == 0 {
				c.sent[to] = append(c.sent[to], text)
			} else if code > 0 {
				c.unsent = append(c.unsent, text)
			}
		})
	}
	return steps
}

// additions add tasks. Only a round that ends processes is a reason for one to run twice.
func (c *chaos) additions(mayRunAgain bool) (steps []func()) {
	for range 3 {
		c.serial++
		name, mishap := fmt.Sprint("job", c.serial), c.mishap()
		steps = append(steps, func() {
			if c.try(mishap, "task", "add", name, "--run", "job "+name+" "+c.Dir) == 0 {
				c.mu.Lock()
				defer c.mu.Unlock()
				c.jobs[name] = mayRunAgain
			}
		})
	}
	return steps
}

// mayRunAgain excuses the tasks that are not done, whose workers are about to be ended.
func (c *chaos) mayRunAgain() {
	list, err := c.team.Tasks()
	assert.NoError(c.t, err)
	for _, task := range list.Where(team.Task.Open) {
		if _, added := c.jobs[task.Subject]; added {
			c.jobs[task.Subject] = true
		}
	}
}

// commands returns steps that steer the team, and whether one of them ends a worker.
func (c *chaos) commands() (steps []func(), disruptive bool) {
	for range 3 {
		name := pick(c, chaosTeammates...)
		args := pick(c,
			[]string{"restart", name},
			[]string{"shutdown", name, "--force"},
			[]string{"interrupt", name},
			[]string{"spawn", "temp", "--agent", "command", "--", "cat"},
			[]string{"spawn", "temp", "--agent", "command", "--", "false"},
			[]string{"shutdown", "temp"},
			[]string{"pause"},
			[]string{"status"},
			[]string{"log"},
			[]string{"clean"},
		)
		disruptive = disruptive || len(args) > 1 && slices.Contains(chaosWorkers, args[1])
		mishap := c.mishap()
		steps = append(steps, func() { c.try(mishap, args...) })
	}
	return steps, disruptive
}

// faults returns what goes wrong in a round, and whether any of it kills.
func (c *chaos) faults() (steps []func(), violent bool) {
	lasts := c.upTo(roundLength)
	if c.rand.IntN(2) == 0 && c.disk != nil {
		steps = append(steps, func() {
			c.note("the disk fills")
			c.disk.Fill()
			time.Sleep(lasts)
			c.disk.Free()
			c.note("the disk empties")
		})
	}
	for range c.rand.IntN(3) {
		name, lasts, kills := pick(c, chaosTeammates...), c.upTo(roundLength), c.rand.IntN(3) > 0
		victim := pick(c, "agent", "agent", "runner", "runner", "pane", "supervisor", "tmux")
		violent = violent || kills
		steps = append(steps, func() { c.strike(victim, name, kills, lasts) })
	}
	return steps, violent
}

// strike kills or freezes one of the team's processes, or one of a member's.
func (c *chaos) strike(victim, name string, kills bool, lasts time.Duration) {
	c.note("%s (%s): killed %t", victim, name, kills)
	if victim == "pane" && kills {
		if pane := c.member(name).Pane; pane != "" {
			_ = c.Command("tmux", "kill-pane", "-t", pane).Run() // it may have just gone
		}
		return
	}
	switch pid := c.pidOf(victim, name); {
	case pid <= 1:
	case kills:
		_ = syscall.Kill(pid, syscall.SIGKILL)
	default:
		freeze(pid, lasts)
	}
}

// pidOf returns 0 for a process that is not there just now.
func (c *chaos) pidOf(victim, name string) (pid int) {
	ask := func(args ...string) int {
		answer, _ := c.Command("tmux", args...).Output()
		pid, _ := strconv.Atoi(strings.TrimSpace(string(answer)))
		return pid
	}
	switch m := c.member(name); {
	case victim == "tmux":
		return ask("display-message", "-p", "#{pid}")
	case victim == "supervisor":
		meta, _ := c.team.Meta()
		pid = meta.Supervisor
	case victim == "agent":
		pid = m.PID
	case m.Pane != "":
		pid = ask("display-message", "-p", "-t", m.Pane, "#{pane_pid}")
	}
	if !slices.ContainsFunc(c.Leftovers(), func(p testkit.Process) bool { return p.PID == pid }) {
		return 0 // the id is stale, and may be anyone's
	}
	return pid
}
