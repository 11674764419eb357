package startup

import (
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/tasks"
)

// remarkInherited names the tasks that a new team takes over with its name, the unfinished ones first.
func (o Options) remarkInherited(t team.Team) {
	list, _ := t.Tasks() // status names what is damaged
	if len(list.Tasks) == 0 {
		return
	}
	var unfinished, completed []string
	for _, task := range list.Tasks {
		name := task.ID + " (" + plain.Short(task.Subject, 60) + ")"
		if task.Status == tasks.Completed {
			completed = append(completed, name)
		} else {
			unfinished = append(unfinished, name)
		}
	}
	o.remark("team %s inherits the tasks of an earlier team of that name; another --team starts with none%s%s", t.Name,
		plain.Labelled("\n  unfinished: ", plain.List(unfinished)), plain.Labelled("\n  completed: ", plain.List(completed)))
}
