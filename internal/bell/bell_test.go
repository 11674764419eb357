package bell_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"ciurma/internal/bell"
	"ciurma/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// timeout is less than the slow recheck, which would wake any watcher.
const timeout = 20 * time.Second

// awaitChange sleeps as a reader does, and looks only when it is woken.
func awaitChange(t *testing.T, rung <-chan struct{}, changed func() bool) {
	t.Helper()
	for deadline := time.After(timeout); ; {
		select {
		case <-rung:
			if changed() {
				return
			}
		case <-deadline:
			require.FailNow(t, "the watcher was not woken")
		}
	}
}

func atOnce() bool { return true }

func TestARingWakesEveryWatcher(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bell")
	first, second := bell.Watch(t.Context(), path), bell.Watch(t.Context(), path+"2", path)

	bell.Ring(path)

	awaitChange(t, first, atOnce)
	awaitChange(t, second, atOnce)
}

func TestNoRingIsMissed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bell")
	rung := bell.Watch(t.Context(), path)
	for range 200 {
		go bell.Ring(path)
		awaitChange(t, rung, atOnce)
	}
}

func TestAnotherBellInTheFolderWakesNobody(t *testing.T) {
	dir := t.TempDir()
	mine, theirs := bell.Watch(t.Context(), dir+"/mine"), bell.Watch(t.Context(), dir+"/theirs")

	bell.Ring(dir + "/theirs")

	awaitChange(t, theirs, atOnce)
	assert.Empty(t, mine)
}

func TestABellThatIsRemovedIsMadeAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bell")
	rung := bell.Watch(t.Context(), path)

	require.NoError(t, os.Remove(path))

	awaitChange(t, rung, func() bool { _, err := os.Stat(path); return err == nil })
	bell.Ring(path)
	awaitChange(t, rung, atOnce)
}

func TestABellWhoseFolderComesLaterIsFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "later", "bell")
	rung := bell.Watch(t.Context(), path)

	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))

	awaitChange(t, rung, func() bool { _, err := os.Stat(path); return err == nil })
}

func TestAFolderWakesItsWatcherWithNoBell(t *testing.T) {
	dir := t.TempDir()
	rung := bell.WatchFolders(t.Context(), dir)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "mail"), nil, 0o600))

	awaitChange(t, rung, atOnce)
}

func TestPollingIsLoggedOnce(t *testing.T) {
	readLog := testkit.CaptureLog(t)
	changes := bell.WatchFolders(t.Context(), filepath.Join(t.TempDir(), "missing"))
	<-changes
	<-changes
	assert.Equal(t, 1, strings.Count(readLog(), "msg=fallback to=polling"))
}
