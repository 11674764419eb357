package testkit

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"

	"ciurma/internal/platform"
	"ciurma/internal/proc"
)

// A Process is a live process of a world.
type Process struct {
	PID  int
	Args []string

	tmuxServer bool
	env        []string // nil if the system withholds it
}

// String returns the id and the command line.
func (p Process) String() string { return fmt.Sprintf("%d %s", p.PID, strings.Join(p.Args, " ")) }

// Leftovers returns the live processes that carry the world's environment,
// other than tmux servers. A process that has cleared its environment is missed.
// macOS withholds that of its own programs, which count if they run in the world's folder.
func (w *World) Leftovers() []Process {
	w.t.Helper()
	return slices.DeleteFunc(w.processes(), func(p Process) bool { return p.tmuxServer })
}

func (w *World) processes() []Process {
	w.t.Helper()
	all, err := listProcesses()
	require.NoError(w.t, err, "list processes")
	return slices.DeleteFunc(all, func(p Process) bool { return !w.owns(p) })
}

// owns also goes by HOME, since Codex gives its MCP servers little else.
func (w *World) owns(p Process) bool {
	if platform.Mac && p.env == nil {
		return strings.HasPrefix(workingDir(p.PID), w.root+"/")
	}
	return slices.Contains(p.env, marker+"="+w.root) || slices.Contains(p.env, "HOME="+w.root+"/home")
}

// CutPower kills every process of the world, tmux included. It stops them all
// first, so that none can react to the death of another. It returns once their locks are free.
func (w *World) CutPower() {
	w.t.Helper()
	// A tmux server stops first and dies last: while it runs it continues a pane
	// that has stopped, and when it dies the kernel does.
	servers := slices.DeleteFunc(w.processes(), func(p Process) bool { return !p.tmuxServer })
	signalAll(servers, syscall.SIGSTOP)
	signalAll(w.Leftovers(), syscall.SIGSTOP)
	stopped := w.Leftovers()
	signalAll(stopped, syscall.SIGKILL)
	w.killProcesses()
	// A dying process loses the environment that it is known by before it closes its files.
	w.Await("the killed processes to be gone", func() bool {
		return !slices.ContainsFunc(append(stopped, servers...), func(p Process) bool { return proc.Exists(p.PID) })
	})
}

// killProcesses goes round until none is left, since a process may fork as it dies.
func (w *World) killProcesses() {
	gone := eventually(func() bool {
		left := w.processes()
		signalAll(left, syscall.SIGKILL)
		return len(left) == 0
	})
	if !gone {
		w.t.Errorf("processes survived SIGKILL: %v", w.processes())
	}
}

func signalAll(processes []Process, signal syscall.Signal) {
	for _, p := range processes {
		_ = syscall.Kill(p.PID, signal) // It may have just ended.
	}
}
