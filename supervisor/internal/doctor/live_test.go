package doctor

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestACostIsTheMedianAndHasALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := func(times ...time.Duration) func() error {
			return func() error {
				time.Sleep(times[0])
				times = times[1:]
				return nil
			}
		}
		assert.Equal(t, Finding{OK, "call", "a call to the terminal takes 450.0 ms (the median of 3)"},
			callCost.measure(calls(time.Minute, time.Millisecond, 450*time.Millisecond)))
		assert.Regexp(t, `^{warn call .* 3000.0 ms .* over 2s`, callCost.measure(calls(3*time.Second, 0, time.Minute)))

		slow := func(*os.File) error { time.Sleep(time.Second); return nil }
		assert.Regexp(t, `^{warn flush .* 1000.0 ms .* faster disk`, checkFlush(flushCost, t.TempDir(), slow))
		refused := func(*os.File) error { return syscall.EINVAL }
		assert.Regexp(t, `^{warn barrier a barrier flush failed: invalid argument`, checkFlush(barrierCost, t.TempDir(), refused))
	})
}

func TestACloneThatFailsOrDoesNotRun(t *testing.T) {
	for want, share := range map[string]func(from, to string) error{
		"^{warn clone .*full copy":    func(_, _ string) error { return syscall.ENOTSUP },
		"^{skip clone .*another disk": func(_, _ string) error { return syscall.EXDEV },
		"^{warn clone .*does not run": func(_, to string) error { return os.WriteFile(to, nil, 0o600) },
	} {
		assert.Regexp(t, want, checkClone(t.Context(), t.TempDir(), share))
	}
}

func TestAnOrphanThatOutlivesTheTeamIsAFailureAndIsEnded(t *testing.T) {
	o := orphans{file: filepath.Join(t.TempDir(), "orphans")}
	assert.Equal(t, Skip, o.check().Level, "there were none to lose")

	var started []*exec.Cmd
	var listed string
	for _, seconds := range []string{"601", "601", "60"} { // the last is someone else's
		cmd := exec.CommandContext(t.Context(), "sleep", seconds)
		require.NoError(t, cmd.Start())
		started, listed = append(started, cmd), listed+strconv.Itoa(cmd.Process.Pid)+"\n"
	}
	require.NoError(t, os.WriteFile(o.file, []byte(listed), 0o600))
	o.find(t.Context())
	require.NoError(t, started[0].Process.Kill())
	require.Error(t, started[0].Wait())

	assert.Regexp(t, "^{fail orphans 1 of the 2 ", o.check())
	require.EqualError(t, started[1].Wait(), "signal: killed")
	require.NoError(t, started[2].Process.Signal(syscall.SIGTERM))
	assert.EqualError(t, started[2].Wait(), "signal: terminated")
}

func TestAReportHasNoHomeOrKey(t *testing.T) {
	target, home := t.TempDir(), filepath.Join(t.TempDir(), "ada")
	require.NoError(t, os.Symlink(target, home))
	resolved, err := filepath.EvalSymlinks(target)
	require.NoError(t, err)
	env := []string{"HOME=" + home + "/", "ANTHROPIC_API_KEY=sk-dummy-key", "https_proxy=http://ada:pw@proxy", "KEYTIMEOUT=1"}

	got := redact([]Finding{{Fail, "live", home + "/.claude, " + resolved + "/bin: sk-dummy-key refused 1 time by http://ada:pw@proxy"}}, env)

	assert.Equal(t, "~/.claude, ~/bin: $ANTHROPIC_API_KEY refused 1 time by $https_proxy", got[0].Detail)
}

func TestATestTeamThatCannotBeReadIsReportedWithTheCause(t *testing.T) {
	live := liveTeam{Team: teamtest.New(t).Team}
	require.NoError(t, live.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Version = 99
		return nil
	}))
	assert.ErrorContains(t, live.remove(t.Context()), "made by a newer ciurma")
}
