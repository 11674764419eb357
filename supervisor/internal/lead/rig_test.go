package lead

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/panes"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

var crash = runner.Exit{Cause: "exit status 3", Code: 3}

// A rig is a real supervisor on real files, with a fake machine and a fake clock.
type rig struct {
	*machine
	*teamtest.Fixture
	t        *testing.T
	config   Config
	terminal panes.Backend // in place of the machine's, if set
	s        *supervisor
	bells    [2]chan struct{}
	ending   func() Ending // waits for the team's end
}

// withTeam runs a test on a team whose lead is up.
func withTeam(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	withRig(t, func(t *testing.T, r *rig) {
		r.start()
		test(t, r)
	})
}

// withRig leaves the start to the test.
func withRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		at, dir, bin := team.Team{Root: t.TempDir(), Name: "shop"}, t.TempDir(), t.TempDir()
		require.NoError(t, os.Symlink("/bin/sh", filepath.Join(bin, "claude"))) // looked for, and never run
		test(t, &rig{machine: newMachine(), Fixture: teamtest.Of(t, at, dir), t: t, config: Config{
			Team: at, Meta: team.Meta{SessionID: uuid.NewString(), Dir: dir}, Env: []string{"PATH=" + bin}, Terminal: terminals.Choice{Mode: "fake"},
			Lead: team.Member{Name: team.Lead, Spawn: uuid.NewString(), Agent: "claude", Kind: team.Model, Dir: dir, JoinedAt: time.Now()},
		}})
	})
}

// start does what Run does, on the machine. The team ends with the test at the latest.
func (r *rig) start() {
	r.t.Helper()
	s := newSupervisor(r.t.Context(), r.config)
	s.runners, s.console, s.panes = r.machine, r.machine, cmp.Or[panes.Backend](r.terminal, r.machine)
	r.set(func() { r.supervisor = s })
	var err error
	s.lock, err = s.Team.HoldSupervisorLock()
	require.NoError(r.t, err)
	require.NoError(r.t, s.loadSettings())
	require.NoError(r.t, s.openTeam())

	r.s, r.bells = s, [2]chan struct{}{make(chan struct{}, 1), make(chan struct{}, 1)}
	changed := changes{team: r.bells[0], tasks: r.bells[1]}
	r.ending = later(r.t, func() (Ending, error) {
		defer func() { s.lock.Release() }()
		return s.run(changed, func() {})
	}).value
	ending := r.ending
	r.t.Cleanup(func() { ending() })
	synctest.Wait()
}

// resume starts a new supervisor for the team, which must have none.
func (r *rig) resume() {
	r.t.Helper()
	r.config.Resume, r.config.Lead = true, r.record(team.Lead)
	r.start()
}

// wait lets time pass, after ringing the bells that a change of the files would.
func (r *rig) wait(d time.Duration) {
	synctest.Wait()
	for _, b := range r.bells {
		bell.Nudge(b)
	}
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) trySpawn(ctx context.Context, request control.SpawnRequest) (control.Spawned, error) {
	return r.s.spawn(ctx, r.As(team.Lead), request)
}

func (r *rig) spawnAsUser(request control.SpawnRequest) {
	r.t.Helper()
	_, err := r.s.spawn(r.t.Context(), r.User(), request)
	require.NoError(r.t, err)
}

func (r *rig) spawnIdle(name string) {
	r.t.Helper()
	_, err := r.trySpawn(r.t.Context(), control.SpawnRequest{Name: name})
	require.NoError(r.t, err)
}

// spawn adds a model-driven teammate that has claimed a task, and returns the task's id.
func (r *rig) spawn(name string) (task string) {
	r.t.Helper()
	r.spawnIdle(name)
	task = r.Add("the work of "+name, team.Edit{})
	_, err := r.As(name).Claim(r.t.Context(), task)
	require.NoError(r.t, err)
	return task
}

func (r *rig) stop(force bool) {
	r.t.Helper()
	_, err := r.s.stop(r.t.Context(), r.User(), force)
	require.NoError(r.t, err)
	r.ending()
}

func (r *rig) record(name string) team.Member {
	r.t.Helper()
	m, err := r.Member(name)
	require.NoError(r.t, err)
	return m
}

// status returns a member's state and reason, as 'ciurma status' gives them.
func (r *rig) status(name string) string {
	r.t.Helper()
	synctest.Wait()
	v, err := r.View()
	require.NoError(r.t, err)
	p := v.Member(name)
	if p.Reason == "" {
		return string(p.State)
	}
	return string(p.State) + ": " + p.Reason
}

func (r *rig) owner(task string) string {
	r.t.Helper()
	_, owner := r.StatusAndOwner(task)
	return owner
}

// A call is a request that is under way.
type call[T any] struct {
	t      *testing.T
	done   chan struct{}
	result T
	err    error
}

// later makes a call that has to wait for something, and returns when it does.
func later[T any](t *testing.T, fn func() (T, error)) *call[T] {
	c := &call[T]{t: t, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.result, c.err = fn()
	}()
	synctest.Wait()
	return c
}

func (c *call[T]) error() error {
	<-c.done
	return c.err
}

func (c *call[T]) value() T {
	c.t.Helper()
	require.NoError(c.t, c.error())
	return c.result
}
