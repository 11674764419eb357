package dispatch

import (
	"fmt"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// reportUnspawned tells a lead whose turn has ended of the tasks that are still kept
// for names that it has not spawned. Nobody else can take those.
func (p *pass) reportUnspawned() {
	lead := p.Member(team.Lead)
	if lead.State != team.Idle {
		return
	}
	var kept []string
	for _, task := range p.list.Where(p.awaitsSpawn) {
		madeSince := task.Notes.Creator == team.Lead && task.Notes.Turn > lead.Activity.Turn // the list is newer than the view
		if !madeSince && p.firstTime("unspawned", task.ID, task.Owner) {
			kept = append(kept, fmt.Sprintf("task %s for %s", task.ID, task.Owner))
		}
	}
	if len(kept) > 0 {
		p.send(team.Lead, team.Letter{Text: "Still kept for teammates that were not spawned: " + plain.List(kept) + ". Spawn them, or give the tasks to others with task_update."})
	}
}

func (p *pass) awaitsSpawn(task team.Task) bool {
	return task.KeptFor(task.Owner) && p.Member(task.Owner).Name == ""
}
