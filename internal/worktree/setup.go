package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ciurma/internal/hooks/job"
	"ciurma/internal/statefile"
)

// includeFile lists, in the syntax of .gitignore, the ignored files that a new worktree gets.
const includeFile = ".worktreeinclude"

// textLimit is the size of the largest file of settings that is read.
const textLimit = 1 << 20

// Prepare readies a folder that was just made. It copies in what .worktreeinclude
// lists and calls setup. Nothing that is uncommitted by then is the member's work.
func (t Tree) Prepare(ctx context.Context, setup func() error) error {
	copied, err := t.include(ctx)
	if err != nil {
		return fmt.Errorf("copy what %s lists: %w", includeFile, err)
	}
	if err := setup(); err != nil {
		return err
	}
	changes, changesErr := t.own().changes(ctx)
	s, err := t.own().supply()
	if err := errors.Join(changesErr, err); err != nil {
		return err
	}
	for _, change := range changes {
		if !change.staged() {
			copied = append(copied, change.path)
		}
	}
	added := map[string]suppliedFile{}
	for _, path := range copied {
		if sum := digest(t.own().path(path)); sum != notAFile {
			added[path] = suppliedFile{Digest: sum, Copy: sum == digest(t.lead().path(path))}
		}
	}
	return s.add(ctx, t.lead(), added)
}

// include copies the included files that the worktree lacks.
func (t Tree) include(ctx context.Context) (copied []string, err error) {
	included, err := t.included(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range included {
		from, to := t.lead().path(path), t.own().path(path)
		if _, inside := t.own().within(to); !inside || exists(to) {
			continue
		}
		target, _ := os.Readlink(from)
		switch {
		case target != "" && !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(path), target)):
			err = symlink(target, to)
		case isFile(from):
			err = copyFile(from, to)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		copied = append(copied, path)
	}
	return copied, nil
}

// included lists the files of the lead's checkout that match .worktreeinclude and that git ignores.
func (t Tree) included(ctx context.Context) ([]string, error) {
	patterns, err := statefile.Read(t.lead().path(includeFile), textLimit)
	if os.IsNotExist(err) {
		return nil, nil
	}
	decoded, _ := t.own().stateFile("ciurma-include") // git reads no UTF-16
	if err := cmp.Or(err, os.WriteFile(decoded, patterns, 0o600)); err != nil {
		return nil, err
	}
	matching, listErr := t.lead().git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+decoded)
	ignored, checkErr := output(ctx, t.lead().command(ctx, matching, "check-ignore", "-z", "--stdin"))
	if exited(checkErr, 1) { // none is
		checkErr = nil
	}
	// A stray match among the packages would leave a folder in the way of the set-up's link.
	unnamed := func(folder string) bool {
		return isPackages(folder) && !bytes.Contains(patterns, []byte(filepath.Base(folder)))
	}
	stray := func(path string) bool { return slices.ContainsFunc(lineage(path), unnamed) }
	return slices.DeleteFunc(splitNUL(ignored), stray), errors.Join(listErr, checkErr)
}

// Setup runs a shell command at the top of the worktree. env is its whole
// environment (nil means this process's), to which $CIURMA_REPO, the lead's
// checkout, is added. A failure carries the end of the command's output. What
// the command leaves running, such as a server, lasts until EndSetup.
func (t Tree) Setup(ctx context.Context, command string, env []string) error {
	if command == "" {
		return nil
	}
	ctx = job.WithMark(ctx, job.WorktreeMark(t.Path))
	tail := job.Tail{Limit: outputLimit}
	err := t.shell(ctx, "worktreeSetup", command, t.Path, env, &tail)
	if err == nil {
		return nil
	}
	if printed := tail.String(); printed != "" {
		err = fmt.Errorf("%w: %s", err, printed)
	}
	return fmt.Errorf("worktreeSetup `%s` failed: %w", command, err)
}

// shell runs one of the user's commands in dir. name is for the diagnostic log.
func (t Tree) shell(ctx context.Context, name, command, dir string, env []string, output io.Writer) error {
	cmd := job.Command(ctx, dir, "/bin/sh", "-c", command)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, output, output
	cmd.Env = append(withoutRedirects(cmd.Environ()), "CIURMA_REPO="+t.Repo)
	began := time.Now()
	err := job.Run(ctx, cmd)
	job.Log(name, err, began, slog.String("path", t.Path))
	return err
}

// EndSetup ends whatever Setup left running.
func (t Tree) EndSetup() { job.WorktreeMark(t.Path).End() }
