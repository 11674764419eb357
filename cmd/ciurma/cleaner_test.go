package main_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"ciurma/internal/rundir"
	"ciurma/internal/team"
)

// regularFiles returns the content of those in some run folders, by path.
func regularFiles(dirs ...rundir.Dir) map[string]string {
	files := map[string]string{}
	for _, dir := range dirs {
		_ = filepath.WalkDir(string(dir), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".log") { // a log has served once its process is up
				content, _ := os.ReadFile(path)
				files[path] = string(content)
			}
			return nil
		})
	}
	return files
}

func TestATeamOutlivesTheNightlyCleaner(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.Must("spawn", "ana", "--agent", "claude")
	runner := rundir.Of(s.tmuxPID(s.awaitState("ana", team.Idle).Pane, "#{pane_pid}"))
	dirs := []rundir.Dir{runner, rundir.Of(s.supervisor())}
	settings := runner.File("run/settings.json")
	files := regularFiles(dirs...)
	require.Contains(t, files, settings)
	awaitFiles := func() {
		t.Helper()
		s.Await("the files to be back", func() bool { return assert.ObjectsAreEqual(files, regularFiles(dirs...)) })
	}

	// Files are marked as used before they are three days old.
	old := time.Now().Add(-48 * time.Hour)
	aged := []string{settings, dirs[0].LockFile(), dirs[1].LockFile()}
	for _, path := range aged {
		require.NoError(t, os.Chtimes(path, old, old))
	}
	for _, path := range aged {
		s.Await(path+" to be marked as used", func() bool {
			var stat unix.Stat_t
			return unix.Stat(path, &stat) == nil && stat.Atim.Sec > old.Unix()
		})
	}

	// They come back if they go anyway: one alone, or all.
	require.NoError(t, os.Remove(settings))
	awaitFiles()
	for path := range files {
		require.NoError(t, os.Remove(path))
	}
	awaitFiles()

	// The same goes for those of the next run.
	s.Must("restart", "ana")
	files = regularFiles(dirs...)
	require.NoError(t, os.Remove(settings))
	awaitFiles()
	s.stop()
}

func TestAHookReachesARunnerThatHasLostItsFiles(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.Must("spawn", "eve", "--agent", "command", "--", "sh", "-c", `until-file go; ciurma hook </dev/null 2>said; echo "exit $?" >>said; sleep 600`)
	eve := s.awaitState("eve", team.Working)
	server, runner := s.tmuxPID(eve.Pane, "#{pid}"), s.tmuxPID(eve.Pane, "#{pane_pid}")

	s.suspend(server) // or it would continue the runner
	s.suspend(runner)
	for path := range regularFiles(rundir.Of(runner)) {
		require.NoError(t, os.Remove(path))
	}
	s.WriteFile("go", "")
	s.awaitFile("said", "exit")
	s.signal(runner, syscall.SIGCONT)
	s.signal(server, syscall.SIGCONT)

	assert.Equal(t, "exit 0\n", s.file("said"))
	s.stop()
}
