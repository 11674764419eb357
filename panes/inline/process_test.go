package inline_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"ciurma/internal/testkit"
	"ciurma/panes"
	"ciurma/panes/inline"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "host" {
		if err := host(os.Args[2], os.Args[3]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

// host runs two scripts on its controlling terminal. The key shows the
// teammate, and then ends it all.
func host(leadScript, teammateScript string) error {
	ctx := context.Background()
	pressed := make(chan struct{})
	c, err := inline.New(inline.Options{In: os.Stdin, Out: os.Stdout, Key: "ctrl+g", OnKey: func() { pressed <- struct{}{} }})
	if err != nil {
		return err
	}
	var last panes.Pane
	for _, spec := range []panes.Spec{shell("lead", leadScript), shell("alice", teammateScript)} {
		if last, err = c.Open(ctx, spec); err != nil {
			return err
		}
	}
	<-pressed
	if err := c.Focus(ctx, last); err != nil {
		return err
	}
	<-pressed
	return c.Shut()
}

// startHost runs host in tmux, where the wrapper script calls it as "$@".
func startHost(t *testing.T, wrapper, lead, teammate string) (*testkit.World, string) {
	t.Helper()
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	w := testkit.NewWorld(t)
	return w, newWindow(w, "sh", "-c", wrapper, "sh", self, "host", lead, teammate)
}

func TestEveryPaneFollowsAResize(t *testing.T) {
	const report = `trap 'stty size' WINCH; echo ready; : >ready.$$; while :; do sleep 600 & wait; done`
	w, pane := startHost(t, `exec "$@"`, report, report)
	w.Await("both traps", func() bool {
		files, _ := os.ReadDir(w.Dir)
		return len(files) == 2
	})
	w.Tmux("resize-window", "-t", pane, "-x", "90", "-y", "7")
	w.AwaitScreen(pane, "7 90")
	w.Tmux("send-keys", "-t", pane, "C-g")
	w.Await("the teammate", func() bool { return w.Tmux("display", "-p", "-t", pane, "#{alternate_on}") == "1" })
	w.AwaitScreen(pane, "7 90")
}

func TestLineSettingsAreInheritedAndRestored(t *testing.T) {
	w, pane := startHost(t, `stty erase ^B; stty -g >before; "$@"; stty -g >after; echo over; exec sleep 600`,
		`stty -g >inside; echo lead here; exec sleep 600`, `echo alice here; exec sleep 600`)
	for _, text := range []string{"lead here", "alice here"} {
		w.AwaitScreen(pane, text)
		w.Tmux("send-keys", "-t", pane, "C-g")
	}
	w.AwaitScreen(pane, "lead here\nover")
	read := func(name string) string {
		settings, err := os.ReadFile(w.Dir + "/" + name)
		require.NoError(t, err)
		return string(settings)
	}
	assert.Equal(t, read("before"), read("inside"))
	assert.Equal(t, read("before"), read("after"))
}

func TestPanesEndWithAKilledHost(t *testing.T) {
	w, pane := startHost(t, `exec "$@"`, `echo "host $PPID ."; exec sleep 600`, `exec sleep 600`)
	w.AwaitScreen(pane, " .")
	pid, err := strconv.Atoi(strings.Fields(w.Screen(pane))[1])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	w.AwaitNoLeftovers()
}
