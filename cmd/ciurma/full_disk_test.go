package main_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/tasks"
)

// onSmallDisk runs a test on a detached team whose root is a disk that it can fill.
func onSmallDisk(t *testing.T, test func(*testing.T, *ship, *testkit.Disk)) {
	t.Helper()
	t.Parallel()
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		s := newShip(t)
		disk := testkit.Mount(t, s.team.Root, 128<<20, 0) // with room for the team's copy of ciurma
		s.WriteFile(s.team.Root+"/settings.json", `{"hooks": {"TaskCompleted": [{"hooks": [{"type": "command", "command": "echo hook >>runs"}]}]}}`)
		s.Must("start", "--detach", "--agent", "command")
		test(t, s, disk)
		s.stop()
	})
}

func (s *ship) awaitTask(what string, cond func(team.Task) bool) {
	s.t.Helper()
	s.Await("task 1 to be "+what, func() bool {
		task, err := s.team.Task("1")
		return err == nil && cond(task)
	})
}

func TestACommandThatEndsOnAFullDiskRunsOnce(t *testing.T) {
	onSmallDisk(t, func(t *testing.T, s *ship, disk *testkit.Disk) {
		s.Must("spawn", "wes", "--agent", "worker")
		pane := s.awaitState("wes", team.Idle).Pane
		finishOnFullDisk := func(id, then string) {
			s.Must("task", "add", "job", "--run", "echo command "+id+" >>runs; until-file go"+id+"; "+then)
			s.AwaitScreen(pane, "waiting for go"+id)
			disk.Fill()
			s.WriteFile("go"+id, "")
			s.AwaitScreen(pane, "task "+id+" cannot be recorded yet")
			assert.Contains(t, s.Must("status", "--json"), "is full")
			disk.Free()
			s.awaitState("wes", team.Idle)
		}
		finishOnFullDisk("1", "true")
		s.awaitTask("completed", func(task team.Task) bool { return task.Status == tasks.Completed })

		finishOnFullDisk("2", "exit 3")
		s.Await("the lead to hear of the failure", func() bool {
			return strings.Contains(s.Must("inbox", "--peek", "--as", team.Lead), "Task 2 (job) failed: exit status 3")
		})
		assert.Equal(t, "command 1\nhook\ncommand 2\n", s.file("runs"))
	})
}

func TestACrashOnAFullDiskIsMadeGood(t *testing.T) {
	onSmallDisk(t, func(t *testing.T, s *ship, disk *testkit.Disk) {
		s.Must("spawn", "ana", "--agent", "command", "--", "until-file", "never")
		s.Must("task", "add", "job")
		s.Must("task", "claim", "1", "--as", "ana")
		pid := s.awaitState("ana", team.Working).PID

		disk.Fill()
		s.signal(pid, syscall.SIGKILL)
		s.awaitPanes(1)
		assert.Equal(t, team.Crashed, s.member("ana").State)
		disk.Free()

		s.Await("the lead to be told", func() bool { return len(s.toldLead("ana")) > 0 })
		assert.Empty(t, s.taskOwner())
		require.Len(t, s.toldLead("ana"), 1)
		assert.Contains(t, s.toldLead("ana")[0], "ana has crashed (signal 9 (killed)). Its tasks are free for others: 1.")
		assert.Equal(t, "signal 9 (killed)", s.member("ana").Reason)
	})
}

func TestATeamThatEndsOnAFullDiskWritesWhatItOwes(t *testing.T) {
	onSmallDisk(t, func(t *testing.T, s *ship, disk *testkit.Disk) {
		s.Must("spawn", "ana", "--agent", "command", "--", "until-file", "never")
		s.Must("task", "add", "job")
		s.Must("task", "claim", "1", "--as", "ana")
		disk.Fill()
		s.Must("shutdown", "ana")
		s.stop()
		assert.Empty(t, s.taskOwner())

		disk.Free()
		s.Must("resume", "--detach")
		assert.Equal(t, team.Stopped, s.member("ana").State)
	})
}
