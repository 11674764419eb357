package agenttest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/testkit"
	"ciurma/supervisor/internal/agent"
)

// workerClauses are for a member that runs tasks' commands. Its program is a
// helper of its own driver, so it needs no stand-in.
func workerClauses(t *testing.T, driver agent.Driver) {
	for name, command := range map[string]string{"completed": "true", "failed": "false"} {
		t.Run("a turn ends once when its task is "+name, func(t *testing.T) {
			r := newWorkerRig(t, driver)
			r.addTask(command)
			assert.Contains(t, Next[agent.TurnEnded](r.host).Answer, name)
			r.requireNoMoreEnds()
		})
	}
	t.Run("a task's command is a call", func(t *testing.T) {
		r := newWorkerRig(t, driver)
		r.addTask("exit 3")
		call := Next[agent.ToolCalled](r.host)
		assert.Equal(t, "exit 3", call.Detail)
		r.host.Await(agent.ToolEnded{ID: call.ID, Outcome: team.CallFailed})
		Next[agent.TurnEnded](r.host)
	})
	t.Run("a turn ends once when interrupted", func(t *testing.T) {
		r := newWorkerRig(t, driver)
		pid := r.beginLongTask()
		require.NoError(t, r.session.Interrupt(t.Context()))
		assert.Equal(t, agent.CtrlC, r.host.Typed())
		require.NoError(t, syscall.Kill(pid, syscall.SIGTERM)) // for the terminal's SIGINT, which a test may have inherited as ignored
		Next[agent.TurnEnded](r.host)
		r.requireNoMoreEnds()
	})
	t.Run("no key is typed while idle", func(t *testing.T) {
		r := newWorkerRig(t, driver)
		require.NoError(t, r.session.Interrupt(t.Context()))
		assert.Empty(t, r.host.Typed())
	})
	t.Run("mail is persisted once it is shown", func(t *testing.T) {
		r := newWorkerRig(t, driver)
		require.NoError(t, r.session.Deliver(t.Context(), Mail("a", "b")))
		r.host.Await(agent.MailPersisted{IDs: []string{"a", "b"}})
	})
}

// A workerRig is a worker that is ready, in a team on disk.
type workerRig struct {
	t       *testing.T
	team    *teamtest.Fixture
	host    *Host
	session agent.Session
}

func newWorkerRig(t *testing.T, driver agent.Driver) *workerRig {
	r := &workerRig{t: t, team: teamtest.New(t), host: NewHost(t)}
	spec := teammate(t, driver)
	screen, err := os.Create(filepath.Join(spec.Scratch, "screen"))
	require.NoError(t, err)
	requireArrival(r.host, func(text string) bool {
		shown, _ := os.ReadFile(screen.Name()) // if it cannot be read, nothing has arrived
		return strings.Contains(string(shown), text)
	})
	r.session, err = driver.Start(t.Context(), spec, r.host)
	require.NoError(t, err)

	require.Implements(t, (*agent.Helper)(nil), driver)
	helpers := NewHelpers(t, driver.(agent.Helper), r.session)
	call := agent.HelperCall{Name: r.session.Command().Argv[1], Actor: r.team.AddMember(spec.Member.Name, team.Worker), Stdout: screen}
	exited := make(chan error, 1)
	go func() {
		_, err := helpers.Run(t.Context(), call)
		exited <- err
	}()
	t.Cleanup(func() {
		assert.NoError(t, Receive(t, exited, "the worker to exit"))
		screen.Close()
	})
	r.host.Await(agent.Ready{})
	return r
}

func (r *workerRig) addTask(command string) {
	r.t.Helper()
	r.team.Add("a task", team.Edit{Run: &command})
}

// beginLongTask returns the process of a task that runs until it is ended.
func (r *workerRig) beginLongTask() (pid int) {
	r.t.Helper()
	file := filepath.Join(Scratch(r.t), "pid")
	r.addTask("echo $$ >" + file + "; exec sleep 600")
	r.host.Await(agent.State{State: team.Working})
	require.Eventually(r.t, func() bool {
		text, _ := os.ReadFile(file) // not written yet
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	}, testkit.Timeout, time.Millisecond, "the task's command runs")
	return pid
}

// requireNoMoreEnds runs one more turn, and checks that the first has ended just once.
func (r *workerRig) requireNoMoreEnds() {
	r.t.Helper()
	r.addTask("true")
	Next[agent.TurnEnded](r.host)
	require.Len(r.t, Reported[agent.TurnEnded](r.host), 2)
}
