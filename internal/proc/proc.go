// Package proc asks the kernel about processes, says why one cannot start, and
// ends the ones that a member or a job left.
package proc

import (
	"fmt"
	"iter"
	"log/slog"
	"os"
	"slices"
	"syscall"
	"time"

	"ciurma/internal/diag"
)

// A process is one row of the kernel's table.
type process struct {
	pid, parent int
	name        string // its program's, cut short by the kernel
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

// A Family is a set of processes to end: those that carry a mark in their
// environment, those that Includes picks, the caller's own descendants if asked,
// and the descendants of them all. The caller is never one of them.
type Family struct {
	Mark        string // a whole "NAME=value" entry
	Includes    func(pid int) bool
	Descendants bool

	// Shared, if set, picks members that are left out with their descendants.
	Shared func(Program) bool
	// Keep are processes that are left out with their descendants and ancestors.
	Keep []int
}

// A Program is what a process runs.
type Program struct {
	PID, Parent int
	Name        string // cut short by the kernel
	Args        []string
}

// PIDs lists the family's living members.
func (f Family) PIDs() []int { return f.pidsWith(nil) }

// pidsWith also counts those that were members a moment ago, since an unmarked
// one is lost from sight when its parent dies.
func (f Family) pidsWith(known []int) []int {
	self := os.Getpid()
	children := tree{}
	var found []int
	for _, p := range table() {
		if p.zombie || p.pid == self {
			continue
		}
		children[p.parent] = append(children[p.parent], p.pid)
		if slices.Contains(known, p.pid) || f.Descendants && p.parent == self || f.picks(p.pid) {
			found = append(found, p.pid)
		}
	}
	found = children.withDescendants(found)
	spared := f.spared(found, children)
	return slices.DeleteFunc(found, func(pid int) bool { return slices.Contains(spared, pid) })
}

// spared returns the processes that Shared and Keep leave out.
func (f Family) spared(members []int, children tree) []int {
	pids := slices.Clone(f.Keep)
	if f.Shared != nil {
		for _, pid := range members {
			if p, ok := lookup(pid); ok && f.Shared(Program{PID: pid, Parent: p.parent, Name: p.name, Args: Args(pid)}) {
				pids = append(pids, pid)
			}
		}
	}
	pids = children.withDescendants(pids)
	for _, pid := range f.Keep {
		pids = slices.AppendSeq(pids, lineage(pid))
	}
	return pids
}

// A tree has the children of each process.
type tree map[int][]int

func (t tree) withDescendants(pids []int) []int {
	for i := 0; i < len(pids); i++ {
		for _, child := range t[pids[i]] {
			if !slices.Contains(pids, child) {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

func (f Family) picks(pid int) bool {
	return f.Mark != "" && slices.Contains(Environ(pid), f.Mark) || f.Includes != nil && f.Includes(pid)
}

// AtRest reports whether the family has members, and each is known to wait for
// something. On macOS none ever is.
func (f Family) AtRest() bool {
	pids := f.PIDs()
	return len(pids) > 0 && !slices.ContainsFunc(pids, func(pid int) bool {
		p, ok := lookup(pid)
		return !ok || !p.waiting || p.zombie
	})
}

// End sends the family TERM, and KILL to those still there after grace. It
// returns when none is left, or a few seconds after the KILL with those that are.
func (f Family) End(grace time.Duration) (alive []int) {
	const killTimeout = 3 * time.Second
	start := time.Now()
	termed := map[int]bool{}
	var pids []int
	for pause := time.Millisecond; time.Since(start) < grace+killTimeout; pause = min(2*pause, 50*time.Millisecond) {
		pids = f.pidsWith(pids)
		if len(pids) == 0 {
			return nil
		}
		for _, pid := range pids {
			switch {
			case time.Since(start) >= grace:
				_ = syscall.Kill(pid, syscall.SIGKILL)
				diag.Log("killed a process", slog.Int("pid", pid))
			case !termed[pid]:
				termed[pid] = true
				_ = syscall.Kill(pid, syscall.SIGTERM)
				_ = syscall.Kill(pid, syscall.SIGCONT)
			}
		}
		time.Sleep(pause)
	}
	diag.Log("processes outlived SIGKILL", slog.Int("count", len(pids)))
	return f.pidsWith(pids)
}
