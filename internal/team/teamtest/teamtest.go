// Package teamtest makes a team that exists only on disk, for tests of rules
// that need no process.
package teamtest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"ciurma/internal/prose"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/tasks"
)

// A Fixture is a team whose locks the test holds, so that it counts as running.
type Fixture struct {
	team.Team
	Dir string // the project's folder

	t testing.TB
}

// New makes the team "shop", with a model-driven lead and teammates of those names.
func New(t testing.TB, teammates ...string) *Fixture {
	t.Helper()
	return At(t, team.Team{Root: t.TempDir(), Name: "shop"}, t.TempDir(), teammates...)
}

// At is New with a choice of team and folder.
func At(t testing.TB, at team.Team, dir string, teammates ...string) *Fixture {
	t.Helper()
	c := Of(t, at, dir)
	lock, err := c.HoldSupervisorLock()
	require.NoError(t, err)
	t.Cleanup(lock.Release)
	require.NoError(t, c.Create(t.Context(), team.Meta{SessionID: uuid.NewString(), Dir: dir, StartedAt: time.Now()}))
	for _, name := range append([]string{team.Lead}, teammates...) {
		c.AddMember(name, team.Model)
	}
	return c
}

// Of is a Fixture for a team that the test makes by other means.
func Of(t testing.TB, at team.Team, dir string) *Fixture { return &Fixture{Team: at, Dir: dir, t: t} }

// AddMember adds a new spawn that is idle, and returns it as an actor.
func (c *Fixture) AddMember(name string, kind team.Kind) team.Actor {
	c.t.Helper()
	require.NoError(c.t, c.Join(team.Member{
		Name: name, Spawn: uuid.NewString(), Agent: string(kind), Kind: kind, Dir: c.Dir, JoinedAt: time.Now(), Phase: team.PhaseRunning,
	}))
	require.NoError(c.t, c.ForgetReplaced(name))
	alive, err := c.HoldRunnerLock(name)
	require.NoError(c.t, err)
	c.t.Cleanup(alive.Release)
	require.NoError(c.t, c.SaveActivity(name, team.Activity{State: team.Idle}))
	return c.As(name)
}

// StopMember records that a member was shut down.
func (c *Fixture) StopMember(name string) {
	c.t.Helper()
	m, err := c.Member(name)
	require.NoError(c.t, err)
	m.Phase, m.Reason = team.PhaseStopped, "shut down"
	require.NoError(c.t, c.Save(m))
}

// As returns a member as an actor.
func (c *Fixture) As(name string) team.Actor {
	c.t.Helper()
	m, err := c.Member(name)
	require.NoError(c.t, err)
	return team.Actor{Team: c.Team, Name: name, Spawn: m.Spawn}
}

// User returns the user as an actor.
func (c *Fixture) User() team.Actor { return team.Actor{Team: c.Team, Name: team.User, Person: true} }

// Add has the user create a task, and returns its id.
func (c *Fixture) Add(subject string, e team.Edit) string {
	c.t.Helper()
	e.Subject = &subject
	task, err := c.User().AddTask(c.t.Context(), e)
	require.NoError(c.t, err)
	return task.ID
}

// StatusAndOwner returns a task's status and owner.
func (c *Fixture) StatusAndOwner(id string) (tasks.Status, string) {
	c.t.Helper()
	task, err := c.Task(id)
	require.NoError(c.t, err)
	return task.Status, task.Owner
}

// Unread returns a member's undelivered messages, in words.
func (c *Fixture) Unread(name string) (texts []string) {
	c.t.Helper()
	mail, err := c.Mail(name)
	require.NoError(c.t, err)
	for _, m := range mail {
		texts = append(texts, m.Sender()+": "+prose.Message(m.Text))
	}
	return texts
}

// Files returns the content of every file under the root, by path.
func (c *Fixture) Files() map[string]string {
	c.t.Helper()
	files := map[string]string{}
	require.NoError(c.t, filepath.WalkDir(c.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

// Write replaces a file under the root, as another program would.
func (c *Fixture) Write(path, content string) {
	c.t.Helper()
	path = filepath.Join(c.Root, path)
	require.NoError(c.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(c.t, os.WriteFile(path, []byte(content), 0o600))
}

// BreakWrites makes every change to the team fail as a write does, until mend is called.
func (c *Fixture) BreakWrites() (mend func()) {
	c.t.Helper()
	require.NoError(c.t, errors.Join(os.Remove(c.LockFile()), os.Mkdir(c.LockFile(), 0o700)))
	return func() { require.NoError(c.t, os.Remove(c.LockFile())) }
}

// AwaitLocked returns once someone holds the team's lock.
func (c *Fixture) AwaitLocked() {
	c.t.Helper()
	require.Eventually(c.t, func() bool {
		held, _ := statefile.IsHeld(c.LockFile())
		return held
	}, time.Minute, time.Millisecond)
}
