package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ciurma/internal/plain"
)

// A Diffstat lists the files that a worktree has changed, by path.
type Diffstat []FileStat

// A FileStat counts the lines of one file. One that is binary or untracked has no counts.
type FileStat struct {
	Path           string
	Added, Deleted int
}

// Diffstat compares the worktree, uncommitted work included, with what the lead's branch has of it. Like Stat, it takes no lock.
func (t Tree) Diffstat(ctx context.Context) (Diffstat, error) {
	head, err := t.Head(ctx)
	if head == "" {
		return nil, err
	}
	d, err := t.diffUpTo(ctx, head, "HEAD")
	if err != nil {
		return nil, err
	}
	committed, committedErr := t.lead().differing(ctx, d.from, head)
	stat, statErr := t.Stat(ctx)
	if err := errors.Join(committedErr, statErr); err != nil {
		return nil, err
	}
	counts, err := t.countLines(ctx, d.from, head)
	var files Diffstat
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(committed, stat.Changed)))) {
		files = append(files, FileStat{path, counts[path].Added, counts[path].Deleted})
	}
	return files, err
}

// countLines counts what has changed since fork, by path.
func (t Tree) countLines(ctx context.Context, fork, head string) (map[string]FileStat, error) {
	in, args := t.own(), []string{"diff-index", "--numstat", "-z", "--no-renames", fork, "--"}
	if t.Missing() {
		in, args = t.lead(), []string{"diff-tree", "-r", "--numstat", "-z", "--no-renames", fork, head, "--"}
	}
	out, err := in.git(ctx, args...)
	counts := map[string]FileStat{}
	for _, line := range splitNUL(out) {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0]) // a binary file has dashes
			deleted, _ := strconv.Atoi(fields[1])
			counts[fields[2]] = FileStat{fields[2], added, deleted}
		}
	}
	return counts, err
}

// String gives the totals and the first files, on one line.
func (d Diffstat) String() string {
	const maxPathWidth = 100
	if len(d) == 0 {
		return "no changes"
	}
	var total FileStat
	files := make([]string, len(d))
	for i, f := range d {
		total.Added, total.Deleted = total.Added+f.Added, total.Deleted+f.Deleted
		files[i] = plain.Short(f.Path, maxPathWidth) + f.lines()
	}
	return counted(len(d), "file") + " changed" + total.lines() + ": " + plain.List(files)
}

func (f FileStat) lines() string {
	if f.Added+f.Deleted == 0 {
		return ""
	}
	return fmt.Sprintf(" +%d -%d", f.Added, f.Deleted)
}
