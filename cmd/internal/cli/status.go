package cli

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

func (a *app) status() *cobra.Command {
	var asJSON bool
	return jsonFlag(timeoutFlag(&cobra.Command{
		Use:   "status",
		Short: "Show every member, what it is doing, and why it waits",
		Example: `  ciurma status
  ciurma status --json`,
		Args: takes(0, 0),
		RunE: a.withTeam(func(ctx context.Context, t team.Team, _ []string) error {
			status, err := t.Status(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(status)
			}
			return printStatus(status, elsewhere(t))
		}),
	}), &asJSON)
}

func printStatus(s team.Status, elsewhere string) error {
	headline := "team " + s.Team + ": " + string(s.State)
	if s.Tasks.Total > 0 {
		headline += ", " + s.Tasks.String()
	}
	if s.Reason != "" {
		headline += " (" + s.Reason + ")"
	}
	if elsewhere != "" {
		headline += ", in " + elsewhere
	}
	lines := []string{headline}
	for _, problem := range s.Problems {
		lines = append(lines, "problem: "+indent(problem))
	}
	if err := printLine("%s", strings.Join(lines, "\n")); err != nil {
		return err
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 unless it is a terminal
	return printLine("%s", strings.Join(append(memberLines(s.Members, width), branchLines(s)...), "\n"))
}

// branchLines says where each branch is checked out. They are never cut to the terminal's width, as a path is for copying.
func branchLines(s team.Status) (lines []string) {
	line := func(tree team.TreeStatus) string { return indent("branch " + tree.Branch + " at " + tree.Path) }
	for _, m := range s.Members {
		if m.Worktree != nil {
			lines = append(lines, line(*m.Worktree))
		}
	}
	for _, tree := range s.EarlierWorktrees {
		lines = append(lines, line(tree)+" (an earlier member's: "+tree.String()+")")
	}
	return lines
}

// memberLines gives the members' table. In a terminal with too little room for their
// modes and activities beside it, these go under each member. A width of 0 has room for all.
func memberLines(members []team.MemberStatus, width int) []string {
	const leastBeside = 50
	heading := []string{"NAME", "AGENT", "ROLE", "MODEL", "STATE", "TASK", "UNREAD", "TOKENS", "PANE", "FOLDER", "WORKTREE", "WHY"}
	rows := make([][]string, len(members))
	for i, m := range members {
		rows[i] = memberCells(m)
	}
	lines := tableLines(heading, rows)
	if width > 0 && slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line)+leastBeside > width }) {
		for i, m := range members {
			lines[i+1] += plain.Labelled("\n  ", plain.Short(plain.Join(" · ", m.Mode, m.Activity), width-2))
		}
		return lines
	}
	for i, m := range members {
		rows[i] = append(rows[i], m.Mode, m.Activity)
	}
	lines = tableLines(append(heading, "MODE", "ACTIVITY"), rows)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, cmp.Or(width, math.MaxInt), "…")
	}
	return lines
}

func memberCells(m team.MemberStatus) []string {
	var unread, tokens, tree string
	if m.Unread > 0 {
		unread = strconv.Itoa(m.Unread)
	}
	if m.Kind == team.Model {
		tokens = prose.BriefTokens(m.Tokens)
	}
	if m.Worktree != nil {
		tree = m.Worktree.String()
	}
	return []string{m.Name, m.Agent, m.Role, m.Model, string(m.State), m.Task, unread, tokens, m.Pane, m.Dir, tree, m.Reason}
}
