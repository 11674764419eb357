package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/internal/worktree"
)

func (a *app) diff() *cobra.Command {
	var stat, asJSON bool
	cmd := timeoutFlag(&cobra.Command{
		Use:   "diff NAME [-- PATH...]",
		Short: "Show what a teammate has changed in its worktree",
		Long: `Show what a teammate has changed since its branch left the lead's, uncommitted and untracked files
included. On a terminal it uses your git pager, and control characters are shown as marks. Piped, it is a
patch for 'git apply'. --json gives the files and their counts of lines. The teammate, or its team,
may have gone.

` + browseHelp + "\nWith --json it does neither.",
		Example: `  ciurma diff alice
  ciurma diff alice --stat
  ciurma diff alice -- src ':!*.lock'`,
		Args:              takesNameAndPaths,
		ValidArgsFunction: completeArgs(a.worktreeOwners),
		RunE: a.withTeamToBrowse(func(ctx context.Context, t team.Team, args []string) error {
			return showDiff(ctx, t, t.ResolveName(args[0]), args[1:], stat, asJSON)
		}),
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "show only the files, and how many lines changed in each")
	return jsonFlag(cmd, &asJSON)
}

// takesNameAndPaths, like git, does without the -- before paths that exist.
func takesNameAndPaths(cmd *cobra.Command, args []string) error {
	own, _ := splitAtDash(cmd, args)
	if len(own) == 0 {
		return errors.New(usage(cmd))
	}
	for _, path := range own[1:] {
		if _, err := os.Lstat(path); err != nil {
			return fmt.Errorf("%s; name one teammate, and put -- before the paths", usage(cmd))
		}
	}
	return nil
}

func (a *app) worktreeOwners() []string {
	t, _, err := a.teamToBrowse(team.Identify())
	if err != nil {
		return nil
	}
	owners, _ := t.WorktreeOwners()
	return owners
}

func showDiff(ctx context.Context, t team.Team, name string, paths []string, stat, asJSON bool) error {
	var diff worktree.Diff
	err := interruptibly(ctx, func(ctx context.Context) (err error) {
		diff, err = t.Diff(ctx, name)
		return err
	})
	if err != nil {
		return err
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 unless it is a terminal
	format := worktree.Format{Stat: stat, Width: width, Binary: !isTerminal(os.Stdout)}
	if format.Paths, err = pathspecs(diff, paths); err != nil {
		return err
	}
	if len(diff.Omitted) > 0 {
		defer remark("not shown: %s", plain.List(diff.Omitted))
	}
	if asJSON {
		return printDiffJSON(ctx, name, diff, format.Paths)
	}
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(diff.Print(ctx, w, format)) }()
	text := bufio.NewReader(r)
	switch _, err := text.Peek(1); {
	case errors.Is(err, io.EOF):
		remark("%s has no changes%s that the lead's branch lacks", name, plain.Labelled(" in ", plain.List(paths)))
		return nil
	case err != nil:
		return err
	case isTerminal(os.Stdout):
		var colors worktree.Colors
		if !stat && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
			colors = diff.Colors(ctx)
		}
		return paged(diff.Pager(ctx), func(w io.Writer) error { return copyShown(w, text, colors) })
	case stat:
		return copyShown(os.Stdout, text, worktree.Colors{})
	}
	_, err = io.Copy(os.Stdout, text)
	return err
}

func printDiffJSON(ctx context.Context, name string, diff worktree.Diff, paths []string) error {
	files, err := diff.Files(ctx, paths)
	if err != nil {
		return err
	}
	return printJSON(struct {
		Member string            `json:"member"`
		Branch string            `json:"branch,omitempty"`
		Base   string            `json:"base,omitempty"`
		Files  worktree.Diffstat `json:"files"`
	}{name, diff.Branch(), diff.Base(), files})
}

func pathspecs(diff worktree.Diff, paths []string) ([]string, error) {
	dir, _ := workingDir() // from one that is gone, paths start at the top
	specs := slices.Clone(paths)
	for i, path := range paths {
		var inside bool
		if specs[i], inside = diff.Pathspec(dir, path); !inside {
			return nil, team.Usagef("%q is outside the teammate's repository: give a path in it", path)
		}
	}
	return specs, nil
}

// copyShown copies a patch so that nothing in it acts on a terminal or is hidden there, and colours its lines.
func copyShown(w io.Writer, patch *bufio.Reader, colors worktree.Colors) error {
	out := bufio.NewWriter(w)
	for inHunk := false; ; {
		line, err := patch.ReadString('\n')
		if errors.Is(err, io.EOF) { // git ends its last line
			return out.Flush()
		} else if err != nil {
			return err
		}
		var color string
		switch {
		case line[0] == '@':
			inHunk, color = true, colors.Hunk
		case line[0] == 'd' || !inHunk:
			inHunk, color = false, colors.File
		case line[0] == '-':
			color = colors.Removed
		case line[0] == '+':
			color = colors.Added
		}
		line = plain.Exact(strings.TrimSuffix(line, "\n"))
		if color != "" {
			line = color + line + ansi.ResetStyle
		}
		if _, err := out.WriteString(line + "\n"); err != nil {
			return err
		}
	}
}

// paged shows what write writes in a pager, if there is one, and waits for the person to leave it.
func paged(pager *exec.Cmd, write func(io.Writer) error) error {
	if pager == nil {
		return write(os.Stdout)
	}
	interrupts := make(chan os.Signal, 1) // Ctrl-C is one of the pager's keys
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	pager.Stdout, pager.Stderr = os.Stdout, os.Stderr
	in, err := pager.StdinPipe()
	if err == nil {
		err = pager.Start()
	}
	if err != nil {
		return fmt.Errorf("start your git pager: %w", err)
	}
	if err = write(in); errors.Is(err, syscall.EPIPE) { // it was left before the end
		err = nil
	}
	in.Close()
	const notRun, notFound = 126, 127
	if exit, ok := errors.AsType[*exec.ExitError](pager.Wait()); ok && (exit.ExitCode() == notRun || exit.ExitCode() == notFound) {
		return errors.New("your git pager could not be run: mend core.pager, or set GIT_PAGER=cat")
	}
	return err
}
