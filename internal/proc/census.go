package proc

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// reuseTime is less than the kernel takes to go through all process ids and give one out again.
const reuseTime = time.Minute

// A Census is what one look saw of a family. A later look needs it to find those
// whose parents have gone, and whose environment is hidden or has no mark.
//
// It never stands for a stranger who has got a member's id. A process is known by
// its start as well. A session's id is its leader's, and is not given out again
// while anybody is in it. So a session counts only if it has a process that began
// before reuseTime had passed since the id was last known to be the family's.
type Census struct {
	Boot     string                `json:"boot"` // where and when the ids mean something
	At       time.Duration         `json:"at"`
	Started  map[int]time.Duration `json:"started"`  // of each member
	Sessions map[int]time.Duration `json:"sessions"` // when each id of a dead leader was last the family's
}

var boot = sync.OnceValue(func() string { return bootID() + Namespace() })

func newCensus(at time.Duration) Census {
	return Census{Boot: boot(), At: at, Started: map[int]time.Duration{}, Sessions: map[int]time.Duration{}}
}

// OfChild is the census of a child of the caller's, which runs or has only just
// been waited for, and so of the session that it leads. It costs next to nothing.
func OfChild(pid int) Census {
	p, ok := lookup(pid)
	if !ok || p.parent != os.Getpid() {
		return OfSession(pid, time.Now())
	}
	c := newCensus(now())
	c.Started[pid] = p.started
	return c
}

// OfSession is the census of a session whose leader was alive at the given time, and has gone.
func OfSession(leader int, alive time.Time) Census {
	c := newCensus(now() - time.Since(alive.Round(0))) // by the wall clock, which counts sleep too
	c.Sessions[leader] = c.At
	return c
}

// inherit returns the processes that an earlier census stands for, and notes its sessions in c.
func (c Census) inherit(earlier Census, all map[int]process) (pids []int) {
	if earlier.Boot != c.Boot {
		return nil
	}
	sessions := map[int]time.Duration{}
	maps.Copy(sessions, earlier.Sessions)
	for pid := range earlier.Started {
		sessions[pid] = earlier.At // any of them may have begun a session since
	}
	for id, seen := range sessions {
		if p, taken := all[id]; taken {
			if earlier.has(p) {
				pids = append(pids, id)
			}
			continue
		}
		if members := inSession(id, seen+reuseTime, all); len(members) > 0 {
			pids, c.Sessions[id] = append(pids, members...), c.At
		} else if seen == earlier.At {
			// The table is not read in one instant, and may lack a leader's last child.
			c.Sessions[id] = max(c.Sessions[id], seen)
		}
	}
	return pids
}

func (c Census) has(p process) bool {
	started, known := c.Started[p.pid]
	return known && started == p.started
}

// inSession lists a session, if one of its processes had started by the given time.
func inSession(id int, by time.Duration, all map[int]process) (pids []int) {
	for _, p := range all {
		if p.session == id {
			pids = append(pids, p.pid)
		}
	}
	if !slices.ContainsFunc(pids, func(pid int) bool { return all[pid].started <= by }) {
		return nil
	}
	return pids
}

// Descent is the caller, its parent, and so on.
type Descent struct{ line []process }

// OwnDescent asks the kernel for the caller's.
func OwnDescent() (d Descent) {
	for p, ok := lookup(os.Getpid()); ok && p.pid > 1; p, ok = lookup(p.parent) {
		d.line = append(d.line, p)
	}
	return d
}

// From reports whether the caller is, or descends from, one whom c stands for.
func (d Descent) From(c Census) bool {
	mentioned := func(id int) bool {
		_, member := c.Started[id]
		_, session := c.Sessions[id]
		return member || session
	}
	if !slices.ContainsFunc(d.line, func(p process) bool { return mentioned(p.pid) || mentioned(p.session) }) {
		return false // as for nearly every caller, who is spared the whole table
	}
	known := newCensus(now()).inherit(c, byPID(table()))
	return slices.ContainsFunc(d.line, func(p process) bool {
		return slices.Contains(known, p.pid) || slices.Contains(known, p.session)
	})
}

func byPID(rows []process) map[int]process {
	all := make(map[int]process, len(rows))
	for _, p := range rows {
		all[p.pid] = p
	}
	return all
}
