// Package testkit gives each test a world of its own: a scratch home, a
// project folder, a private tmux server and an environment built from nothing.
//
// A program started in a world inherits no key, finds no agent CLI that the
// test did not install, and reaches neither the default tmux server nor the
// real home. When the test ends, so does every process that still carries the
// world's environment. A world guards against accidents; it is no sandbox.
package testkit

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A World is the isolated environment of one test. Worlds share nothing, so their
// tests may run in parallel. A method that cannot do its job fails the test,
// and a test that fails, for whatever reason, shows every pane.
type World struct {
	Home string   // $HOME
	Dir  string   // the project folder, where commands start
	Env  []string // the whole environment of every command, as KEY=value

	t     testing.TB
	root  string
	shown sync.Once // logs the panes once, after a failure
}

// NewWorld makes a world that lasts until the test ends. The test fails if
// tmux is missing, or if any program in the world reports a data race.
func NewWorld(t testing.TB) *World {
	t.Helper()
	w := &World{t: t, root: shortTempDir(t)}
	t.Cleanup(w.end)
	w.Home = w.mkdir("home")
	w.Dir = w.mkdir("project")
	w.Env = w.environment()
	w.linkTools()
	w.keepPathInLoginShells()
	return w
}

// WriteFile writes a file, with the folders above it, and returns its path. A
// relative name starts at Dir. Content that begins with "#!" is executable.
func (w *World) WriteFile(name, content string) string {
	w.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.Dir, name)
	}
	require.NoError(w.t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(w.t, writeFile(name, content))
	return name
}

// shortTempDir avoids $TMPDIR, which on macOS is too long to hold a socket.
func shortTempDir(t testing.TB) string {
	t.Helper()
	tmp, err := filepath.EvalSymlinks("/tmp")
	require.NoError(t, err)
	dir, err := os.MkdirTemp(tmp, "cw")
	require.NoError(t, err)
	return dir
}

func (w *World) mkdir(name string) string {
	w.t.Helper()
	dir := filepath.Join(w.root, name)
	require.NoError(w.t, os.MkdirAll(dir, 0o700))
	return dir
}

// fatalf fails the test and shows the panes before any cleanup can close them.
func (w *World) fatalf(format string, args ...any) {
	w.t.Helper()
	w.t.Errorf(format, args...)
	w.showIfFailed()
	w.t.FailNow()
}

func (w *World) showIfFailed() {
	if w.t.Failed() {
		w.shown.Do(func() { w.t.Log("\n" + w.Screens()) })
	}
}

func (w *World) end() {
	w.showIfFailed()
	_, _ = w.tryTmux("kill-server") // There may be none.
	w.killProcesses()
	w.reportRaces()
	if err := os.RemoveAll(w.root); err != nil {
		w.t.Errorf("remove the world: %v", err)
	}
}

func (w *World) reportRaces() {
	reports, _ := filepath.Glob(w.raceLog() + ".*") // The pattern is well formed.
	for _, name := range reports {
		report, _ := os.ReadFile(name) // The file's existence is the failure.
		w.t.Errorf("a program in the world had a data race:\n%s", report)
	}
}

func (w *World) raceLog() string { return filepath.Join(w.root, "race") }
