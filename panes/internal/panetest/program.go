package panetest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/panes"
)

const (
	timeout      = 20 * time.Second
	pollInterval = 10 * time.Millisecond
)

// programText records its arguments and process ID, then copies what is typed.
const programText = `
cd "${0%/*}" || exit
test -t 0 && test -t 1 || exit
printf '%s\0' "$@" >args
: >typed
echo $$ >pid.new && mv pid.new pid
while IFS= read -r line; do printf '%s\n' "$line" >>typed; done
`

// A Program stands in for a member. It runs until it loses its terminal.
type Program struct {
	Spec panes.Spec // opens it
	Pane panes.Pane // set by Open

	t   *testing.T
	dir string
}

// NewProgram prepares a program that has not been started.
func NewProgram(t *testing.T, name string, args ...string) *Program {
	t.Helper()
	p := &Program{t: t, dir: t.TempDir()}
	script := filepath.Join(p.dir, "program")
	require.NoError(t, os.WriteFile(script, []byte(programText), 0o600))

	started := make(chan struct{})
	go p.announce(started)
	p.Spec = panes.Spec{Name: name, Argv: append([]string{"/bin/sh", script}, args...), Started: started}
	return p
}

// Open starts a new program in a pane, and waits until it runs.
func Open(t *testing.T, b panes.Backend, name string, args ...string) *Program {
	t.Helper()
	return NewProgram(t, name, args...).Open(b)
}

// Open starts the program in a pane, and waits until it runs.
func (p *Program) Open(b panes.Backend) *Program {
	p.t.Helper()
	var err error
	p.Pane, err = b.Open(p.t.Context(), p.Spec)
	require.NoError(p.t, err)
	p.AwaitStart()
	return p
}

// AwaitStart fails the test unless the program starts, on a terminal.
func (p *Program) AwaitStart() {
	p.t.Helper()
	select {
	case <-p.Spec.Started:
	case <-time.After(timeout):
		require.FailNow(p.t, "the program never ran on a terminal", "member %q", p.Spec.Name)
	}
}

// Args returns the arguments as the program got them.
func (p *Program) Args() []string {
	return strings.Split(strings.TrimSuffix(p.read("args"), "\x00"), "\x00")
}

// Typed returns the whole lines that the program has read from its terminal.
func (p *Program) Typed() string { return p.read("typed") }

// Running reports whether the program has started and not ended.
func (p *Program) Running() bool {
	pid := p.pid()
	return pid != 0 && proc.Exists(pid)
}

// Kill ends the program behind the backend's back.
func (p *Program) Kill() {
	p.t.Helper()
	require.True(p.t, p.Running(), "%q is not running", p.Spec.Name)
	require.NoError(p.t, syscall.Kill(p.pid(), syscall.SIGKILL))
}

// AwaitExit fails the test unless the program ends.
func (p *Program) AwaitExit() {
	p.t.Helper()
	require.Eventually(p.t, func() bool { return !p.Running() }, timeout, pollInterval, "%q still runs", p.Spec.Name)
}

// AwaitList fails the test unless b comes to list exactly these programs' panes.
func AwaitList(t *testing.T, b panes.Backend, programs ...*Program) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		listed, err := b.List(t.Context())
		require.NoError(c, err)
		assert.ElementsMatch(c, panesOf(programs), listed)
	}, timeout, pollInterval)
}

func panesOf(programs []*Program) []panes.Pane {
	var all []panes.Pane
	for _, p := range programs {
		all = append(all, p.Pane)
	}
	return all
}

func (p *Program) announce(started chan<- struct{}) {
	if poll.Until(p.t.Context(), pollInterval, func() bool { return p.pid() != 0 }) == nil {
		close(started)
	}
}

func (p *Program) pid() int {
	pid, _ := strconv.Atoi(strings.TrimSpace(p.read("pid")))
	return pid
}

func (p *Program) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(data)
}
