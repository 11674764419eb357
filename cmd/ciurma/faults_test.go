package main_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// A casualty is the teammate ann, in the state that a fault finds her in.
type casualty struct {
	*ship
	was team.MemberStatus

	// command waits for the spawn or the shutdown that is under way.
	command func() testkit.Result
}

// TestEveryRowOfTheFaultTable is the table in docs/supervision.md.
func TestEveryRowOfTheFaultTable(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		lost  string
		state team.State
		then  func(*casualty)
	}{
		{"agent", team.Starting, spawnIsTakenBack("signal 9")},
		{"agent", team.Working, goesDown(team.Crashed, "signal 9")},
		{"agent", team.Idle, goesDown(team.Crashed, "signal 9")},
		{"agent", team.Stopping, shutdownSucceeds},

		{"runner", team.Starting, spawnIsTakenBack("its runner was killed")},
		{"runner", team.Working, goesDown(team.Crashed, "its runner was killed")},
		{"runner", team.Idle, goesDown(team.Crashed, "its runner was killed")},
		{"runner", team.Stopping, shutdownSucceeds},

		{"pane", team.Starting, spawnIsTakenBack("its pane was closed")},
		{"pane", team.Working, goesDown(team.Stopped, "its pane was closed")},
		{"pane", team.Idle, goesDown(team.Stopped, "its pane was closed")},
		{"pane", team.Stopping, shutdownSucceeds},

		{"supervisor", team.Starting, isAdoptedAs(team.Idle)},
		{"supervisor", team.Working, isAdoptedAs(team.Working)},
		{"supervisor", team.Idle, isAdoptedAs(team.Idle)},
		{"supervisor", team.Stopping, isAdoptedAs(team.Idle)},

		{"server", team.Starting, isResumedAs("")},
		{"server", team.Working, isResumedAs(team.Working)},
		{"server", team.Idle, isResumedAs(team.Idle)},
		{"server", team.Stopping, isResumedAs(team.Stopped)},
	} {
		t.Run(row.lost+" lost while "+string(row.state), func(t *testing.T) {
			t.Parallel()
			c := newCasualty(t, row.state)
			c.lose(row.lost)
			row.then(c)
			c.stop()
		})
	}
}

// newCasualty uses a worker where it can, and the stand-in for the states that a worker passes too quickly.
func newCasualty(t *testing.T, state team.State) *casualty {
	t.Helper()
	c := &casualty{ship: launchedShip(t)}
	switch state {
	case team.Starting:
		c.WriteFile("hold", "")
		c.command = c.begin("spawn", "ann", "--agent", "claude")
		c.awaitFile("ann.runs", "--session-id")
	case team.Stopping:
		c.Must("spawn", "ann", "--agent", "claude")
		c.command = c.begin("shutdown", "ann", "--timeout", "10m")
		c.Await("the request", func() bool { return c.member("ann").Unread == 1 })
	case team.Working:
		c.Must("task", "add", "toil", "--run", "until-file never")
		c.Must("spawn", "ann", "--agent", "worker")
		c.awaitOutput("ann", "waiting for never")
	default:
		c.Must("spawn", "ann", "--agent", "worker")
		c.awaitOutput("ann", "ready for tasks")
	}
	c.was = c.awaitState("ann", state)
	return c
}

func (c *casualty) lose(what string) {
	switch what {
	case "agent":
		c.signal(c.was.PID, syscall.SIGKILL)
	case "runner":
		c.signal(c.tmuxPID(c.was.Pane, "#{pane_pid}"), syscall.SIGKILL)
	case "pane":
		c.Tmux("kill-pane", "-t", c.was.Pane)
	case "supervisor":
		c.signal(c.supervisor(), syscall.SIGKILL)
	case "server":
		c.signal(c.tmuxPID(c.was.Pane, "#{pid}"), syscall.SIGKILL)
	}
}

func spawnIsTakenBack(cause string) func(*casualty) {
	return func(c *casualty) {
		spawn := c.command()
		assert.Equal(c.t, 1, spawn.Code)
		assert.Contains(c.t, spawn.Stderr, "ann did not start ("+cause)
		assert.Zero(c.t, c.member("ann"))
		c.awaitPanes(1)
		c.awaitDeath(c.was.PID)
	}
}

func goesDown(state team.State, cause string) func(*casualty) {
	return func(c *casualty) {
		c.Await("the lead to be told", func() bool { return len(c.toldLead("ann")) > 0 })
		c.awaitPanes(1)
		c.awaitDeath(c.was.PID)
		ann, told := c.member("ann"), c.toldLead("ann")
		assert.Equal(c.t, state, ann.State)
		assert.Contains(c.t, ann.Reason, cause)
		require.Len(c.t, told, 1)
		assert.Contains(c.t, told[0], cause)
		assert.Contains(c.t, told[0], "ready for tasks", "her last output")
		if c.was.Task != "" {
			c.Must("spawn", "bob", "--agent", "worker")
			assert.Equal(c.t, c.was.Task, c.awaitState("bob", team.Working).Task)
		}
	}
}

func shutdownSucceeds(c *casualty) {
	shutdown := c.command()
	assert.Zero(c.t, shutdown.Code, shutdown.Stderr)
	assert.Equal(c.t, team.Stopped, c.member("ann").State)
	c.awaitPanes(1)
	c.awaitDeath(c.was.PID)
}

func isAdoptedAs(state team.State) func(*casualty) {
	return func(c *casualty) {
		c.awaitTeam(team.TeamOrphaned)
		if c.command != nil {
			assert.Equal(c.t, 1, c.command().Code, "the command that was under way")
		}
		c.Must("resume", "--detach")
		c.remove("hold")
		ann := c.awaitState("ann", state)
		assert.Equal(c.t, c.was.PID, ann.PID)
		assert.Equal(c.t, c.was.Task, ann.Task)
		assert.Zero(c.t, ann.Unread, "no shutdown request outlives its supervisor")
		c.Must("shutdown", "ann", "--force")
		c.awaitDeath(c.was.PID)
	}
}

func isResumedAs(state team.State) func(*casualty) {
	return func(c *casualty) {
		c.AwaitNoLeftovers()
		assert.Contains(c.t, c.Must("status"), "team ship: ended")
		if c.command != nil {
			c.command()
		}
		c.Must("resume", "--detach")
		c.Await("ann to be as she was", func() bool { return c.member("ann").State == state })
		assert.Equal(c.t, c.was.Task, c.member("ann").Task)
	}
}

func TestAModelDrivenTeammateComesBackThreeTimesAndThenStaysDown(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.Must("spawn", "ann", "--agent", "claude")
	s.Must("task", "add", "think")
	s.Must("task", "claim", "1", "--as", "ann")
	s.Must("send", "ann", "read me")
	first := s.awaitState("ann", team.Idle)

	s.signal(first.PID, syscall.SIGKILL)
	second := s.awaitComeback(first)
	assert.Equal(t, first.Pane, second.Pane)
	s.signal(s.tmuxPID(second.Pane, "#{pane_pid}"), syscall.SIGKILL)
	third := s.awaitComeback(second)
	s.signal(third.PID, syscall.SIGKILL)
	fourth := s.awaitComeback(third)
	assert.Equal(t, "1", fourth.Task)
	assert.Contains(t, s.Must("inbox", "--as", "ann", "--peek"), "read me")
	runs := strings.Split(strings.TrimSpace(s.file("ann.runs")), "\n")
	resumed := strings.Replace(runs[0], "--session-id", "--resume", 1)
	assert.Equal(t, []string{resumed, resumed, resumed}, runs[1:])

	s.signal(fourth.PID, syscall.SIGKILL)
	s.awaitPanes(1)
	assert.Equal(t, team.Crashed, s.member("ann").State)
	assert.Empty(t, s.taskOwner())
	told := s.toldLead("ann")
	require.Len(t, told, 4, "once for each crash")
	assert.Contains(t, told[3], "will not be again")
	assert.Regexp(t, `(?s)restarting in 500ms.*restarting in 2s.*restarting in 8s`, s.Must("log", "ann"))
	s.stop()
}

func (s *ship) awaitComeback(was team.MemberStatus) (now team.MemberStatus) {
	s.t.Helper()
	s.Await(was.Name+" to come back", func() bool {
		now = s.member(was.Name)
		return now.State == team.Idle && now.PID > 0 && now.PID != was.PID
	})
	return now
}

func TestOnlyTheLeadOrThePersonRevivesAStoppedTeammate(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.Must("spawn", "ann", "--agent", "claude")
	s.Must("spawn", "bob", "--agent", "worker")
	was := s.awaitState("ann", team.Idle)

	assert.Contains(t, s.Run("shutdown", "ann", "--timeout", "100ms").Stderr, "did not answer the shutdown request within 100ms")
	fromPeer := s.Run("send", "ann", "wake up", "--as", "bob")
	assert.Equal(t, 3, fromPeer.Code)
	assert.Contains(t, fromPeer.Stderr, "ann has stopped")

	s.Must("send", "ann", "wake up")
	assert.Equal(t, 1, s.awaitComeback(was).Unread, "the message, and not the old request")
	assert.Contains(t, s.file("ann.runs"), "--resume")
	s.stop()
}

func TestASpawnThatTimesOutIsTakenBack(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.WriteFile("hold", "")
	s.Must("task", "add", "think")

	spawn := s.Run("spawn", "ann", "--agent", "claude", "--task", "1", "--prompt", "hello", "--timeout", "700ms")

	assert.Equal(t, 4, spawn.Code, spawn.Stderr)
	assert.Zero(t, s.member("ann"))
	assert.Empty(t, s.taskOwner())
	assert.NoFileExists(t, s.team.InboxDir()+"/ann.json")
	s.awaitPanes(1)
	s.stop()
}

func TestAFirstRunDialogHoldsThePromptAndIsNotAnswered(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.WriteFile(s.Home+"/props/claude", "#!/bin/sh\nseq 200\necho 'Trust this folder?'\nread -r answer\ntouch answered\n")

	assert.Contains(t, s.Must("spawn", "ann", "--agent", "claude", "--prompt", "yes"), "ann is blocked")

	assert.Equal(t, 1, s.member("ann").Unread)
	s.stop()
	assert.NoFileExists(t, s.Dir+"/answered")
}

// The teammates hear of a terminal's end when the lead process does, and may be quicker to say so.
func TestPanesThatGoWithTheLeadsTerminalWereNotClosedByHand(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	// The shell outlives the hang-up, so that none reaches the lead process.
	s.Tmux("new-session", "-d", "trap : HUP; ciurma start --agent command; :")
	s.awaitState(team.Lead, team.Working)
	s.Must("task", "add", "toil", "--run", "until-file never")
	s.Must("spawn", "ann", "--agent", "worker")
	s.awaitState("ann", team.Working)

	s.Tmux("kill-server")

	s.AwaitNoLeftovers()
	assert.Equal(t, "ann", s.taskOwner())
}

func TestAnOrphanThatDiesAsItIsAdoptedIsLaunchedAgain(t *testing.T) {
	t.Parallel()
	c := newCasualty(t, team.Working)
	runner := c.tmuxPID(c.was.Pane, "#{pane_pid}")
	c.lose("supervisor")
	c.awaitTeam(team.TeamOrphaned)
	// tmux would continue a pane's process that stops, so it has to stand still too.
	server := c.tmuxPID(c.was.Pane, "#{pid}")
	c.signal(server, syscall.SIGSTOP)
	c.signal(runner, syscall.SIGSTOP)
	c.begin("resume", "--teammate-mode", "in-process")
	c.Await("the adoption", func() bool { ann, _ := c.team.Member("ann"); return ann.Phase == team.PhaseStarting })

	c.signal(runner, syscall.SIGKILL)
	c.signal(server, syscall.SIGCONT)

	c.Await("ann to be at work again", func() bool {
		ann := c.member("ann")
		return ann.State == team.Working && ann.PID > 0 && ann.PID != c.was.PID
	})
	assert.Equal(t, "ann", c.taskOwner())
	c.stop()
}
