package testkit

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWorldInheritsNothing(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "secret")
	t.Setenv("TMUX", "/secret,1,0")
	w := NewWorld(t)
	w.Setenv("LANG", "C")

	out, err := w.Command("env").Output()

	require.NoError(t, err)
	assert.NotContains(t, string(out), "secret")
	assert.Subset(t, strings.Split(string(out), "\n"), []string{"HOME=" + w.Home, "LANG=C"})
}

func TestAgentInASystemFolderIsHidden(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.WriteFile("system/claude", "#!/bin/sh\n")
	w.WriteFile("system/greet", "#!/bin/sh\n")

	w.Setenv("PATH", w.withoutHidden(filepath.Join(w.Dir, "system")))

	require.NoError(t, w.Command("greet").Run())
	require.ErrorIs(t, w.Command("claude").Run(), exec.ErrNotFound)
}

func TestLoginShellKeepsTheWorldsPath(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	pane := w.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}")

	w.Tmux("send-keys", "-t", pane, `echo "[$PATH]"`, "Enter")

	w.AwaitScreen(pane, "["+w.Getenv("PATH")+"]")
}

func TestEachWorldHasItsOwnTmux(t *testing.T) {
	t.Parallel()
	one, other := NewWorld(t), NewWorld(t)

	require.NoError(t, one.Command("tmux", "new-session", "-d", "echo ahoy; cat").Run())

	one.AwaitScreen("%0", "ahoy")
	assert.Equal(t, "ahoy", strings.TrimSpace(one.Screen("%0")))
	assert.Contains(t, one.Screens(), "pane %0 ────\nahoy")
	assert.Empty(t, other.Panes())
}

func TestNothingOutlivesAWorld(t *testing.T) {
	t.Parallel()
	var w *World
	t.Run("a test that leaves a daemon and a server", func(t *testing.T) {
		w = NewWorld(t)
		w.Tmux("start-server", ";", "set-option", "-s", "exit-empty", "off")
		require.NoError(t, w.Command("sh", "-c", "sleep 600 &").Run())
		w.Await("the daemon alone to be a leftover", func() bool {
			left := w.Leftovers()
			return len(left) == 1 && left[0].Args[0] == "sleep"
		})
	})

	all, err := listProcesses()
	require.NoError(t, err)
	assert.False(t, slices.ContainsFunc(all, w.owns))
	assert.NoDirExists(t, w.root)
}

func TestRaceReportFailsTheTest(t *testing.T) {
	t.Parallel()
	spy := &errorSpy{TB: t}
	t.Run("a test whose program races", func(t *testing.T) {
		spy.TB = t
		w := NewWorld(spy)
		_, log, _ := strings.Cut(w.Getenv("GORACE"), "log_path=")
		w.WriteFile(log+".123", "WARNING: DATA RACE")
	})

	assert.Contains(t, spy.errors, "WARNING: DATA RACE")
}

// errorSpy keeps a test's errors instead of failing it.
type errorSpy struct {
	testing.TB
	errors string
}

func (s *errorSpy) Errorf(format string, args ...any) { s.errors += fmt.Sprintf(format, args...) }
