package inline_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/panes/inline"
	"ciurma/panes/internal/panetest"
)

func newConsole(t testing.TB, opts inline.Options) *inline.Console {
	t.Helper()
	c, err := inline.New(opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Shut()) })
	return c
}

// onPTY returns a console and the far end of its terminal.
func onPTY(t testing.TB) (*inline.Console, *os.File) {
	t.Helper()
	far, tty, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() { _ = tty.Close() })
	c := newConsole(t, inline.Options{In: tty, Out: tty, Env: []string{"PATH=/usr/bin:/bin"}})
	t.Cleanup(func() { _ = far.Close() })
	return c, far
}

func awaitFile(w *testkit.World, path string) string {
	var content []byte
	w.Await(path, func() bool {
		content, _ = os.ReadFile(path)
		return bytes.HasSuffix(content, []byte("\n"))
	})
	return strings.TrimSpace(string(content))
}

func TestContract(t *testing.T) {
	t.Parallel()
	panetest.Run(t, func(t *testing.T) panetest.Fixture {
		c, _ := onPTY(t)
		panetest.Open(t, c, "team-lead")
		return panetest.Fixture{Backend: c, Focused: c.Focused, Label: c.LabelOf}
	})
}

func TestNewSaysWhatIsWrong(t *testing.T) {
	_, err := inline.New(inline.Options{Key: "F5"})
	require.ErrorContains(t, err, "such as ctrl+]")
	require.Equal(t, err, inline.CheckKey("F5"))
	require.NoError(t, inline.CheckKey(""))

	null, err := os.Open(os.DevNull)
	require.NoError(t, err)
	defer null.Close()
	for _, opts := range []inline.Options{{In: null, Out: null}, {In: null}, {Out: null}} {
		_, err = inline.New(opts)
		require.ErrorContains(t, err, "must both be a terminal")
	}
}

func TestOutputPassesByteForByte(t *testing.T) {
	t.Parallel()
	want := strings.Repeat("é\xff\x00\x1b[1m日\n\x1b]0;t\a\x1b[?1049h\x1b[3J\x1b[?1049l\x1bPq#0\x1b\\", 20) +
		"\x1b]1337;" + strings.Repeat("A", 200<<10) + "\a" + numbered(1, 30_000)
	file := filepath.Join(t.TempDir(), "output")
	require.NoError(t, os.WriteFile(file, []byte(want), 0o600))
	c, far := onPTY(t)
	_, err := c.Open(t.Context(), shell("lead", `stty raw; exec cat "$1"`, file))
	require.NoError(t, err)

	const saveTitle = "\x1b[22;0t"
	got := make([]byte, len(saveTitle+want))
	_, err = io.ReadFull(far, got)
	require.NoError(t, err)
	assert.True(t, saveTitle+want == string(got), "the output was changed")
}

func TestALostTerminalHoldsNothingUp(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	c, far := onPTY(t)
	lead := openFakeProgram(t, w, c, "lead")
	require.NoError(t, far.Close())
	lead.say(numbered(1, 20_000))
	lent := false
	c.Lend(func() { lent = true })
	assert.True(t, lent)
	assert.NoError(t, c.Shut())
}

func TestShutDoesNotWaitForASlowTerminalToCatchUp(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	c, far := onPTY(t)
	const backlog = 1 << 20
	printed := filepath.Join(t.TempDir(), "printed")
	_, err := c.Open(t.Context(), shell("lead", `head -c "$1" /dev/zero | tr '\0' x; echo >"$2"; exec cat`, strconv.Itoa(backlog), printed))
	require.NoError(t, err)
	awaitFile(w, printed)

	taken, buf := 0, make([]byte, 4096)
	readSlowly := func() {
		n, err := far.Read(buf)
		require.NoError(t, err)
		taken += n
	}
	for taken < 32<<10 {
		readSlowly() // so that it no longer counts as stalled
	}
	shut := make(chan error, 1)
	go func() { shut <- c.Shut() }()
	for tick := time.Tick(100 * time.Millisecond); len(shut) == 0; <-tick {
		require.Less(t, taken, backlog-128<<10, "Shut is still waiting, and the terminal has all but caught up")
		readSlowly()
	}
	assert.NoError(t, <-shut)
}

func TestHeadlessPanesHaveASizeAndAnswers(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	lead := openFakeProgram(t, w, newConsole(t, inline.Options{Env: w.Env}), "lead")
	lead.say("\x1b[999;999H\x1b[6n")
	assert.Equal(t, "\x1b[40;120R", lead.input())
}

func TestCloseReapsTheProgram(t *testing.T) {
	t.Parallel()
	for name, trap := range map[string]string{"that obeys": "", "that ignores the hang-up": "trap '' HUP;"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testkit.NewWorld(t)
			c := newConsole(t, inline.Options{Env: w.Env})
			file := filepath.Join(w.Dir, "pid")
			openFakeProgram(t, w, c, "lead")
			pane, err := c.Open(t.Context(), shell("alice", trap+`echo $$ >"$1"; exec sleep 600`, file))
			require.NoError(t, err)
			pid, err := strconv.Atoi(awaitFile(w, file))
			require.NoError(t, err)
			require.NoError(t, c.Close(t.Context(), pane))
			assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
		})
	}
}

func TestAPaneEndsThoughADescendantKeepsItsPTY(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	c := newConsole(t, inline.Options{Env: w.Env})
	openFakeProgram(t, w, c, "lead")
	_, err := c.Open(t.Context(), shell("alice", `trap '' HUP; sleep 600 &`))
	require.NoError(t, err)
	w.Await("the pane to go", func() bool {
		list, err := c.List(t.Context())
		return err == nil && len(list) == 0
	})
}

func TestNothingOpensAfterShut(t *testing.T) {
	c := newConsole(t, inline.Options{})
	require.NoError(t, c.Shut())
	_, err := c.Open(t.Context(), shell("lead", ":"))
	assert.ErrorContains(t, err, "has been shut")
}

func BenchmarkShownOutput(b *testing.B) {
	for name, line := range map[string]string{
		"plain":  strings.Repeat("output ", 10) + "\r\n",
		"styled": strings.Repeat("\x1b[38;5;42moutput\x1b[m │ ", 7) + "\r\n",
	} {
		b.Run(name, func(b *testing.B) {
			block := bytes.Repeat([]byte(line), 10_000)
			file := filepath.Join(b.TempDir(), "output")
			require.NoError(b, os.WriteFile(file, block, 0o600))
			c, far := onPTY(b)
			_, err := c.Open(b.Context(), shell("lead", `stty raw; while cat "$1"; do :; done`, file))
			require.NoError(b, err)
			b.SetBytes(int64(len(block)))
			for b.Loop() {
				_, err := io.ReadFull(far, block)
				require.NoError(b, err)
			}
		})
	}
}
