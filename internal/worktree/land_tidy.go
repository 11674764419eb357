package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ciurma/internal/hooks/job"
	"ciurma/internal/poll"
	"ciurma/internal/statefile"
)

// A journal is the step that a Lander is about to take. It lies in the checkout's
// git folder until the step is over, so that the next can tidy up after a kill.
type journal struct {
	// Scratch is the worktree that a candidate is built in.
	Scratch string `json:"scratch,omitempty"`

	// Or else Branch is being moved between two commits.
	Branch string `json:"branch,omitempty"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
}

// mark is that of the git that moves the branch.
func (j journal) mark() job.Mark { return job.WorktreeMark(j.From + ".." + j.To) }

func (l *Lander) journalFile() string { return filepath.Join(string(l.dir), "ciurma-landing.json") }

func (l *Lander) note(j journal) error { return statefile.WriteJSON(l.journalFile(), j) }

// TidyScratch ends the check of a landing that was killed in the lead's checkout, and removes
// its scratch worktree. It waits for nobody, and leaves the user's files to the next landing.
func (t Tree) TidyScratch(ctx context.Context) error {
	l, err := t.lead().lander(ctx, io.Discard)
	if err != nil || !exists(l.journalFile()) {
		return err
	}
	defer l.Close()
	if taken, err := l.lock.TryLock(); !taken {
		return err
	}
	var j journal
	if err := statefile.ReadJSON(l.journalFile(), textLimit, &j); err != nil || j.Scratch == "" {
		return err
	}
	return l.tidy(ctx)
}

// tidy removes what the step in the journal has left.
func (l *Lander) tidy(ctx context.Context) error {
	var j journal
	err := statefile.ReadJSON(l.journalFile(), textLimit, &j)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%w: delete that file, and land again", err)
	case strings.HasPrefix(filepath.Base(j.Scratch), scratchPrefix):
		l.removeScratch(j.Scratch)
	case j.To != "":
		j.mark().End()
		l.removeLocks(j)
		if err := l.withLock(ctx, func() error { return l.undoAdvance(ctx, j) }); err != nil {
			return fmt.Errorf("take back a landing that was killed in %s: %w", l.checkout, err)
		}
	}
	return os.Remove(l.journalFile())
}

// removeScratch does without git, which refuses a worktree that is half made, and
// whose prune would also forget each teammate's whose folder was deleted.
func (l *Lander) removeScratch(path string) {
	job.WorktreeMark(path).End()
	if os.RemoveAll(path) != nil { // a check may leave folders that cannot be written, as Go's module cache is
		_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // the removal reports what stays
			}
			return nil
		})
	}
	known := filepath.Join(l.common, "worktrees")
	if err := errors.Join(os.RemoveAll(path), os.RemoveAll(filepath.Join(known, filepath.Base(path)))); err != nil {
		l.say("the scratch worktree %s is left for you to delete: %v", path, err)
	}
}

// removeLocks removes the lock files of a git that was killed as it moved the
// branch. They are those that date from that moment, and that nobody releases.
func (l *Lander) removeLocks(j journal) {
	const moment = 5 * time.Second
	began, err := os.Stat(l.journalFile())
	if err != nil {
		return
	}
	locks := under([]string{string(l.dir)}, []string{"index.lock", "HEAD.lock", "ORIG_HEAD.lock"})
	for _, lock := range append(locks, filepath.Join(l.common, "refs", "heads", j.Branch+".lock")) {
		if poll.For(indexLockTimeout, lockRetry, func() bool { return !exists(lock) }) {
			continue
		}
		if info, err := os.Stat(lock); err == nil && !info.ModTime().Before(began.ModTime()) && info.ModTime().Sub(began.ModTime()) < moment {
			_ = os.Remove(lock) // git names one that stays
		}
	}
}

// undoAdvance takes back the files of a move that did not get as far as the
// branch. None of them held uncommitted work; one that was edited since stays.
func (l *Lander) undoAdvance(ctx context.Context, j journal) error {
	if head, err := l.resolve(ctx, "HEAD"); head != j.From {
		return err
	}
	touched, touchedErr := l.differing(ctx, j.From, j.To)
	staged, stagedErr := l.staged(ctx)
	unlike, unlikeErr := l.git(ctx, "diff-index", "--cached", "-z", "--name-only", "--no-renames", j.To, "--")
	if err := errors.Join(touchedErr, stagedErr, unlikeErr); err != nil {
		return err
	}
	m := merger{checkout: l.checkout, tree: j.To, touched: map[string]bool{}}
	for _, file := range touched {
		m.touched[file] = true
	}
	for _, file := range splitNUL(unlike) {
		if slices.Contains(staged, file) {
			delete(m.touched, file) // the user has staged a version of their own
		}
	}
	if staged = slices.DeleteFunc(staged, func(file string) bool { return !m.touched[file] }); len(staged) > 0 {
		unstage := l.command(ctx, strings.Join(staged, "\x00"), "--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
		if _, err := output(ctx, unstage); err != nil {
			return err
		}
	}
	return m.undoUnstaged(ctx)
}
