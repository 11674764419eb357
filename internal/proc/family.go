package proc

import (
	"log/slog"
	"os"
	"slices"
	"syscall"
	"time"

	"ciurma/internal/diag"
)

// A Family is a set of processes to end: those that carry a mark in their
// environment, those that Includes picks, the caller's own descendants if asked,
// those known from earlier, and the descendants of them all. The caller is never one of them.
type Family struct {
	Mark        string // a whole "NAME=value" entry
	Includes    func(pid int) bool
	Descendants bool
	Known       []Census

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
func (f Family) PIDs() []int {
	living, _ := f.look()
	return living
}

// Census returns the family as it is now, for the Known of a later look.
func (f Family) Census() Census {
	_, census := f.look()
	return census
}

func (f Family) look() (living []int, census Census) {
	self, at := os.Getpid(), now()
	all, children := byPID(table()), tree{}
	var found []int
	for _, p := range all {
		if p.pid == self {
			continue
		}
		children[p.parent] = append(children[p.parent], p.pid)
		children[p.session] = append(children[p.session], p.pid)
		if f.Descendants && p.parent == self || !p.zombie && f.picks(p.pid) {
			found = append(found, p.pid)
		}
	}
	census = newCensus(at)
	for _, earlier := range f.Known {
		found = append(found, census.inherit(earlier, all)...)
	}
	slices.Sort(found)
	found = children.withDescendants(slices.DeleteFunc(slices.Compact(found), func(pid int) bool { return pid == self }))
	spared := f.spared(found, children)
	for _, pid := range found {
		if slices.Contains(spared, pid) {
			continue
		}
		census.Started[pid] = all[pid].started
		if !all[pid].zombie {
			living = append(living, pid)
		}
	}
	return living, census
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

// A tree has the children of each process, and the rest of the session that it
// leads: those descend from it too, even if their parents have gone.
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
		return !ok || !p.waiting
	})
}

// End sends the family TERM, and KILL to those still there after grace. It
// returns when none is left, or a few seconds after the KILL with those that are.
func (f Family) End(grace time.Duration) (alive []int) {
	const killTimeout = 3 * time.Second
	start := time.Now()
	termed := map[int]bool{}
	for pause := time.Millisecond; time.Since(start) < grace+killTimeout; pause = min(2*pause, 50*time.Millisecond) {
		pids, census := f.look()
		f.Known = []Census{census} // an unmarked one is lost from sight when its parent dies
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
	alive = f.PIDs()
	diag.Log("processes outlived SIGKILL", slog.Int("count", len(alive)))
	return alive
}
