package team

import (
	"context"
	"slices"
)

// A BypassDelivery is mail or a task on its way from one name to a member.
type BypassDelivery struct {
	From string `json:"from"` // empty for a task that no member made
	To   string `json:"to"`
	Task string `json:"task,omitempty"`
}

// within reports whether allowing the other delivery allowed p too. The user
// allows a task as they read it, whoever wrote which part.
func (p BypassDelivery) within(other BypassDelivery) bool {
	if other.Task != "" {
		return other.To == p.To && other.Task == p.Task
	}
	return other.To == p.To && other.From == p.From
}

// NeedsApproval reports whether a delivery must wait for the user. A member
// in bypass mode does whatever it is told, so one with fewer rights, or a name
// that is no member, would gain rights by telling it.
func (t Team) NeedsApproval(meta Meta, p BypassDelivery) bool {
	if p.From == p.To || t.modeOf(p.To) != ModeBypass {
		return false
	}
	if p.From == User || p.From == System || slices.ContainsFunc(meta.Approved, p.within) {
		return false
	}
	from, err := t.member(meta, p.From)
	return err != nil || from.Kind == Guest || from.Kind == Model && t.modeOf(p.From) != ModeBypass
}

// BypassDeliveryOf reports whether a message to a member needs approval, and for
// what: its own sender, or an author of the task that it is about.
func (t Team) BypassDeliveryOf(meta Meta, m Mail, to string) (BypassDelivery, bool) {
	p := BypassDelivery{From: m.From, To: to, Task: m.Marks.Task}
	if m.Marks.Stranger {
		p.From = m.Sender()
	}
	if m.Marks.Quotes != "" && !t.NeedsApproval(meta, p) {
		p.From = m.Marks.Quotes
	}
	if needed := t.NeedsApproval(meta, p); needed || p.Task == "" {
		return p, needed
	}
	task, _ := t.taskFiles().Get(p.Task) // one that has gone still has its creator on the message
	return t.taskDelivery(meta, p, m.Marks.Author, notesOf(task).Editors)
}

// taskDelivery finds an author of p's task whose words need approval.
func (t Team) taskDelivery(meta Meta, p BypassDelivery, creator string, editors []string) (BypassDelivery, bool) {
	for _, p.From = range append([]string{creator}, editors...) {
		if t.NeedsApproval(meta, p) {
			return p, true
		}
	}
	return p, false
}

// modeOf returns the mode that a model-driven member last reported, or else was launched in.
func (t Team) modeOf(name string) Mode {
	m, err := t.readMember(name)
	if err != nil || m.Kind != Model {
		return ""
	}
	if activity, _ := t.Activity(name); activity.Mode != "" {
		return activity.Mode
	}
	return m.Options.Mode
}

// ApproveDelivery records that the user allowed a delivery: one task, or with no task
// everything between the pair.
func (t Team) ApproveDelivery(ctx context.Context, p BypassDelivery) error {
	return t.UpdateMeta(ctx, func(m *Meta) error {
		m.Approved = append(m.Approved, p)
		return nil
	})
}
