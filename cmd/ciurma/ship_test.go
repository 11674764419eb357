package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/outputlog"
	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// A ship is a world with the team "ship" in it, watched from outside.
type ship struct {
	*testkit.World
	t    *testing.T
	team team.Team
}

// newShip makes the world, and leaves the start to the test.
func newShip(t *testing.T) *ship {
	t.Helper()
	w := testkit.NewWorld(t)
	w.InstallCiurma()
	installProps(w)
	w.Setenv(team.EnvTeam, "ship")
	return &ship{World: w, t: t, team: team.Team{Root: filepath.Join(w.Home, ".claude"), Name: "ship"}}
}

func (s *ship) installStandIn() {
	s.t.Helper()
	s.Link("claude", s.WriteFile(filepath.Join(s.Home, "props", "claude"), standInClaude))
}

// launchedShip is a detached team whose lead is a shell, and which can spawn the stand-in.
func launchedShip(t *testing.T) *ship {
	t.Helper()
	s := newShip(t)
	s.installStandIn()
	s.Must("start", "--detach", "--agent", "command")
	return s
}

// begin starts a ciurma command, and returns the way to wait for its result.
func (s *ship) begin(args ...string) (finish func() testkit.Result) {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.Command("ciurma", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(s.t, cmd.Start())
	return func() testkit.Result {
		s.t.Helper()
		s.awaitDeath(cmd.Process.Pid)
		if err := cmd.Wait(); err != nil {
			require.ErrorAs(s.t, err, new(*exec.ExitError))
		}
		return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

// member is one row of 'ciurma status', or the zero row if there is no such member.
func (s *ship) member(name string) team.MemberStatus {
	status, _ := s.team.Status(s.t.Context()) // a team that is not there yet has no rows
	if i := slices.IndexFunc(status.Members, func(m team.MemberStatus) bool { return m.Name == name }); i >= 0 {
		return status.Members[i]
	}
	return team.MemberStatus{}
}

// awaitState also waits for the process and the pane of a member that is alive.
func (s *ship) awaitState(name string, state team.State) (m team.MemberStatus) {
	s.t.Helper()
	s.Await(name+" to be "+string(state), func() bool {
		m = s.member(name)
		return m.State == state && (!state.Alive() || m.PID > 0 && m.Pane != "")
	})
	return m
}

func (s *ship) awaitTeam(condition team.Condition) {
	s.t.Helper()
	s.Await("the team to be "+string(condition), func() bool {
		v, _ := s.team.View()
		return v.Condition == condition
	})
}

func (s *ship) awaitDeath(pid int) {
	s.t.Helper()
	s.Await("a process to end", func() bool { return !proc.Exists(pid) })
}

func (s *ship) awaitPanes(n int) {
	s.t.Helper()
	s.Await("the right number of panes", func() bool { return len(s.Panes()) == n })
}

func (s *ship) awaitOutput(name, text string) {
	s.t.Helper()
	s.Await(name+" to print "+text, func() bool { return strings.Contains(outputlog.Read(s.team.OutputFile(name)), text) })
}

// awaitFile returns once a file of the project holds the text.
func (s *ship) awaitFile(name, text string) {
	s.t.Helper()
	s.Await(name+" to hold "+text, func() bool { return strings.Contains(s.file(name), text) })
}

func (s *ship) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.Dir, name)) // one that is missing is empty
	return string(content)
}

func (s *ship) remove(name string) {
	s.t.Helper()
	require.NoError(s.t, os.RemoveAll(filepath.Join(s.Dir, name)))
}

func (s *ship) signal(pid int, sig syscall.Signal) {
	s.t.Helper()
	require.Greater(s.t, pid, 1)
	require.NoError(s.t, syscall.Kill(pid, sig))
}

func (s *ship) supervisor() int {
	s.t.Helper()
	meta, err := s.team.Meta()
	require.NoError(s.t, err)
	return meta.Supervisor
}

// toldLead returns what ciurma itself has put in the lead's inbox about a member.
func (s *ship) toldLead(name string) (texts []string) {
	mail, _ := s.team.Mail(team.Lead) // one that cannot be read tells nothing
	for _, m := range mail {
		if m.From == team.System && strings.HasPrefix(m.Text, name+" ") {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// taskOwner returns the owner of the team's first task.
func (s *ship) taskOwner() string {
	s.t.Helper()
	task, err := s.team.Task("1")
	require.NoError(s.t, err)
	return task.Owner
}

// stop ends the team, and checks that nothing is left once that has returned.
func (s *ship) stop() {
	s.t.Helper()
	s.Must("stop")
	s.AwaitNoLeftovers()
	require.NoDirExists(s.t, filepath.Dir(s.team.InboxDir()))
}

// own returns a path in the folder that ciurma keeps for the team.
func (s *ship) own(elem ...string) string {
	return filepath.Join(s.team.Root, "ciurma", s.team.Name, filepath.Join(elem...))
}

// suspend stops a process, and returns what ciurma's remarks call it.
func (s *ship) suspend(pid int) (name string) {
	s.t.Helper()
	s.signal(pid, syscall.SIGSTOP)
	s.Await("a process to be suspended", func() bool { return proc.Suspended(pid) })
	return fmt.Sprintf("the suspended process %d", pid)
}

func (s *ship) tmuxPID(pane, format string) int {
	s.t.Helper()
	pid, err := strconv.Atoi(s.format(pane, format))
	require.NoError(s.t, err)
	return pid
}

func (s *ship) format(pane, format string) string {
	s.t.Helper()
	return s.Tmux("display-message", "-p", "-t", pane, format)
}

func (s *ship) shell(script string) {
	s.t.Helper()
	output, err := s.Command("sh", "-c", script).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
}
