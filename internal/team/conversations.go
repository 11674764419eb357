package team

import "slices"

// conversationsKept bounds how many of a member's earlier conversations are remembered.
const conversationsKept = 50

// Conversations returns those that the member has had, the present one last.
func (a Activity) Conversations() []Conversation {
	if a.Conversation.ID == "" {
		return slices.Clone(a.Earlier)
	}
	return append(slices.Clone(a.Earlier), a.Conversation)
}

// SwitchTo makes a conversation the present one, and remembers the one that it replaces.
func (a *Activity) SwitchTo(next Conversation) {
	if next.ID != a.Conversation.ID {
		a.Context.Used = 0
	}
	earlier := slices.DeleteFunc(a.Conversations(), func(c Conversation) bool { return c.ID == next.ID })
	a.Earlier, a.Conversation = nil, next
	if len(earlier) > 0 {
		a.Earlier = earlier[max(0, len(earlier)-conversationsKept):]
	}
}
