// Package proc asks the kernel about processes, says why one cannot start, and
// ends the ones that a member or a job left.
package proc

import (
	"fmt"
	"iter"
	"os"
	"time"
)

// A process is one row of the kernel's table.
type process struct {
	pid, parent int
	session     int           // its leader's pid, or 0 if the kernel does not say
	started     time.Duration // on the clock that now reads
	name        string        // its program's, cut short by the kernel
	zombie      bool
	suspended   bool
	waiting     bool // known to need no processor or disk; macOS does not say
}

// Ancestors yields the caller's parent, that one's parent, and so on.
func Ancestors() iter.Seq[int] { return lineage(os.Getppid()) }

// lineage yields a process, its parent, and so on.
func lineage(first int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for pid := first; pid > 1 && yield(pid); {
			p, ok := lookup(pid)
			if !ok {
				return
			}
			pid = p.parent
		}
	}
}

// Exists reports whether some process has this id. It may not be the one that
// had it earlier, so only a false answer proves anything.
func Exists(pid int) bool {
	p, ok := lookup(pid)
	return ok && !p.zombie
}

// Parent returns a process's parent, or 0 if there is no such process.
func Parent(pid int) int {
	p, _ := lookup(pid)
	return p.parent
}

// Suspended reports whether a process is stopped by a signal or a debugger.
func Suspended(pid int) bool {
	p, ok := lookup(pid)
	return ok && p.suspended
}

// All lists the living processes, but for the caller.
func All() (pids []int) {
	for _, p := range table() {
		if !p.zombie && p.pid != os.Getpid() {
			pids = append(pids, p.pid)
		}
	}
	return pids
}

// Describe names a process for the user, and says if it is suspended.
func Describe(pid int) string {
	switch p, ok := lookup(pid); {
	case !ok:
		return fmt.Sprintf("process %d", pid)
	case p.suspended:
		return fmt.Sprintf("the suspended process %d (%s)", pid, p.name)
	default:
		return fmt.Sprintf("process %d (%s)", pid, p.name)
	}
}
