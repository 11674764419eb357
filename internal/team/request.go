package team

import "slices"

// A request is all the work that a model-driven lead hands out in one of its
// turns, by prompt, message or task. It goes by the number of that turn, and 0 is none.

// requestOf returns the request that a message of the actor's is part of.
func (a Actor) requestOf(s snapshot, marks Marks) int {
	switch {
	case a.Name == Lead && (marks.Topic == "" || marks.Topic == TopicTask):
		return a.turn(s)
	case marks.Topic == TopicTask && marks.Author == Lead:
		task, _ := a.Team.taskFiles().Get(marks.Task) // one that has gone is part of none
		return notesOf(task).Turn
	}
	return marks.Request
}

// FirstRequest returns the request of the first message that has one.
func FirstRequest(mail []Mail) int {
	if i := slices.IndexFunc(mail, func(m Mail) bool { return m.Marks.Request != 0 }); i >= 0 {
		return mail[i].Marks.Request
	}
	return 0
}

// AtWorkOn returns the request that a teammate is working on, or is about to. It
// stays with the one that set it to work until it has answered, whatever the lead adds.
func (p Presence) AtWorkOn() int {
	atWork := p.State == Starting || p.State.Busy() || p.State == Idle && (!p.Free() || p.Activity.CutOff)
	switch {
	case !atWork || p.Kind != Model || p.Name == Lead:
		return 0
	case p.Activity.Request != 0:
		return p.Activity.Request
	}
	return FirstRequest(p.Mail)
}
