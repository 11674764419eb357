package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"ciurma/internal/hooks/job"
	"ciurma/internal/plain"
)

// scratchPrefix begins the name of a scratch worktree, and of no member.
const scratchPrefix = "landing+"

// A scratch is the worktree in which one candidate is made and checked. It is on
// no branch and serves once, so nothing that a check does reaches another.
type scratch struct {
	Tree
	lander *Lander
	hooks  string // the user's folder of them: a relative core.hooksPath would lead to the candidate's
}

// build makes the commit that lands c on base, and checks it. ours and tree are those of the trial.
func (l *Lander) build(ctx context.Context, c Candidate, base, ours, tree string) (commit string, err error) {
	hooks, err := l.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(c.Tree.Path), scratchPrefix+rand.Text()[:8])
	s := scratch{Tree: Tree{Repo: string(l.checkout), Path: path}, lander: l, hooks: hooks}
	if err := l.note(journal{Scratch: path}); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, l.tidy(context.WithoutCancel(ctx))) }()
	ctx = job.WithMark(ctx, job.WorktreeMark(path))

	l.say("merging %s onto %s", c.Tree.Branch, l.Branch)
	forward, err := l.fastForwards(ctx, c, base)
	if err != nil {
		return "", err
	}
	if err := s.merge(ctx, base, ours, c.Commit); err != nil {
		return "", err
	}
	if forward {
		if err := s.git(ctx, s.own(), "", "reset", "--quiet", "--hard", c.Commit); err != nil || c.Check.Command == "" {
			return c.Commit, err
		}
	}
	if err := s.setUp(ctx, c.Check); err != nil { // before the commit, whose hooks may need it
		return "", err
	}
	if commit = c.Commit; !forward {
		if commit, err = s.commit(ctx, c, base, tree); err != nil {
			return "", err
		}
	}
	return commit, s.check(ctx, c.Check, commit)
}

// fastForwards reports whether the candidate lands as it is, with no new commit.
func (l *Lander) fastForwards(ctx context.Context, c Candidate, base string) (bool, error) {
	if allowed, _ := l.git(ctx, "config", "--type=bool-or-str", "merge.ff"); c.Squash != "" || allowed == "false" { // it fails if that is not set
		return false, nil
	}
	behind, err := revList(ctx, l, []string{base}, []string{c.Commit}, "--max-count=1")
	return len(behind) == 0, err
}

// git runs git with the user's hooks, and starts no upkeep in a folder that is about to go. Submodules are left to the set-up.
func (s scratch) git(ctx context.Context, in checkout, input string, args ...string) error {
	settings := []string{"-c", "core.hooksPath=" + s.hooks, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "submodule.recurse=false"}
	_, err := output(ctx, in.command(ctx, input, append(settings, args...)...))
	return err
}

// merge makes the worktree, and merges commit there without committing.
func (s scratch) merge(ctx context.Context, base, ours, commit string) error {
	err := s.git(ctx, s.lead(), "", "worktree", "add", "--quiet", "--detach", "--", s.Path, ours)
	if err != nil && (ctx.Err() != nil || !s.isWhole(ctx)) { // or else only the post-checkout hook failed
		return fmt.Errorf("create a worktree at %s: %w", s.Path, err)
	}
	if err := s.git(ctx, s.own(), "", "merge", "--quiet", "--no-ff", "--no-commit", "--no-squash", "--no-autostash", commit); err != nil || ours == base {
		return err
	}
	return s.git(ctx, s.own(), "", "update-ref", "HEAD", base)
}

func (s scratch) setUp(ctx context.Context, check Check) error {
	if _, err := s.include(ctx); err != nil {
		return fmt.Errorf("copy what %s lists: %w", includeFile, err)
	}
	return s.run(ctx, check, "worktreeSetup", check.Setup, s.Path)
}

// commit concludes the merge, through the user's hooks, and leaves the files as the commit has them.
func (s scratch) commit(ctx context.Context, c Candidate, base, tree string) (string, error) {
	if err := s.git(ctx, s.own(), "", "read-tree", "--reset", tree); err != nil { // what the set-up staged is no part of it
		return "", err
	}
	bySetup, err := s.own().changes(ctx)
	if err != nil {
		return "", err
	}
	if c.Squash != "" {
		err = s.git(ctx, s.own(), "", "merge", "--quit")
	} else {
		err = s.git(ctx, s.own(), "", "hook", "run", "--ignore-missing", "pre-merge-commit")
	}
	if err == nil {
		message := cmp.Or(c.Squash, c.Tree.mergeMessage())
		err = s.git(ctx, s.own(), message, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", s.refusal(ctx, err)
	}
	commit, headErr := s.own().head(ctx)
	dropped, countErr := s.own().countMissing(ctx, base)
	if err := errors.Join(headErr, countErr); err != nil {
		return "", err
	} else if dropped > 0 || commit == base {
		return "", StoppedError("a hook or worktreeSetup moved HEAD away from the merge: see that it does not, and land again")
	}
	return commit, s.dropChanges(ctx, bySetup)
}

// refusal explains a commit that failed. For want of a terminal, ssh-keygen reports a wrong passphrase without having asked for one.
func (s scratch) refusal(ctx context.Context, err error) StoppedError {
	reason := "your hooks or your signing refused the commit: " + plain.Tail(err.Error(), 10)
	if signs, _ := s.own().git(ctx, "config", "--type=bool", "commit.gpgSign"); signs == "true" { // it fails if that is not set
		reason += "; git cannot ask for a passphrase here, so if your key has one, unlock it in ssh-agent or gpg-agent first"
	}
	return StoppedError(reason)
}

// dropChanges takes back what hooks have changed and not committed, so that the check sees the commit.
func (s scratch) dropChanges(ctx context.Context, bySetup []change) error {
	kept := paths(slices.DeleteFunc(bySetup, func(c change) bool { return c.file == ' ' }))
	changes, err := s.own().changes(ctx)
	var tracked []string
	for _, change := range changes {
		switch _, keep := slices.BinarySearch(kept, change.path); {
		case keep:
		case change.file == '?':
			err = errors.Join(err, os.RemoveAll(s.own().path(change.path)))
		default:
			tracked = append(tracked, change.path)
		}
	}
	return errors.Join(err, s.own().restore(ctx, tracked))
}

func (s scratch) check(ctx context.Context, check Check, commit string) error {
	if check.Command == "" {
		return nil
	}
	edited := func() string {
		diff, _ := s.own().git(ctx, "diff", "--no-ext-diff", "--name-only", "-z", commit, "--") // it only leads to a remark
		return plain.List(splitNUL(diff))
	}
	before := edited()
	err := s.run(ctx, check, "the check", check.Command, s.Workdir(check.Dir))
	if after := edited(); err == nil && after != before {
		s.lander.say("the check changed %s: that is no part of what lands", after)
	}
	return err
}

// run runs one of the check's two commands in dir, and shows its output.
func (s scratch) run(ctx context.Context, check Check, name, command, dir string) error {
	if command == "" {
		return nil
	}
	s.lander.say("running %s: %s", name, command)
	limited, cancel := ctx, func() {}
	if check.Timeout > 0 {
		limited, cancel = context.WithTimeoutCause(ctx, check.Timeout, fmt.Errorf("it timed out after %v (checkTimeout)", check.Timeout))
	}
	defer cancel()
	tail := job.Tail{Limit: outputLimit}
	err := s.shell(limited, name, command, dir, check.Env, io.MultiWriter(&tail, s.lander.output))
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return &CheckError{Cause: fmt.Sprintf("%s `%s` failed: %v", name, plain.Short(command, 100), err), Output: plain.Output([]byte(tail.String()))}
	}
	return nil
}
