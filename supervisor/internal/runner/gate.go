package runner

import (
	"context"
	"encoding/json"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A gate is the person's pending say on one message for a member in bypass mode.
type gate struct {
	withdraw context.CancelFunc
	allowed  chan struct{}
}

// gated reports whether a message must wait for the person, and asks them if so.
func (c *courier) gated(meta team.Meta, m team.Mail) bool {
	passage, needed := c.actor.Team.BypassDeliveryOf(meta, m, c.actor.Name)
	g := c.gates[m.ID]
	if !needed {
		return false
	}
	if g == nil {
		ctx, cancel := context.WithCancel(c.run.ctx)
		g = &gate{withdraw: cancel, allowed: make(chan struct{})}
		c.gates[m.ID] = g
		go c.askPassage(ctx, g, m, passage)
	}
	select {
	case <-g.allowed:
		return false
	default:
		return true
	}
}

func (c *courier) askPassage(ctx context.Context, g *gate, m team.Mail, passage team.BypassDelivery) {
	input, _ := json.Marshal(struct { // strings always encode
		team.BypassDelivery
		Text string `json:"text"`
	}{passage, team.Prose(m.Text)})
	decision, err := c.Ask(ctx, agent.Request{Kind: agent.BypassDelivery, Tool: "message", Input: input})
	switch t := c.actor.Team; {
	case err != nil:
		return
	case !decision.Allow:
		t.Withdraw(c.actor.Name, "the person denied it", func(other team.Mail) bool { return other.ID == m.ID })
		if m.From != team.System && !m.Marks.Stranger {
			t.SendFromSystem(m.From, team.Letter{Text: "The person did not let your message reach " + c.actor.Name + ". " + decision.Reason})
		}
		return
	case decision.ForTeam:
		passage.Task = ""
		fallthrough
	case passage.Task != "":
		_ = t.ApproveDelivery(passage) // if this fails, the person is asked again next time
	}
	close(g.allowed)
	bell.Nudge(c.runner.mail)
}
