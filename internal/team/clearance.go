package team

import "slices"

// A Passage is mail or a task on its way from one name to a member.
type Passage struct {
	From string `json:"from"` // empty for a task that no member made
	To   string `json:"to"`
	Task string `json:"task,omitempty"`
}

// NeedsClearance reports whether a passage must wait for the person. A member
// in bypass mode does whatever it is told, so one with fewer rights, or a name
// that is no member, would gain rights by telling it.
func (t Team) NeedsClearance(meta Meta, p Passage) bool {
	if p.From == p.To || t.modeOf(p.To) != ModeBypass {
		return false
	}
	if slices.Contains(meta.Cleared, p) || slices.Contains(meta.Cleared, Passage{From: p.From, To: p.To}) {
		return false
	}
	if p.From == User || p.From == System {
		return false
	}
	from, err := t.member(meta, p.From)
	return err != nil || from.Kind == Guest || from.Kind == Model && t.modeOf(p.From) != ModeBypass
}

// PassageOf reports whether a message to a member needs clearance, and for
// what: its own sender, or the author of the task that it is about.
func (t Team) PassageOf(meta Meta, m Mail, to string) (Passage, bool) {
	p := Passage{From: m.From, To: to, Task: m.Marks.Task}
	if m.Marks.Stranger {
		p.From = m.Sender()
	}
	if t.NeedsClearance(meta, p) {
		return p, true
	}
	p.From = m.Marks.Author
	return p, p.Task != "" && t.NeedsClearance(meta, p)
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
