package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/platform"
	"ciurma/internal/proc"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// startUnderShell starts a team with a command as its lead. Its lead process is
// not a pane's own, so tmux does not continue it when it is suspended.
func (s *ship) startUnderShell(args string) {
	s.t.Helper()
	s.Tmux("new-session", "-d", "-x", "200", "-y", "50", "ciurma start --agent command "+args+"; exit")
	s.awaitState(team.Lead, team.Working)
}

// shipWithWorker is such a team, with the worker ann in a pane.
func shipWithWorker(t *testing.T, prepare ...func(*ship)) *ship {
	t.Helper()
	s := newShip(t)
	for _, step := range prepare {
		step(s)
	}
	s.startUnderShell("")
	s.Must("spawn", "ann", "--agent", "worker")
	return s
}

// needsLockHolders skips a test in which a process is known only by the locks that it holds.
func needsLockHolders(t *testing.T) {
	t.Helper()
	if platform.Mac {
		t.Skip("macOS does not say who holds a lock")
	}
}

// freezeSupervisor suspends the supervisor at a moment when it does not hold the team's lock.
func (s *ship) freezeSupervisor() (name string) {
	s.t.Helper()
	require.NoError(s.t, statefile.Locked(s.t.Context(), s.team.LockFile(), func() error {
		name = s.suspend(s.supervisor())
		return nil
	}))
	return name
}

// A stranger is a suspended process that is not the team's, and holds a lock.
type stranger struct {
	pid  int
	name string
	end  func()
}

func (s *ship) strangerHolds(lock string) stranger {
	s.t.Helper()
	cmd := exec.Command("flock", "--no-fork", lock, "sleep", "600")
	require.NoError(s.t, cmd.Start())
	end := func() { _, _ = cmd.Process.Kill(), cmd.Wait() } // it may have been ended already
	s.t.Cleanup(end)
	s.Await("the lock to be taken", func() bool { return proc.FlockHolder(lock) == cmd.Process.Pid })
	return stranger{cmd.Process.Pid, s.suspend(cmd.Process.Pid), end}
}

// gives runs a command, and checks its exit code and its remarks.
func (s *ship) gives(code int, remark, command string) testkit.Result {
	s.t.Helper()
	result := s.Run(strings.Fields(command)...)
	assert.Equal(s.t, code, result.Code, "%s: %s", command, result.Stderr)
	assert.Contains(s.t, result.Stderr, remark, command)
	return result
}

// stopsUnrecorded forces a stop that ends every process, and can do no more for the cause given.
func (s *ship) stopsUnrecorded(cause string) {
	s.t.Helper()
	stop := s.gives(1, "every process of team ship is gone, but", "stop --force")
	assert.Contains(s.t, stop.Stderr, cause)
	assert.NotContains(s.t, stop.Stderr, "has ended")
	s.AwaitNoLeftovers()
}

func (s *ship) resumes() {
	s.t.Helper()
	s.Must("resume", "--detach")
	s.awaitState("ann", team.Idle)
	s.stop()
}

func TestASuspendedHolderOfTheTeamsLockIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	s := shipWithWorker(t)
	holder := s.strangerHolds(s.team.LockFile())

	for _, command := range []string{"send team-lead hello", "pause", "spawn bob --agent worker", "shutdown ann", "stop"} {
		s.gives(4, holder.name, command+" --timeout 100ms")
	}
	assert.Contains(t, s.Run("doctor").Stdout, holder.name)
	s.stopsUnrecorded(holder.name)
	s.gives(4, holder.name, "clean --timeout 300ms")
	s.gives(4, holder.name, "resume --detach --timeout 500ms")
	assert.True(t, proc.Exists(holder.pid))

	s.AwaitNoLeftovers()
	holder.end()
	s.gives(0, "team ship has ended", "stop")
}

func TestAWaitForAnInboxOrTheTasksEndsWithItsCommand(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	s := shipWithWorker(t)
	inbox := filepath.Join(s.team.InboxDir(), team.Lead+".json")
	s.Must("task", "add", "chore", "--owner", team.Lead)

	holder := s.strangerHolds(inbox + statefile.WriterLockSuffix)
	s.gives(4, holder.name, "send team-lead lost --timeout 100ms")
	s.gives(0, "", "task rm 1 --timeout 100ms") // only its notice is held up

	send := s.Command("ciurma", "send", team.Lead, "lost")
	var remarks strings.Builder
	send.Stderr = &remarks
	require.NoError(t, send.Start())
	s.Await("the send to wait", func() bool { return proc.FlockHolder(s.team.LockFile()) == send.Process.Pid })
	s.signal(send.Process.Pid, syscall.SIGINT)
	require.Error(t, send.Wait())
	assert.Contains(t, remarks.String(), "interrupted, while "+holder.name)
	holder.end()

	require.NoError(t, os.Mkdir(inbox+".lock", 0o755))
	s.gives(4, "another program held "+inbox+".lock", "send team-lead lost --timeout 100ms")
	assert.NotContains(t, s.Must("inbox", "--peek", "--as", team.Lead), "lost")

	holder = s.strangerHolds(filepath.Join(s.team.Root, "tasks", "ship", statefile.WriterLockSuffix))
	s.gives(4, holder.name, "task add more --timeout 100ms")
	s.gives(0, "team ship has ended", "stop --force")
}

func TestAForcedStopNeedsNeitherTheSupervisorNorItsFiles(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	s := shipWithWorker(t)
	frozen := s.freezeSupervisor()
	s.gives(4, frozen, "restart ann --timeout 100ms")
	s.gives(4, "stop --force", "stop --timeout 100ms")
	assert.Contains(t, s.Run("doctor").Stdout, frozen)

	s.Await("the files to be gone", func() bool { return os.RemoveAll(s.team.Root) == nil }) // the runners put their locks back
	s.Setenv(team.EnvTeam, "")
	s.stopsUnrecorded("start a new team")
}

func TestAForcedStopMakesADamagedDescriptionAnew(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	s := shipWithWorker(t)
	s.freezeSupervisor()
	s.WriteFile(s.own("team.json"), `{"torn`)

	s.gives(0, "team ship has ended", "stop --force")
	s.AwaitNoLeftovers()
	s.resumes()
}

func TestAForcedStopSparesAStrangerWithTheSupervisorsLock(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	s := shipWithWorker(t)
	s.signal(s.supervisor(), syscall.SIGKILL)
	holder := s.strangerHolds(s.own("supervisor"))

	s.gives(4, holder.name, "stop --timeout 100ms")
	s.stopsUnrecorded(holder.name)
	assert.True(t, proc.Exists(holder.pid))
}

func TestAForcedStopOutlastsAFrozenTmuxRunnerAndGit(t *testing.T) {
	t.Parallel()
	s := shipWithWorker(t)
	s.shell("git init -q && git commit -q --allow-empty -m first")
	s.Must("spawn", "bob", "--agent", "worker", "--worktree")
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	s.Link("git", s.WriteFile(filepath.Join(s.Home, "props", "git"), "#!/bin/sh\nexec sleep 600\n"))
	ann := s.awaitState("ann", team.Idle)
	server, runner := s.tmuxPID(ann.Pane, "#{pid}"), s.tmuxPID(ann.Pane, "#{pane_pid}")
	s.freezeSupervisor()
	s.suspend(server)
	s.suspend(runner)

	stop := s.Run("stop", "--force")
	assert.False(t, proc.Exists(runner) || proc.Exists(ann.PID))
	s.signal(server, syscall.SIGCONT)
	assert.Contains(t, stop.Stderr, "once tmux answers, 'ciurma stop --team ship' closes them")
	assert.Contains(t, stop.Stderr, "kept the worktree of bob")

	s.Link("git", git)
	s.stop()
}

func TestAForcedStopSparesWhatTheLeadProcessOnlyInherited(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	wrapper := s.Command("sh", "-c", "sleep 600 & echo $! >mine; exec ciurma start --teammate-mode in-process --agent command -- sleep 600")
	require.NoError(t, wrapper.Start())
	s.awaitState(team.Lead, team.Working)
	s.suspend(wrapper.Process.Pid)
	assert.Contains(t, s.Must("status", "--json"), "is suspended")

	s.Must("stop", "--force")
	assert.Error(t, wrapper.Wait())
	mine, err := strconv.Atoi(strings.TrimSpace(s.file("mine")))
	require.NoError(t, err)
	assert.True(t, proc.Exists(mine))
}

func TestAForcedStopLeavesNoLockOfAGitThatHangsInAHook(t *testing.T) {
	t.Parallel()
	s := shipWithWorker(t)
	s.shell("git init -q && git commit -q --allow-empty -m first")
	s.Must("spawn", "bob", "--agent", "worker", "--worktree")
	s.WriteFile(".git/hooks/reference-transaction", "#!/bin/sh\nexec sleep 600\n")

	s.Must("stop", "--force")
	s.AwaitNoLeftovers()
	locks, err := s.Command("find", ".git", "-name", "*.lock").Output()
	require.NoError(t, err)
	assert.Empty(t, string(locks))
}

func TestAStopOnAFullDiskSaysWhatItCouldNotRecord(t *testing.T) {
	t.Parallel()
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		var disk *testkit.Disk
		s := shipWithWorker(t, func(s *ship) { disk = testkit.Mount(t, s.team.Root, 128<<20, 0) })
		s.awaitState("ann", team.Idle)
		s.freezeSupervisor()
		s.team.ReleaseRoom() // as if another program took that too
		disk.Fill()
		s.signal(s.supervisor(), syscall.SIGCONT)

		stop := s.gives(1, "could not be recorded", "stop")
		assert.NotContains(t, stop.Stderr, "has ended")
		s.stopsUnrecorded("no space left")

		disk.Free()
		s.resumes()
	})
}

func TestATeamOutlivesTheRemovalOfItsRunFolders(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		// Nothing outside the test is touched: the run folders get a disk of their own.
		base := fmt.Sprintf("/tmp/ciurma-%d", os.Getuid())
		testkit.Mount(t, base, 16<<20, 0)
		removeAll := func() {
			folders, _ := filepath.Glob(base + "/*")
			for _, folder := range folders {
				require.NoError(t, os.RemoveAll(folder))
			}
		}
		s := shipWithWorker(t)
		s.Must("spawn", "eve", "--agent", "command", "--", "sh", "-c",
			`until-file go; env -i HOME="$HOME" "$(command -v ciurma)" trust 2>refusal; echo done >>refusal; sleep 600`)
		eve := s.awaitState("eve", team.Working)
		server, runner := s.tmuxPID(eve.Pane, "#{pid}"), s.tmuxPID(eve.Pane, "#{pane_pid}")

		s.suspend(server)
		s.suspend(runner)
		removeAll()
		s.WriteFile("go", "")
		s.awaitFile("refusal", "done")
		s.signal(runner, syscall.SIGCONT)
		s.signal(server, syscall.SIGCONT)
		assert.Contains(t, s.file("refusal"), "only the user may")

		for range 2 {
			s.Await("the folders to be back", func() bool {
				sockets, _ := filepath.Glob(base + "/*/sock")
				callers, _ := filepath.Glob(base + "/*/caller.json")
				return len(sockets) == 4 && len(callers) == 3
			})
			s.Must("restart", "ann")
			removeAll()
		}

		s.freezeSupervisor()
		require.NoError(t, os.RemoveAll(fmt.Sprint(base, "/", s.supervisor())))
		s.gives(0, "team ship has ended", "stop --force")
		s.AwaitNoLeftovers()
	})
}

func TestAStopDoesNotMeanATeamWhoseMemberMerelyVisitsTheDirectory(t *testing.T) {
	t.Parallel()
	s := shipWithWorker(t)
	elsewhere := t.TempDir()
	s.Must("spawn", "eve", "--agent", "command", "--", "sh", "-c", `cd "$0"; sh -c 'echo here >"$0"; exec sleep 600' "$OLDPWD/visit"; :`, elsewhere)
	s.awaitFile("visit", "here")
	s.Setenv(team.EnvTeam, "")

	stop := s.Command("sh", "-c", `cd "$0" && exec ciurma stop`, elsewhere)
	said, err := stop.CombinedOutput()
	require.Error(t, err, "%s", said)
	assert.Contains(t, string(said), "no team is running in this directory")
	s.stop()
}

func TestAForcedStopSparesATeamAtTheSamePathInAContainer(t *testing.T) {
	t.Parallel()
	if platform.Mac {
		t.Skip("on macOS a path means the same to every process")
	}
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		s := shipWithWorker(t)
		supervisor, ann := s.supervisor(), s.awaitState("ann", team.Idle)

		stop := s.Command("unshare", "--mount", "sh", "-c", `mount -t tmpfs other "$0" && exec ciurma stop --force`, s.team.Root)
		said, err := stop.CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(said), "no such team")
		require.True(t, proc.Exists(supervisor) && proc.Exists(ann.PID))
		s.stop()
	})
}

func TestAForcedStopFindsASupervisorWhoseFilesWereMoved(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	s := shipWithWorker(t)
	supervisor := s.supervisor()
	s.freezeSupervisor()
	require.NoError(t, os.Rename(s.team.Root, s.team.Root+".old"))

	s.gives(1, "every process of team ship is gone, but", "stop --force")
	assert.False(t, proc.Exists(supervisor))
}

func TestAForcedStopFindsASupervisorWhoseRunFolderWasMoved(t *testing.T) {
	t.Parallel()
	needsLockHolders(t)
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		base := fmt.Sprintf("/tmp/ciurma-%d", os.Getuid())
		testkit.Mount(t, base, 16<<20, 0)
		s := shipWithWorker(t)
		supervisor := s.supervisor()
		s.freezeSupervisor()
		require.NoError(t, os.Rename(fmt.Sprint(base, "/", supervisor), base+"/trash"))

		s.gives(0, "team ship has ended", "stop --force")
		assert.False(t, proc.Exists(supervisor))
	})
}
