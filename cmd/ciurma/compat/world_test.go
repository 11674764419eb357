//go:build compat

package compat_test

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

const (
	teamName = "shop"
	refused  = 3 // an exit code
)

// A world is a scratch git repository with one ciurma installed.
type world struct {
	*testkit.World
	t *testing.T
}

func newWorld(t *testing.T, binary string) *world {
	t.Helper()
	w := &world{World: testkit.NewWorld(t), t: t}
	w.Link("ciurma", binary)
	w.Setenv("CIURMA_TEAM", teamName)
	w.git(w.Dir, "init")
	w.git(w.Dir, "commit", "--allow-empty", "--message", "Begin")
	return w
}

//go:embed testdata/claude.sh
var standInClaude string

func (w *world) installStandInClaude() {
	w.t.Helper()
	w.Link("claude", w.WriteFile(filepath.Join(w.Home, "claude"), standInClaude))
}

// startTeam starts a team whose lead is a shell.
func (w *world) startTeam(flags ...string) {
	w.t.Helper()
	w.Must(append([]string{"start", "--detach", "--agent", "command"}, flags...)...)
}

// stateFile returns a path under the folder that holds the teams.
func (w *world) stateFile(elements ...string) string {
	return filepath.Join(w.Home, ".claude", filepath.Join(elements...))
}

func (w *world) git(dir string, args ...string) {
	w.t.Helper()
	cmd := w.Command("git", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(w.t, err, "git %q: %s", args, out)
}

// commit adds a file to the branch of a worktree.
func (w *world) commit(worktree, file string) {
	w.t.Helper()
	w.WriteFile(filepath.Join(worktree, file), file)
	w.git(worktree, "add", file)
	w.git(worktree, "commit", "--message", "Add "+file)
}

// decode runs a command with --json, and stores its output in v.
func (w *world) decode(v any, args ...string) {
	w.t.Helper()
	out := w.Must(append(args, "--json")...)
	require.NoError(w.t, json.Unmarshal([]byte(out), v), "ciurma %s printed %s", strings.Join(args, " "), out)
}

// A status is as much of 'ciurma status' as the tests act on.
type status struct {
	State   string
	Members []member
}

type member struct {
	Name, State, Pane, Task string
	PID                     int
	Worktree                struct {
		Path, Branch       string
		Ahead, Uncommitted int
	}
}

func (w *world) status() (s status) {
	w.t.Helper()
	w.decode(&s, "status")
	return s
}

// member returns the zero member if the team has none by that name.
func (w *world) member(name string) member {
	w.t.Helper()
	for _, m := range w.status().Members {
		if m.Name == name {
			return m
		}
	}
	return member{}
}

func (w *world) awaitTeam(state string) {
	w.t.Helper()
	w.Await("the team to be "+state, func() bool { return w.status().State == state })
}

func (w *world) awaitMember(name, state string) {
	w.t.Helper()
	w.Await(name+" to be "+state, func() bool { return w.member(name).State == state })
}

func (w *world) awaitTask(id, state string) {
	w.t.Helper()
	w.Await("task "+id+" to be "+state, func() bool {
		var task struct{ Status string }
		w.decode(&task, "task", "show", id)
		return task.Status == state
	})
}
