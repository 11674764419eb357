package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"ciurma/internal/diag"
	"ciurma/internal/hooks/job"
	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/internal/statefile"
)

const (
	outputLimit      = 4 << 10 // of a failed command, in an error
	lockRetry        = 20 * time.Millisecond
	indexLockTimeout = 500 * time.Millisecond

	// suspendedTimeout is how long the lock of a suspended process is waited for.
	suspendedTimeout = 12 * time.Second
	// unattendedTimeout bounds a git that nobody can call off, such as one that undoes a step.
	unattendedTimeout = time.Minute
)

// A checkout is the top folder of a git working tree.
type checkout string

func (c checkout) path(names ...string) string {
	return filepath.Join(string(c), filepath.Join(names...))
}

func (c checkout) git(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	return output(ctx, c.command(ctx, "", args...))
}

// command prepares git to run on this very checkout: should its .git be missing,
// no repository further up is used in its place.
func (c checkout) command(ctx context.Context, input string, args ...string) *exec.Cmd {
	cmd := gitCommand(ctx, string(c), args...)
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(string(c)))
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

// A gitDir is the folder in which git keeps a checkout's HEAD, index and refs.
// It can be read after the checkout is gone.
type gitDir string

// modules is the folder of the submodules' own git folders.
func (d gitDir) modules() string { return filepath.Join(string(d), "modules") }

func (d gitDir) git(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	return output(ctx, d.command(ctx, "", args...))
}

func (d gitDir) command(ctx context.Context, input string, args ...string) *exec.Cmd {
	// Without --work-tree, git would try to enter the one in its configuration.
	return checkout(d).command(ctx, input, append([]string{"--git-dir=.", "--work-tree=."}, args...)...)
}

// reflog lists the commits that ref has been at, or none if there is no such ref.
func (d gitDir) reflog(ctx context.Context, ref string) ([]string, error) {
	out, err := d.git(ctx, "rev-list", "--ignore-missing", "--walk-reflogs", ref, "--")
	return strings.Fields(out), err
}

// A repository is a checkout or a gitDir.
type repository interface {
	command(ctx context.Context, input string, args ...string) *exec.Cmd
}

// revList lists the commits behind from that are not behind except, newest
// first. It passes over a name that stands for nothing.
func revList(ctx context.Context, r repository, from, except []string, flags ...string) ([]string, error) {
	names := slices.Clone(from)
	for _, name := range except {
		if name != "" {
			names = append(names, "^"+name)
		}
	}
	args := slices.Concat([]string{"rev-list", "--ignore-missing", "--stdin"}, flags, []string{"--"})
	ctx, cancel := bounded(ctx)
	defer cancel()
	out, err := output(ctx, r.command(ctx, strings.Join(names, "\n"), args...))
	if out == "" || err != nil {
		return nil, err
	}
	return strings.Split(out, "\n"), nil
}

// bounded gives a context that nobody can end a deadline, so that a git that hangs is not waited for for ever.
func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Done() != nil {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, unattendedTimeout, fmt.Errorf("no answer within %v", unattendedTimeout))
}

func gitCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := job.Command(ctx, "", slices.Concat([]string{"git", "--no-optional-locks", "-C", dir}, args)...)
	cmd.Env = withOverrides(ctx, withoutRedirects(os.Environ()))
	// Git removes its lock files on TERM, and would leave them on KILL.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}

// output returns what git printed, even if it failed.
func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stdout bytes.Buffer
	stderr := job.Tail{Limit: outputLimit}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	err := job.Run(ctx, cmd)
	if diag.On() {
		job.Log("git", err, began, slog.String("args", withoutMessage(cmd.Args[1:])))
	}
	if err != nil {
		err = &gitError{cause: err, stderr: stderr.String()}
	}
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// withoutMessage joins git's arguments for the diagnostic log, less the value of -m.
func withoutMessage(args []string) string {
	if i := slices.Index(args, "-m"); i >= 0 && i+1 < len(args) {
		args = slices.Concat(args[:i+1], []string{"(omitted)"}, args[i+2:])
	}
	return strings.Join(args, " ")
}

type gitError struct {
	cause  error
	stderr string
}

func (e *gitError) Error() string { return "git: " + cmp.Or(e.stderr, e.cause.Error()) }
func (e *gitError) Unwrap() error { return e.cause }

// exited reports whether err is git ending with the given status.
func exited(err error, status int) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == status
}

// withoutRedirects drops the variables that point git at another repository.
// They are set, for one, when ciurma is run from a git hook.
func withoutRedirects(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
			"GIT_PREFIX", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
			return true
		}
		return false
	})
}

// withLock runs change while no other ciurma process changes the checkout.
// The lock is on git's own folder, so it leaves no file behind.
func (c checkout) withLock(ctx context.Context, change func() error) error {
	dir, err := c.gitDir(ctx)
	if err != nil {
		return err
	}
	lock := flock.New(string(dir), flock.SetFlag(os.O_RDONLY))
	if err := awaitLock(ctx, lock); err != nil {
		return fmt.Errorf("lock %s: %w", dir, err)
	}
	defer lock.Close()
	return change()
}

// awaitLock waits for as long as the holder is at work, since a merge runs the user's hooks.
func awaitLock(ctx context.Context, lock *flock.Flock) error {
	for lastAwake := time.Now(); ; {
		if taken, err := lock.TryLock(); taken || err != nil {
			return err
		}
		if !proc.Suspended(proc.FlockHolder(lock.Path())) {
			lastAwake = time.Now()
		}
		if time.Since(lastAwake) > suspendedTimeout {
			return fmt.Errorf("%s holds it: resume or end that process, and try again", statefile.Holder(lock.Path()))
		}
		if err := poll.Sleep(ctx, lockRetry); err != nil {
			return fmt.Errorf("%w, while %s held it", err, statefile.Holder(lock.Path()))
		}
	}
}

func (c checkout) gitDir(ctx context.Context) (gitDir, error) {
	dir, err := c.git(ctx, "rev-parse", "--absolute-git-dir")
	return gitDir(dir), err
}

func (c checkout) commonDir(ctx context.Context) (string, error) {
	dir, err := c.git(ctx, "rev-parse", "--git-common-dir")
	return absolute(string(c), dir), err
}

// absolute resolves a path that git may have written relative to dir.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// splitNUL splits the output of a git command that was given -z.
func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
