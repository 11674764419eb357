package team

// A team's jobs are what ciurma runs for it besides its members: hooks,
// worktreeSetup, notifyCommand, git and the board. Any of ciurma's processes may
// start one and then be killed, so jobs are known by a mark and not by a parent.

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"ciurma/internal/diag"
	"ciurma/internal/hooks/job"
	"ciurma/internal/statefile"
)

// JobMark is the mark of the team's jobs. A resume keeps it, and a new team of
// the same name has another.
func (m Meta) JobMark() job.Mark { return job.TeamMark(m.SessionID) }

// EndJobs ends the team's jobs and whatever they left running. The caller holds
// the supervisor's lock, so that no resume has begun, and has called End, so
// that a hook which is cut short lets nothing through.
func (t Team) EndJobs(meta Meta) {
	if meta.SessionID != "" {
		meta.JobMark().End(t.sparedProcesses()...)
	}
}

// endLateJobs is for one who has just run a job, and reports whether the team
// ended meanwhile. EndJobs may then have come before the job, or have spared it.
func (t Team) endLateJobs() (ended bool) {
	meta, err := t.Meta()
	if err != nil || !meta.Ended() {
		return false
	}
	lock, err := t.HoldSupervisorLock()
	if err != nil {
		return true // its holder is ending the team, or resuming it
	}
	defer lock.Release()
	if meta, err := t.Meta(); err == nil && meta.Ended() {
		t.EndJobs(meta)
	}
	return true
}

// beginMerge returns the context for a merge. What git's hooks leave running then
// ends with the team, if that is live, but its end does not cut the merge short.
func (t Team) beginMerge(ctx context.Context) (_ context.Context, done func()) {
	meta, err := t.OwnMeta()
	if err != nil {
		return ctx, func() {}
	}
	stopSparing := t.Spare()
	return job.WithMark(ctx, meta.JobMark()), func() {
		stopSparing()
		t.endLateJobs()
	}
}

// Spare keeps EndJobs from this process and from those above and below it, until
// done is called. So a hook can end the team and live to hear of it.
func (t Team) Spare() (done func()) {
	// Each call has a lock of its own, since one process may be in several merges.
	path := t.privatePath("spared", strconv.Itoa(os.Getpid())+"."+uuid.NewString())
	_ = os.Mkdir(filepath.Dir(path), 0o700) // Hold fails if it is not there
	held, err := statefile.Hold(path)
	if err != nil {
		diag.Ignore("ask to be spared", err) // the team can end all the same
		return func() {}
	}
	return func() {
		_ = os.Remove(path) // one that stays is not held
		held.Release()
	}
}

func (t Team) sparedProcesses() (pids []int) {
	entries, _ := os.ReadDir(t.privatePath("spared")) // usually there is none
	for _, entry := range entries {
		digits, _, _ := strings.Cut(entry.Name(), ".")
		pid, err := strconv.Atoi(digits)
		if held, _ := statefile.IsHeld(t.privatePath("spared", entry.Name())); held && err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
