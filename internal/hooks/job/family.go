package job

import (
	"context"
	"syscall"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/platform"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
)

// remember stores a job that has just started with its marks, since macOS hides
// those of its own programs, such as sh and sleep. Call ended once the job has
// been waited for, to store what it left in its session.
func remember(ctx context.Context, pid int) (ended func()) {
	marks := marksOf(ctx)
	if !platform.Mac || len(marks) == 0 {
		return func() {}
	}
	f := rundir.NewFamily(pid, marks...)
	f.Census = proc.OfChild(pid)
	diag.Ignore("store a job's process", f.Save())
	return func() {
		if syscall.Kill(-pid, 0) != nil { // as after most jobs, nobody is left
			f.Remove()
			return
		}
		f.Census = proc.Family{Known: []proc.Census{proc.OfChild(pid)}, Shared: shedMarks}.Census()
		f.Census.Sessions = nil // or those that shed their marks would come back with it
		diag.Ignore("store what a job left running", f.Save())
	}
}

// shedMarks reports whether a process shows an environment that has no marks.
func shedMarks(p proc.Program) bool {
	env := proc.Environ(p.PID)
	return environ.Get(env, "PATH") != "" && environ.Get(env, envTeam) == "" && environ.Get(env, envWorktree) == ""
}
