package team

import (
	"slices"

	"ciurma/internal/statefile"
)

// A Passage is mail or a task on its way from one name to a member.
type Passage struct {
	From string `json:"from"` // empty for a task that no member made
	To   string `json:"to"`
	Task string `json:"task,omitempty"`
}

// within reports whether allowing the other passage allowed p too. The person
// allows a task as they read it, whoever wrote which part.
func (p Passage) within(other Passage) bool {
	if other.Task != "" {
		return other.To == p.To && other.Task == p.Task
	}
	return other.To == p.To && other.From == p.From
}

// NeedsClearance reports whether a passage must wait for the person. A member
// in bypass mode does whatever it is told, so one with fewer rights, or a name
// that is no member, would gain rights by telling it.
func (t Team) NeedsClearance(meta Meta, p Passage) bool {
	if p.From == p.To || t.modeOf(p.To) != ModeBypass {
		return false
	}
	if p.From == User || p.From == System || slices.ContainsFunc(meta.Cleared, p.within) {
		return false
	}
	from, err := t.member(meta, p.From)
	return err != nil || from.Kind == Guest || from.Kind == Model && t.modeOf(p.From) != ModeBypass
}

// PassageOf reports whether a message to a member needs clearance, and for
// what: its own sender, or an author of the task that it is about.
func (t Team) PassageOf(meta Meta, m Mail, to string) (Passage, bool) {
	p := Passage{From: m.From, To: to, Task: m.Marks.Task}
	if m.Marks.Stranger {
		p.From = m.Sender()
	}
	if needed := t.NeedsClearance(meta, p); needed || p.Task == "" {
		return p, needed
	}
	task, _ := t.taskFiles().Get(p.Task) // one that has gone still has its creator on the message
	return t.taskPassage(meta, p, m.Marks.Author, notesOf(task).Editors)
}

// taskPassage finds an author of p's task whose words need clearance.
func (t Team) taskPassage(meta Meta, p Passage, creator string, editors []string) (Passage, bool) {
	for _, p.From = range append([]string{creator}, editors...) {
		if t.NeedsClearance(meta, p) {
			return p, true
		}
	}
	return p, false
}

// revoke takes back what the person allowed of a task whose words are about to
// change. The caller holds the lock.
func (t Team) revoke(meta Meta, id string) error {
	ofTask := func(p Passage) bool { return p.Task == id }
	if !slices.ContainsFunc(meta.Cleared, ofTask) {
		return nil
	}
	meta.Cleared = slices.DeleteFunc(meta.Cleared, ofTask)
	return statefile.WriteJSON(t.metaFile(), meta)
}

// modeOf returns the mode that a model-driven member last reported, or else was launched in.
func (t Team) modeOf(name string) Mode {
	m, err := t.record(name)
	if err != nil || m.Kind != Model {
		return ""
	}
	if doing, _ := t.Activity(name); doing.Mode != "" {
		return doing.Mode
	}
	return m.Options.Mode
}

// Clear records that the person allowed a passage: one task, or with no task
// everything between the pair.
func (t Team) Clear(p Passage) error {
	return t.UpdateMeta(func(m *Meta) error {
		m.Cleared = append(m.Cleared, p)
		return nil
	})
}
