package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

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
	rows := make([][]string, len(s.Members))
	for i, m := range s.Members {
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
		rows[i] = []string{m.Name, m.Agent, m.Role, m.Model, string(m.State), m.Task, unread, tokens, m.Pane, tree, m.Reason}
	}
	return printTable([]string{"NAME", "AGENT", "ROLE", "MODEL", "STATE", "TASK", "UNREAD", "TOKENS", "PANE", "WORKTREE", "WHY"}, rows)
}
