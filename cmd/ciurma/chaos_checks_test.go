package main_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/tasks"
)

// mend does what a user would until the team is whole and at rest. Whatever
// ciurma should do by itself, it only waits for.
func (c *chaos) mend() {
	c.t.Helper()
	var last string
	c.Await("the team to come to rest", func() bool {
		lacks := c.mendOne()
		if lacks != last {
			last = lacks
			c.note("waiting: %s", lacks)
		}
		return lacks == ""
	})
}

// mendOne says what is not yet as it should be, and may take one step about it.
func (c *chaos) mendOne() (lacks string) {
	v, err := c.team.View()
	require.NoError(c.t, err)
	list, err := c.team.Tasks()
	require.NoError(c.t, err)
	switch v.Condition {
	case team.TeamRunning:
	case team.TeamPaused:
		c.try(nil, "continue")
		return "the team is paused"
	default:
		c.try(nil, "resume", "--detach")
		return "the team is " + string(v.Condition)
	}
	for _, name := range chaosTeammates {
		m := v.Member(name)
		require.NotEmpty(c.t, m.Spawn, "%s has been forgotten", name)
		switch holds := slices.ContainsFunc(list.Tasks, func(t team.Task) bool { return t.Owner == name && t.Open() }); {
		case m.Phase.Down() && holds:
			return name + " is down, and still has a task"
		case m.Phase.Down():
			assert.NotEmpty(c.t, m.Reason, "%s is down for no reason", name)
			c.try(nil, "restart", name)
			return name + " is down"
		case slices.Contains(chaosReaders, name) && len(m.Mail) > 0:
			return name + " has mail"
		}
	}
	for _, task := range list.Tasks {
		if task.Notes.Failure != "" {
			c.note("task %s failed: %s", task.ID, task.Notes.Failure)
			c.removeStaleGitLocks()
			c.try(nil, "task", "release", task.ID)
		}
		if task.Status != tasks.Completed {
			return "task " + task.ID + " is " + string(task.Status)
		}
	}
	return c.untrueInStatus(v)
}

// removeStaleGitLocks clears up after a git that was killed with its worker.
func (c *chaos) removeStaleGitLocks() {
	_ = filepath.WalkDir(filepath.Join(c.Dir, ".git"), func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && filepath.Ext(path) == ".lock" && time.Since(info.ModTime()) > time.Second {
			_ = os.Remove(path)
		}
		return nil
	})
}

// untrueInStatus compares a team at rest with the kernel and with tmux: promise 3.
func (c *chaos) untrueInStatus(v team.View) string {
	var want []string
	for _, m := range v.Members {
		restsAs := team.Idle
		if m.Kind == team.Command {
			restsAs = team.Working
		}
		switch {
		case m.Phase.Down() && m.Name == "temp":
			continue
		case m.Phase != team.PhaseRunning || m.State != restsAs:
			return m.Name + " is " + string(m.State)
		case !proc.Exists(m.Activity.PID):
			return m.Name + " has no process"
		}
		want = append(want, m.PaneID)
	}
	if panes := c.Panes(); !slices.Equal(slices.Sorted(slices.Values(panes)), slices.Sorted(slices.Values(want))) {
		return "the panes are " + strings.Join(panes, " ") + ", and not " + strings.Join(want, " ")
	}
	return strings.Join(v.Problems, "; ")
}

// check holds a team at rest to the promises that mend has not.
func (c *chaos) check() {
	c.t.Helper()
	c.checkMail()
	c.checkTasks()
	lead := c.member(team.Lead).Pane
	assert.Equal(c.t, "1", c.format(lead, "#{pane_active}"), "4: the focus stays put")
	assert.NoFileExists(c.t, filepath.Join(c.Dir, "breach"), "5: no agent gains a right")
	c.checkUsersThings()
	// A run that is killed before its first word leaves no conversation to resume.
	if _, later, resumed := strings.Cut(c.file("cleo.runs"), "--resume"); resumed {
		assert.NotContains(c.t, later, "--session-id", "8: a member keeps its conversation")
	}
	if c.t.Failed() {
		c.t.FailNow()
	}
}

// checkMail is promise 1.
func (c *chaos) checkMail() {
	for _, name := range chaosReaders {
		var got []string
		for _, text := range regexp.MustCompile(`<m\d+>`).FindAllString(c.file(name+".mail"), -1) {
			assert.NotContains(c.t, c.unsent, text, "1: a send that failed sent nothing")
			if slices.Contains(c.sent[name], text) && !slices.Contains(got, text) {
				got = append(got, text)
			}
		}
		assert.Equal(c.t, c.sent[name], got, "1: %s gets every message, in order", name)
	}
}

// checkTasks is promise 2.
func (c *chaos) checkTasks() {
	runs := map[string]int{}
	for name := range strings.FieldsSeq(c.file("runs")) {
		runs[name]++
	}
	for name, mayRunAgain := range c.jobs {
		assert.True(c.t, runs[name] == 1 || mayRunAgain && runs[name] > 1, "2: %s ran %d times", name, runs[name])
	}
}

// checkUsersThings is promises 6 and 9.
func (c *chaos) checkUsersThings() {
	assert.True(c.t, proc.Exists(c.bystander.Process.Pid), "6: only the team's own processes are ended")
	settings, err := os.ReadFile(filepath.Join(c.team.Root, "settings.json"))
	assert.NoError(c.t, err)
	assert.Equal(c.t, chaosSettings, string(settings), "6: the configuration is not edited")
	onBranches := c.git("rev-list", "--branches")
	for commit := range strings.FieldsSeq(c.file("commits")) {
		assert.Contains(c.t, onBranches, commit, "9: no work is deleted")
	}
}

// checkEnd ends the team, in whatever state it is, and checks promise 7.
func (c *chaos) checkEnd(force bool) {
	c.t.Helper()
	before, err := c.team.Tasks()
	require.NoError(c.t, err)
	args := []string{"stop"}
	if force {
		args = append(args, "--force")
	}
	if c.try(nil, args...) != 0 { // a supervisor that is dying of this round's fault may drop one request
		require.Zero(c.t, c.try(nil, args...), "7: the team can be ended")
	}
	c.AwaitNoLeftovers()
	after, err := c.team.Tasks()
	require.NoError(c.t, err)
	assert.Len(c.t, after.Tasks, len(before.Tasks), "7: the tasks are left")
	assert.Contains(c.t, c.Must("log"), "team ship started", "7: the history is left")
	c.checkUsersThings()
}
