package job

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
)

// A Mark is an entry in the environment of a job, and so of all that the job
// starts. It serves to find them, and says nothing of who they are.
type Mark string

const (
	envTeam     = "CIURMA_JOB_TEAM"
	envWorktree = "CIURMA_JOB_WORKTREE"
	envTmux     = "CIURMA_JOB_TMUX" // the job's own $TMUX, or noTmux
	noTmux      = "none"
)

// endGrace is how long a job has between TERM and KILL.
const endGrace = time.Second

// TeamMark is for every job of the team that has this session id.
func TeamMark(sessionID string) Mark { return Mark(envTeam + "=" + sessionID) }

// WorktreeMark is for the job that sets up the worktree at path.
func WorktreeMark(path string) Mark { return Mark(envWorktree + "=" + path) }

// Unmarked returns env without marks, for what is to outlive the job that starts it.
func Unmarked(env []string) []string { return environ.Without(env, envTeam, envWorktree, envTmux) }

type marksKey struct{}

// WithMark returns a context whose jobs carry the mark, beside those of ctx.
func WithMark(ctx context.Context, mark Mark) context.Context {
	return context.WithValue(ctx, marksKey{}, append(slices.Clip(marksOf(ctx)), string(mark)))
}

func marksOf(ctx context.Context) []string {
	marks, _ := ctx.Value(marksKey{}).([]string)
	return marks
}

// marked returns env with the marks of ctx.
func marked(ctx context.Context, env []string) []string {
	marks := marksOf(ctx)
	if len(marks) == 0 {
		return env
	}
	return slices.Concat(env, marks, []string{envTmux + "=" + cmp.Or(environ.Get(env, "TMUX"), noTmux)})
}

// End ends the processes that carry the mark, and their descendants. It leaves
// what serves others too, and each process in keep with those above and below it.
func (m Mark) End(keep ...int) {
	family := rundir.Marked(string(m))
	family.Shared, family.Keep = isShared, keep
	family.End(endGrace)
	rundir.PruneFamilies()
}

// isShared reports whether a process serves others than the job that happened to start it.
func isShared(p proc.Program) bool {
	switch {
	case p.Name == "tmux: server", p.Name == "tmux" && p.Parent == 1: // as Linux and macOS name it
		return true
	case inAnotherTmux(proc.Environ(p.PID)):
		return true
	case p.Name == "git", strings.HasPrefix(p.Name, "git-"):
		return slices.ContainsFunc(p.Args, isGitDaemon)
	case slices.Contains([]string{"gpg-agent", "keyboxd", "dirmngr", "watchman"}, p.Name): // git starts these on demand
		return true
	}
	return rundir.Of(p.PID).Live() // a lead process or a runner, and so another team's
}

// inAnotherTmux reports whether env comes from a pane of a tmux server that a job started.
// That hands the job's marks to whatever the user runs there, which may outlive its parent.
func inAnotherTmux(env []string) bool {
	own, jobs := environ.Get(env, "TMUX"), environ.Get(env, envTmux)
	return own != "" && jobs != "" && own != jobs
}

func isGitDaemon(arg string) bool {
	return arg == "gc" || arg == "maintenance" || strings.HasSuffix(arg, "fsmonitor--daemon") || strings.HasSuffix(arg, "credential-cache--daemon")
}
