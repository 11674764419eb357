package team

import (
	"cmp"
	"path/filepath"

	"ciurma/internal/proc"
	"ciurma/internal/statefile"
)

// A Stall is a process that holds up the team, and will until someone acts.
type Stall struct {
	Process string // named for the user
	Lock    string // the file that it has locked
}

func (s Stall) String() string { return s.Process + " holds " + s.Lock }

// Stalls lists the stuck holders of the locks that changes take, and a
// supervisor that is suspended.
func (t Team) Stalls() (stalls []Stall) {
	inboxLocks, _ := filepath.Glob(filepath.Join(t.InboxDir(), "*"+statefile.WriterLockSuffix)) // a root with a bracket in it has none listed
	for _, lock := range append(inboxLocks, filepath.Join(t.tasksDir(), statefile.WriterLockSuffix), t.LockFile()) {
		if statefile.Stuck(lock) {
			stalls = append(stalls, Stall{statefile.Holder(lock), lock})
		}
	}
	if pid := cmp.Or(t.SupervisorPID(), proc.FlockHolder(t.SupervisorLockFile())); proc.Suspended(pid) {
		stalls = append(stalls, Stall{proc.Describe(pid), t.SupervisorLockFile()})
	}
	return stalls
}
