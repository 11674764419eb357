package worktree

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ciurma/internal/environ"
	"ciurma/internal/hooks/job"
)

// maxPatch is the size of the largest patch that is held in memory.
const maxPatch = 64 << 20

// A Format says how a diff is printed, and how much of it.
type Format struct {
	Stat   bool     // a line for each file, in the place of the patch
	Width  int      // of those lines; 0 for git's choice
	Binary bool     // the content of binary files too, which `git apply` needs
	Paths  []string // see [Diff.Pathspec]; none for every file

	numstat bool // for [Diff.Files]
}

// Print writes the diff in git's own format, whatever the user's settings. The text is the teammate's, and not safe for a terminal.
func (d Diff) Print(ctx context.Context, w io.Writer, f Format) error {
	if d.to == "" {
		return nil
	}
	args := []string{
		"-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false",
		"diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
	}
	switch {
	case f.numstat:
		args = append(args, "--numstat", "-z")
	case f.Stat:
		args = append(args, "--stat="+strconv.Itoa(f.Width))
	case f.Binary:
		args = append(args, "--patch", "--binary")
	default:
		args = append(args, "--patch")
	}
	// In the lead's checkout, no .gitattributes of the teammate's can pass a text off as binary.
	cmd := d.tree.lead().command(ctx, "", slices.Concat(args, []string{d.from, d.to, "--"}, f.Paths)...)
	stderr := job.Tail{Limit: outputLimit}
	cmd.Env, cmd.Stdout, cmd.Stderr = environ.Without(cmd.Env, "GIT_DIFF_OPTS"), w, &stderr
	cmd.WaitDelay = 0 // w may be read as slowly as a person does
	if err := job.Run(ctx, cmd); err != nil {
		return &gitError{cause: err, stderr: stderr.String()}
	}
	return nil
}

// Patch returns what Print writes by default, in which a binary file is only named.
func (d Diff) Patch(ctx context.Context) (string, error) {
	var patch patchBuffer
	err := d.Print(ctx, &patch, Format{})
	if patch.full {
		return "", fmt.Errorf("the diff is over the limit of %d MiB: read it with 'ciurma diff'", maxPatch>>20)
	}
	return patch.text.String(), err
}

type patchBuffer struct {
	text strings.Builder
	full bool
}

func (b *patchBuffer) Write(p []byte) (int, error) {
	if b.full = b.text.Len()+len(p) > maxPatch; b.full {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}

// Pathspec returns git's name for a path or a pattern that was typed in dir. Outside
// both checkouts, a relative one starts at their top. It is false if it leads out of them.
func (d Diff) Pathspec(dir, path string) (string, bool) {
	if d.to == "" || strings.HasPrefix(path, ":") { // git's own magic, such as :!vendor
		return path, true
	}
	for _, c := range []checkout{d.tree.own(), d.tree.lead()} {
		// The last name may be a link, which is not to be followed.
		full := filepath.Clean(absolute(dir, path))
		if parent, inside := c.within(filepath.Dir(full)); inside {
			return filepath.Join(parent, filepath.Base(full)), true
		} else if rel, inside := c.within(full); inside {
			return rel, true
		}
	}
	return filepath.Clean(path), filepath.IsLocal(path)
}
