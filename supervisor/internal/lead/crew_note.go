package lead

import (
	"fmt"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// maxTasksNamed is how many of a crew's tasks the lead is told of one by one.
const maxTasksNamed = 40

// describe tells the lead who and what is already there.
func (c *crewStart) describe() string {
	var lines []string
	if len(c.spawns) > 0 {
		lines = append(lines, "These teammates are already running, so do not spawn them or repeat their prompts:")
	}
	for _, spawn := range c.spawns {
		m := spawn.member.snapshot()
		about := plain.Join(", ", m.Agent, plain.Labelled("role ", m.Role), plain.Labelled("in ", m.Folder))
		if m.Tree != nil {
			about += ", on the branch " + m.Tree.Branch
		}
		lines = append(lines, fmt.Sprintf("- %s (%s)%s", m.Name, about, plain.Labelled(": ", plain.Short(spawn.plan.Prompt, 200))))
	}
	if len(c.Crew.Tasks) > 0 {
		lines = append(lines, "", "These tasks are already on the list, and are handed out as they become ready:")
	}
	for i, task := range c.Crew.Tasks {
		if i == maxTasksNamed {
			lines = append(lines, fmt.Sprintf("- and %d more, which task_list shows", len(c.Crew.Tasks)-i))
			break
		}
		about := plain.Reasons(plain.Labelled("for ", ownerOf(c.Crew, task)), plain.Labelled("after ", plain.List(c.idsOf(task.After))))
		if task.Run != "" {
			about = plain.Reasons(about, "a worker runs its command")
		}
		if about != "" {
			about = " (" + about + ")"
		}
		lines = append(lines, fmt.Sprintf("- task %s: %s%s", c.taskIDs[task.Key], plain.Short(task.Subject, 200), about))
	}
	return plain.Unframed(strings.TrimSpace(strings.Join(lines, "\n")))
}

// leadPrompt returns the lead's first prompt. A model is told of its crew with that
// or, if there is none, by a message that waits for its first turn.
func (s *supervisor) leadPrompt() string {
	if s.started == nil || s.Lead.Kind != team.Model {
		return s.Prompt
	}
	note := s.started.describe()
	if s.Prompt == "" && note != "" {
		s.outbox.send(team.Lead, team.Letter{Text: note, Marks: team.Marks{Quiet: true}})
		return ""
	}
	return plain.Join("\n\n", s.Prompt, note)
}
