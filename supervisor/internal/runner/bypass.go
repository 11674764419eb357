package runner

import (
	"context"
	"encoding/json"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/prose"
	"ciurma/internal/retry"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// An approval is the user's answer, awaited or given, on one message for a member in bypass mode.
type approval struct {
	withdraw context.CancelFunc
	allowed  chan struct{}
}

// needsApproval reports whether a message must wait for the user, and asks them if so.
func (c *courier) needsApproval(meta team.Meta, m team.Mail) bool {
	delivery, needed := c.actor.Team.BypassDeliveryOf(meta, m, c.actor.Name)
	if !needed {
		return false
	}
	a := c.approvals[m.ID]
	if a == nil {
		ctx, cancel := context.WithCancel(c.run.ctx)
		a = &approval{withdraw: cancel, allowed: make(chan struct{})}
		c.approvals[m.ID] = a
		go c.askApproval(ctx, a, m, delivery)
	}
	select {
	case <-a.allowed:
		return false
	default:
		return true
	}
}

func (c *courier) askApproval(ctx context.Context, a *approval, m team.Mail, delivery team.BypassDelivery) {
	input, _ := json.Marshal(struct { // strings always encode
		team.BypassDelivery
		Text string `json:"text"`
	}{delivery, prose.Message(m.Text)})
	decision, err := c.Ask(ctx, agent.Request{Kind: agent.BypassDelivery, Tool: "message", Input: input})
	t := c.actor.Team
	switch {
	case err != nil:
		return
	case !decision.Allow:
		why, notice := "the user denied it", team.Letter{Text: "The user did not let your message reach " + c.actor.Name + ". " + decision.Reason}
		if decision.Unattended {
			why, notice.Text = "nobody was there to approve it", "Your message did not reach "+c.actor.Name+", who is in bypass mode. "+decision.Reason
			notice.Marks.Quiet = m.Marks.Topic != "" // a turn that this began would end in another such message
		}
		diag.Ignore("withdraw mail", retry.While(ctx, team.IsWriteFailure, func() error {
			return t.TryWithdraw(c.actor.Name, why, func(other team.Mail) bool { return other.ID == m.ID })
		}))
		if m.From != team.System && !m.Marks.Stranger {
			c.sendFromSystem(m.From, notice)
		}
		return
	case decision.ForTeam:
		delivery.Task = ""
		fallthrough
	case delivery.Task != "":
		diag.Ignore("remember an approval", retry.While(ctx, team.IsWriteFailure, func() error { return t.ApproveDelivery(ctx, delivery) }))
	}
	close(a.allowed)
	bell.Nudge(c.runner.mail)
}
