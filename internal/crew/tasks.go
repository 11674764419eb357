package crew

import (
	"cmp"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/internal/typed"
)

func (p *parser) readTask(e entry) {
	t := Task{Line: e.line, Key: e.key}
	if e.isScalar() {
		t.Subject, t.Lines = p.text(e), Lines{"subject": e.line}
	} else {
		p.readTaskOptions(e, &t)
	}
	switch {
	case t.Key == "":
		p.fail(e.line, "a task needs a name")
	case t.Subject == "":
		p.fail(e.line, "the task %.70s needs a subject", t.Key)
	case len(p.Tasks) == maxTasks:
		p.fail(e.line, "a crew may have at most 10,000 tasks")
	}
	p.Tasks = append(p.Tasks, t)
}

func (p *parser) readTaskOptions(e entry, t *Task) {
	var options []entry
	options, t.Lines = p.options(e, "the task "+e.key, "subject", "description", "after", "owner", "run", "files")
	for _, o := range options {
		switch o.key {
		case "subject":
			t.Subject = p.text(o)
		case "description":
			t.Description = p.text(o)
		case "after":
			t.After = p.list(o)
		case "owner":
			t.Owner = typed.Name(p.word(o))
		case "run":
			t.Run = p.command(o)
		case "files":
			t.Files = p.list(o)
		}
	}
}

// resolveOwners gives each task's owner as the team will name it, and checks the members' tasks.
func (p *parser) resolveOwners() {
	for i, t := range p.Tasks {
		if t.Owner != "" && p.err == nil {
			p.Tasks[i].Owner = p.owner(t)
		}
	}
	takers := map[string]string{}
	for _, m := range p.Members {
		if m.Task == "" {
			continue
		}
		at := slices.IndexFunc(p.Tasks, func(t Task) bool { return t.Key == m.Task })
		if at < 0 {
			p.failUnknownTask(m.Lines["task"], m.Task)
		} else if other := cmp.Or(takers[m.Task], p.Tasks[at].Owner, m.Name); other != m.Name {
			p.fail(m.Lines["task"], "a task has one owner, and %s is already %s's", m.Task, other)
		}
		takers[m.Task] = m.Name
	}
}

func (p *parser) owner(t Task) string {
	if m := p.member(t.Owner); m != nil {
		return m.Name
	}
	group := p.groups[strings.ToLower(t.Owner)]
	switch {
	case len(group) == 1:
		return group[0]
	case len(group) > 1:
		p.fail(t.Lines["owner"], "a task has one owner: name one of %s, or none, so that whoever is free takes it", plain.List(group))
	case strings.EqualFold(t.Owner, "lead"), typed.Choice(t.Owner, team.Lead) == team.Lead:
		return team.Lead
	}
	names := []string{team.Lead}
	for _, m := range p.Members {
		names = append(names, m.Name)
	}
	p.fail(t.Lines["owner"], "unknown owner %.70q: the crew has %s", t.Owner, plain.List(names))
	return ""
}

func (p *parser) failUnknownTask(line int, key string) {
	keys := make([]string, len(p.Tasks))
	for i, t := range p.Tasks {
		keys[i] = t.Key
	}
	p.fail(line, "unknown task %.70q: the crew has %s", key, cmp.Or(plain.List(keys), "no tasks"))
}

// orderTasks puts each task after those that it waits for, and otherwise keeps the file's order.
func (p *parser) orderTasks() {
	byKey := make(map[string]Task, len(p.Tasks))
	for _, t := range p.Tasks {
		if first, repeated := byKey[t.Key]; repeated {
			p.fail(t.Line, "the name %.70s is taken by the task on line %d: rename one", t.Key, first.Line)
		}
		byKey[t.Key] = t
	}
	var (
		ordered []Task
		path    []string            // the tasks being visited, each of which waits for the next
		placed  = map[string]bool{} // false for those on the path
		visit   func(Task)
	)
	visit = func(t Task) {
		path, placed[t.Key] = append(path, t.Key), false
		for _, key := range t.After {
			blocker, known := byKey[key]
			switch done, seen := placed[key]; {
			case p.err != nil, done:
			case !known:
				p.failUnknownTask(t.Lines["after"], key)
			case seen:
				cycle := slices.Concat([]string{t.Key}, path[slices.Index(path, key):])
				p.fail(t.Lines["after"], "these tasks wait for each other in a cycle: %s", plain.Short(strings.Join(cycle, " after "), 300))
			default:
				visit(blocker)
			}
		}
		path, placed[t.Key], ordered = path[:len(path)-1], true, append(ordered, t)
	}
	for _, t := range p.Tasks {
		if !placed[t.Key] {
			visit(t)
		}
	}
	p.Tasks = ordered
}
