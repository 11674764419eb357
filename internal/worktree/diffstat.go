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

// A FileStat counts the lines of one file. One that is binary has no counts, nor has an untracked one from [Tree.Diffstat].
type FileStat struct {
	Path        string `json:"path"`
	RenamedFrom string `json:"renamedFrom,omitempty"`
	Added       int    `json:"added"`
	Deleted     int    `json:"removed"`
	Binary      bool   `json:"binary"`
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
		file := counts[path]
		file.Path = path // an untracked one is not among the counts
		files = append(files, file)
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
	for _, file := range parseNumstat(out) {
		counts[file.Path] = file
	}
	return counts, err
}

// Files counts the lines of each file that the diff has among paths, which are as in [Format].
func (d Diff) Files(ctx context.Context, paths []string) (Diffstat, error) {
	var out strings.Builder
	if err := d.Print(ctx, &out, Format{numstat: true, Paths: paths}); err != nil {
		return nil, err
	}
	return parseNumstat(out.String()), nil
}

// parseNumstat reads what git prints for --numstat -z.
func parseNumstat(out string) Diffstat {
	files := Diffstat{}
	for out != "" {
		var line string
		line, out, _ = strings.Cut(out, "\x00")
		added, line, _ := strings.Cut(line, "\t")
		deleted, path, _ := strings.Cut(line, "\t")
		file := FileStat{Path: path, Binary: added == "-"}
		file.Added, _ = strconv.Atoi(added) // a binary file has dashes
		file.Deleted, _ = strconv.Atoi(deleted)
		if path == "" { // the two names of a renamed file follow
			file.RenamedFrom, out, _ = strings.Cut(out, "\x00")
			file.Path, out, _ = strings.Cut(out, "\x00")
		}
		files = append(files, file)
	}
	return files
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
