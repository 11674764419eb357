package inline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/panes"
	"ciurma/panes/inline"
)

// A rig is a console whose terminal is a pane of a private tmux, 60 by 10.
type rig struct {
	*testkit.World
	*inline.Console

	t       *testing.T
	pane    string
	tty     *os.File
	presses chan struct{} // OnKey waits for the test to receive
}

func newRig(t *testing.T, setUps ...func(*rig)) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{World: testkit.NewWorld(t), t: t, presses: make(chan struct{})}
	r.pane = newWindow(r.World, "sh", "-c", "echo before ciurma; exec sleep 600")
	r.AwaitScreen(r.pane, "before ciurma")
	for _, setUp := range setUps {
		setUp(r)
	}
	var err error
	r.tty, err = os.OpenFile(r.ask("#{pane_tty}"), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	r.Console, err = inline.New(inline.Options{In: r.tty, Out: r.tty, Env: r.Env, Lead: "lead", OnKey: func() { r.presses <- struct{}{} }})
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, r.Shut())
		require.NoError(t, r.tty.Close())
	})
	return r
}

func newWindow(w *testkit.World, argv ...string) string {
	id := w.Tmux(append([]string{"new-session", "-d", "-P", "-F", "#{pane_id}", "--"}, argv...)...)
	w.Tmux("resize-window", "-t", id, "-x", "60", "-y", "10")
	return id
}

func (r *rig) ask(format string) string { return r.Tmux("display", "-p", "-t", r.pane, format) }

func (r *rig) awaitFormat(format, want string) {
	r.t.Helper()
	r.Await(format+" to be "+want, func() bool { return r.ask(format) == want })
}

func (r *rig) see(text string) {
	r.t.Helper()
	r.AwaitScreen(r.pane, text)
}

// history returns the scrollback and the screen.
func (r *rig) history() string { return r.Tmux("capture-pane", "-p", "-S", "-", "-t", r.pane) }

func (r *rig) press(input string) {
	r.Tmux(append([]string{"send-keys", "-t", r.pane, "-H"}, strings.Fields(fmt.Sprintf("% x", input))...)...)
}

func (r *rig) open(name string) *fakeProgram { return openFakeProgram(r.t, r.World, r.Console, name) }

func (r *rig) focus(p *fakeProgram) { require.NoError(r.t, r.Focus(r.t.Context(), p.Pane)) }

// A fakeProgram is a pane's program that prints what the test tells it to, and
// logs its input.
type fakeProgram struct {
	panes.Pane

	t      *testing.T
	w      *testkit.World
	output *os.File
	log    string
	syncs  int
}

const (
	statusQuery = "\x1b[5n"
	statusReply = "\x1b[0n"
)

func openFakeProgram(t *testing.T, w *testkit.World, c *inline.Console, name string) *fakeProgram {
	t.Helper()
	dir := t.TempDir()
	fifo := filepath.Join(dir, "output")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	p := &fakeProgram{t: t, w: w, log: filepath.Join(dir, "input")}
	var err error
	p.Pane, err = c.Open(t.Context(), shell(name, `stty raw -echo; exec 3<&0; cat <&3 >"$1" & exec cat "$2"`, p.log, fifo))
	require.NoError(t, err)
	p.output, err = os.OpenFile(fifo, os.O_WRONLY, 0) // waits for the program
	require.NoError(t, err)
	t.Cleanup(p.exit)
	return p
}

func shell(name, script string, args ...string) panes.Spec {
	return panes.Spec{Name: name, Argv: append([]string{"/bin/sh", "-c", script, "sh"}, args...)}
}

func (p *fakeProgram) write(output string) {
	_, err := p.output.WriteString(output)
	require.NoError(p.t, err)
}

// say writes output and waits until a terminal, real or not, has read it.
func (p *fakeProgram) say(output string) {
	p.t.Helper()
	p.write(output + statusQuery)
	p.syncs++
	p.w.Await(p.Name+" to be answered", func() bool { return strings.Count(p.rawInput(), statusReply) >= p.syncs })
}

func (p *fakeProgram) exit() { _ = p.output.Close() }

func (p *fakeProgram) rawInput() string {
	input, _ := os.ReadFile(p.log) // not there at first
	return string(input)
}

// input returns what the program has read, but for the replies to say.
func (p *fakeProgram) input() string { return strings.Replace(p.rawInput(), statusReply, "", p.syncs) }

func (p *fakeProgram) awaitInput(want string) {
	p.t.Helper()
	p.w.Await(p.Name+"'s input", func() bool { return len(p.input()) >= len(want) })
	require.Equal(p.t, want, p.input())
}

func numbered(from, to int) string {
	var lines strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&lines, "line %d\r\n", i)
	}
	return lines.String()
}
