package runner

import (
	"cmp"
	"fmt"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/internal/worktree"
	"ciurma/tasks"
)

// Recap implements agent.Host.
func (h *host) Recap() string {
	return plain.Join(" ", h.Whereabouts(), openWork(h.actor.Team, h.member))
}

// Whereabouts implements agent.Host.
func (h *host) Whereabouts() string {
	t, m := h.actor.Team, h.member
	parts := []string{
		fmt.Sprintf("Team recap: you are %s in the team %s. Other members: %s.", m.Name, t.Name, roster(t, m)),
		fmt.Sprintf("Your folder is %s%s.", m.Dir, plain.Labelled(", on the branch ", worktree.CurrentBranch(h.run.ctx, m.Dir))),
	}
	if m.Tree != nil {
		parts = append(parts, "It is a git worktree of your own: commit your work there before you finish.")
	}
	// An agent's own instructions for the mode may miss a turn that a message starts.
	if cmp.Or(h.snapshot().Mode, m.Options.Mode) == team.ModePlan && m.Name != team.Lead {
		parts = append(parts, "You start in plan mode. Read the code, submit a plan for approval as plan mode asks, and change nothing until it is approved.")
	}
	return plain.Unframed(strings.Join(parts, " "))
}

func roster(t team.Team, self team.Member) string {
	members, _ := t.OwnMembers()
	var others []string
	for _, m := range members {
		if m.Name == self.Name || m.Phase.Down() {
			continue
		}
		others = append(others, fmt.Sprintf("%s (%s)", m.Name, strings.TrimSpace(m.Agent+" "+m.Role)))
	}
	return cmp.Or(strings.Join(others, ", "), "none")
}

// openWork says what the task list holds for a member. It is empty if the list is.
func openWork(t team.Team, m team.Member) string {
	var parts []string
	list, _ := t.Tasks() // task_list reports a list that cannot be read
	for _, task := range list.Tasks {
		if task.Owner == m.Name && task.Status != tasks.Completed {
			parts = append(parts, fmt.Sprintf("Your task %s is %s: %s.", task.ID, task.Status, plain.Short(task.Subject, 200)))
		}
	}
	if len(list.Tasks) > 0 {
		parts = append(parts, fmt.Sprintf("The team has %s.", list.Progress()))
	}
	return plain.Unframed(strings.Join(parts, " "))
}
