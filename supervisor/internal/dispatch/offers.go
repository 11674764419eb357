package dispatch

import (
	"slices"

	"ciurma/internal/team"
)

// offer puts each ready task that is nobody's to the idle teammates: one at a
// time, and once each. Workers need no offer, since they watch the list.
func (p *pass) offer() {
	busy := map[string]bool{}
	for _, task := range p.list.Tasks {
		busy[task.Owner] = busy[task.Owner] || task.Open()
	}
	free := p.list.Where(p.offerable)
	for id, name := range p.offers {
		m := p.Member(name)
		thinking := !m.Free() && m.State.Alive() && m.State != team.Failed && !busy[name]
		if !thinking || !slices.ContainsFunc(free, func(t team.Task) bool { return t.ID == id }) {
			delete(p.offers, id)
		}
	}
	takers := slices.DeleteFunc(slices.Clone(p.Members), func(m team.Presence) bool {
		takesOffers := m.Kind == team.Model && m.Name != team.Lead && !m.Activity.Interrupted
		return !takesOffers || !m.Free() || busy[m.Name] || p.hasLetter(m.Name)
	})
	for _, task := range free {
		if p.offers[task.ID] != "" {
			continue
		}
		for i, m := range takers {
			if m.Name != task.Notes.ReleasedBy && p.firstTime("offer", task.ID, task.Notes.Releases, m.Spawn) {
				p.offers[task.ID], takers = m.Name, slices.Delete(takers, i, i+1)
				p.send(m.Name, task.Letter("Task %s is ready and has no owner",
					"If it suits your part, claim it with task_claim and do it. If not, just end your turn."))
				break
			}
		}
	}
}

// offerable holds a task back until the turn that made it has ended, since its
// creator may be about to assign it or to say what comes before it.
func (p *pass) offerable(task team.Task) bool {
	if !task.Ready() || task.Owner != "" || task.Notes.Run {
		return false
	}
	creator := p.Member(task.Notes.Creator)
	return creator.Kind != team.Model || !creator.State.Busy() || creator.Activity.Turn != task.Notes.Turn
}
