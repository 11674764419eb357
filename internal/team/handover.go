package team

import (
	"cmp"
	"context"
	"slices"
)

// A hand-over gives a member a new conversation, perhaps with another agent. It is
// still the same spawn, and so keeps its claims, worktree and mail. Its record says
// which hand-over is in force, and its activity follows that, forward or back.

// A Setup is the part of a member's record that a hand-over replaces.
type Setup struct {
	Handover string   `json:"handover,omitempty"`
	Agent    string   `json:"agent"`
	Model    string   `json:"model,omitempty"`
	Effort   string   `json:"effort,omitempty"`
	Mode     Mode     `json:"mode,omitempty"`
	Args     []string `json:"words,omitempty"`
	Origin   *Origin  `json:"origin,omitempty"`
}

// An Origin is the agent that a member was spawned with, and the flags that it had for that one.
type Origin struct {
	Agent string   `json:"agent"`
	Args  []string `json:"words,omitempty"`
}

// Setup returns what the member runs now.
func (m Member) Setup() Setup {
	o := m.Options
	return Setup{Handover: m.Handover, Agent: m.Agent, Model: o.Model, Effort: o.Effort, Mode: o.Mode, Args: o.Args, Origin: m.Origin}
}

// HandedOver returns the member with a new setup, and with its present one to go back to.
func (m Member) HandedOver(to Setup) Member { return m.with(to, new(m.Setup())) }

// HandedBack returns the member as it was before a hand-over that is not complete, if there is one.
func (m Member) HandedBack() Member {
	if m.Before == nil {
		return m
	}
	return m.with(*m.Before, nil)
}

func (m Member) with(s Setup, before *Setup) Member {
	m.Handover, m.Agent, m.Origin, m.Before = s.Handover, s.Agent, s.Origin, before
	m.Options.Model, m.Options.Effort, m.Options.Mode, m.Options.Args = s.Model, s.Effort, s.Mode, s.Args
	return m
}

// AsSpawned returns the member with the agent and the flags that it was spawned with.
// The limits in those flags are the user's still, whichever agent it is now.
func (m Member) AsSpawned() Member {
	if m.Origin != nil {
		m.Agent, m.Options.Args = m.Origin.Agent, m.Origin.Args
	}
	return m
}

// Following returns the activity for the hand-over that a member's record names: as it
// is, or as it was before one that failed, or with no conversation. Tokens are never lost.
func (a Activity) Following(m Member) Activity {
	if a.Handover == m.Handover {
		return a
	}
	a.Agent = cmp.Or(a.Agent, m.AsSpawned().Agent)
	if b := a.Before; b != nil && (b.Handover == m.Handover || m.Before != nil && b.Handover == m.Before.Handover) {
		return a.replacedBy(*b).Following(m)
	}
	before := a
	before.Before, before.Usage, before.Earlier = nil, nil, nil
	next := Activity{Handover: m.Handover, Agent: m.Agent, Before: &before, Awaited: a.Awaited, Request: a.Request, Questions: a.Questions}
	if m.Agent == a.Agent {
		next.Mode = a.Mode // as after a restart
	}
	return a.replacedBy(next)
}

// replacedBy returns next, with all of a that is the member's and not one conversation's.
func (a Activity) replacedBy(next Activity) Activity {
	a.SwitchTo(next.Conversation)
	for i, c := range a.Earlier {
		a.Earlier[i].Agent = cmp.Or(c.Agent, a.Agent)
	}
	next.Earlier, next.Usage, next.Turn, next.FirstPrompt = a.Earlier, a.Usage, a.Turn, a.FirstPrompt
	return next
}

// HandoverLetter returns the first message of a hand-over, once the MessageSend hook has
// passed it, so that it can be sent later with no refusal to fear. It quotes the tasks,
// so it needs the user's approval if one of them would.
func (a Actor) HandoverLetter(ctx context.Context, to Member, text string, quoted []Task) (Letter, error) {
	meta, err := a.Team.Meta()
	if err != nil {
		return Letter{}, err
	}
	letter := Letter{Text: text, Summary: "hand-over", Marks: Marks{Handover: to.Handover}, hookPassed: true}
	for _, task := range quoted {
		if p, needed := a.Team.taskDelivery(meta, BypassDelivery{To: to.Name, Task: task.ID}, task.Notes.Creator, task.Notes.Editors); needed {
			letter.Marks.Quotes = cmp.Or(p.From, "another program")
		}
	}
	return letter, a.RunSendHook(ctx, to.Name, letter)
}

// HandoverFirst puts the first message of the member's conversation before the mail that was waiting already.
func (m Member) HandoverFirst(mail []Mail) []Mail {
	i := slices.IndexFunc(mail, func(other Mail) bool { return m.Handover != "" && other.Marks.Handover == m.Handover })
	if i <= 0 {
		return mail
	}
	return slices.Concat(mail[i:i+1], mail[:i], mail[i+1:])
}
