package statefile

import (
	"io/fs"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lockedTarget returns a file whose lock directory was made age ago.
func lockedTarget(t *testing.T, mode fs.FileMode, age time.Duration) string {
	t.Helper()
	target := fileWith(t, "")
	require.NoError(t, os.Mkdir(target+".lock", mode))
	require.NoError(t, os.Chtimes(target+".lock", time.Time{}, time.Now().Add(-age)))
	return target
}

func TestDirLockedHoldsTheDirectoryOnlyMeanwhile(t *testing.T) {
	target := fileWith(t, "")
	err := DirLocked(target, func() error {
		assert.DirExists(t, target+".lock")
		return assert.AnError
	})
	assert.Same(t, assert.AnError, err)
	assert.NoDirExists(t, target+".lock")
}

func TestALockDirectoryIsBrokenOnlyIfItsMakerIsDeadOrItIsStale(t *testing.T) {
	for name, tt := range map[string]struct {
		mode                  fs.FileMode
		age                   time.Duration
		teamWait, outsideWait time.Duration
	}{
		"an outside writer's":    {outsideMode, 0, 0, 0},
		"a team writer's":        {teamMode, 0, 0, teamGoesFirst},
		"the first release's":    {legacyMode, 0, 0, staleAfter},
		"another program's, old": {0o755, 11 * time.Second, 0, 0},
		"another program's, new": {0o700, 8 * time.Second, 2 * time.Second, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				for w, wait := range map[Writer]time.Duration{{inTeam: true}: tt.teamWait, {}: tt.outsideWait} {
					start := time.Now()
					require.NoError(t, DirLockedBy(w, lockedTarget(t, tt.mode, tt.age), nothing))
					assert.Equal(t, wait, time.Since(start).Round(50*time.Millisecond), "%+v", w)
				}
			})
		})
	}
}

// The first release breaks a lock directory at once if its permissions are 0500.
func TestTheFirstReleaseBreaksATeamWritersLockAndNotAnOutsideWriters(t *testing.T) {
	for w, want := range map[Writer]fs.FileMode{{inTeam: true}: fs.ModeSticky | 0o500, {}: 0o400} {
		target := fileWith(t, "")
		require.NoError(t, DirLockedBy(w, target, func() error {
			info, err := os.Lstat(target + ".lock")
			require.NoError(t, err)
			assert.Equal(t, want, info.Mode()&(fs.ModePerm|fs.ModeSticky))
			return nil
		}))
	}
}

func TestDirLockedWaitsForALiveHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		target := lockedTarget(t, 0o755, 0)
		result := make(chan error, 1)
		go func() { result <- DirLocked(target, nothing) }()

		synctest.Wait()
		require.Empty(t, result)
		require.NoError(t, os.Remove(target+".lock"))
		assert.NoError(t, <-result)
	})
}

func TestDirLockedGivesUpOnALockThatStaysFresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		target := lockedTarget(t, 0o755, -time.Hour)
		err := DirLocked(target, nothing)
		assert.ErrorContains(t, err, "another program has held it for 12s; try again, or remove "+target+".lock")
		assert.DirExists(t, target+".lock")
	})
}
