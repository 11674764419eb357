package main_test

import (
	"encoding/json"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// wreckedShip is a team that lost every process at one instant, as in a power
// cut, while the worker ann had a task and the command bob had mail.
func wreckedShip(t *testing.T) *ship {
	t.Helper()
	s := newCasualty(t, team.Working).ship
	s.Must("spawn", "bob", "--", "sleep", "600")
	s.Must("send", "bob", "read me")
	s.CutPower()
	s.awaitTeam(team.TeamCrashed)
	return s
}

func TestATeamThatLostEverythingIsResumed(t *testing.T) {
	t.Parallel()
	s := wreckedShip(t)
	assert.Equal(t, team.Crashed, s.member("ann").State)
	again := s.Run("start", "--detach", "--agent", "command")
	assert.Equal(t, 3, again.Code)
	assert.Regexp(t, "'ciurma resume .*'ciurma clean", again.Stderr)

	s.Must("resume", "--detach")

	assert.Equal(t, "1", s.awaitState("ann", team.Working).Task)
	assert.Equal(t, 1, s.awaitState("bob", team.Working).Unread)
	s.stop()
}

func TestCleanEndsNothingForHavingARememberedID(t *testing.T) {
	t.Parallel()
	s := wreckedShip(t)
	// A new server gives out the old pane ids again, and here the old process ids are another's too.
	pane := s.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "exec sleep 600")
	s.Tmux("split-window", "exec sleep 600", ";", "split-window", "exec sleep 600")
	bystander := s.tmuxPID(pane, "#{pane_pid}")
	s.rewrite("team.json", "supervisor", bystander)
	s.rewrite("members/ann/activity.json", "pid", bystander)

	assert.Regexp(t, "ship +ended", s.Must("clean"))

	assert.Len(t, s.Panes(), 3)
	assert.True(t, slices.ContainsFunc(s.Leftovers(), func(p testkit.Process) bool { return p.PID == bystander }))
	assert.NoDirExists(t, s.team.InboxDir())
	s.Must("resume", "--detach")
	assert.Equal(t, 1, s.awaitState("bob", team.Working).Unread)
}

// rewrite sets a number in one of the team's own files.
func (s *ship) rewrite(name, key string, value int) {
	s.t.Helper()
	path := s.own(name)
	data, err := os.ReadFile(path)
	require.NoError(s.t, err)
	var object map[string]any
	require.NoError(s.t, json.Unmarshal(data, &object))
	require.Contains(s.t, object, key)
	object[key] = value
	data, err = json.Marshal(object)
	require.NoError(s.t, err)
	s.WriteFile(path, string(data))
}

func TestResumeDoesNotTripOverTheLastOrphanClearingUp(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	for range 2 {
		was := s.supervisor()
		s.signal(was, syscall.SIGKILL)
		s.awaitDeath(was)
		s.Must("resume", "--detach")
	}
	s.stop()
}
