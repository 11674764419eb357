package mcp

import (
	"context"
	"fmt"
	"strings"
)

func (t tools) listTeammates(ctx context.Context, _ noInput) (string, error) {
	status, err := t.actor.Team.Status(ctx)
	var lines []string
	for _, m := range status.Members {
		line := fmt.Sprintf("%s (%s): %s", m.Name, strings.TrimSpace(m.Agent+" "+m.Role), m.State)
		if m.Name == t.actor.Name {
			line += ", you"
		}
		if m.Task != "" {
			line += ", task " + m.Task
		}
		if m.Worktree != nil {
			line += fmt.Sprintf(", branch %s (%s)", m.Worktree.Branch, m.Worktree)
		}
		if m.Reason != "" {
			line += ", " + m.Reason
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), err
}
