package startup

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"ciurma/internal/agentflags"
	"ciurma/internal/crew"
	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// whatItBrings lists a crew's commands, flags, modes, folders and rules, each whole and to the letter.
func whatItBrings(c crew.Crew) []string {
	var lines []string
	add := func(who, verb, what string) {
		if what != "" { // a further line must not pass for another entry
			lines = append(lines, "  "+plain.Line(who)+" "+verb+" "+strings.ReplaceAll(plain.Exact(what), "\n", "\n           | "))
		}
	}
	member := func(name, agent, mode string, args []string) {
		verb := "runs:"
		if _, isCLI := agentflags.For(agent); isCLI {
			verb = "has the flags:"
		}
		add(name, verb, shellescape.QuoteCommand(args))
		add(name, "has the mode:", mode)
	}
	if c.Lead != nil {
		member(team.Lead, c.Lead.Agent, c.Lead.PermissionMode, c.Lead.Args)
	}
	for _, m := range c.Members {
		if m.Plan {
			m.PermissionMode = string(team.ModePlan)
		}
		member(m.Name, m.Agent, m.PermissionMode, m.Args)
		add(m.Name, "works in:", m.Dir)
	}
	for _, task := range c.Tasks {
		add("task "+task.Key, "runs:", task.Run)
	}
	forTeam, forTeammates := c.Rules()
	for _, rule := range forTeam {
		add("the team", "is allowed:", rule)
	}
	for _, rule := range forTeammates {
		add("each teammate", "is allowed:", rule)
	}
	return append([]string{fmt.Sprintf("starting the crew %s, from %s", plain.Line(c.Name), plain.Line(c.File))}, lines...)
}
