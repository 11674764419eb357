package runner

import (
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// retryAfter is the pause after an inbox or a session has failed.
const retryAfter = 2 * time.Second

const goOn = "Your last turn was cut off. Check where you had got to, and go on with your work."

// A courier carries one run's mail from the inbox to the session.
type courier struct {
	*host
	session agent.Session
	seen    map[string]time.Time // by message id
	gates   map[string]*gate     // by message id

	paused     bool
	pausedTurn int // the last turn that a pause is to interrupt
	cutTurn    int // the last that it has
}

// deliver runs the courier until the run ends.
func (h *host) deliver(session agent.Session, rung <-chan struct{}) {
	if h.member.Kind == team.Command {
		return // it reads its own
	}
	c := &courier{host: h, session: session, seen: map[string]time.Time{}, gates: map[string]*gate{}}
	for {
		r, err := c.makeRound()
		if err != nil {
			r = round{holdup: "its mail cannot be delivered: " + err.Error(), again: retryAfter}
		}
		if !h.acknowledge() {
			r.again = retryAfter
		}
		c.show(r.holdup)
		var again <-chan time.Time
		if r.again > 0 {
			again = time.After(r.again)
		}
		select {
		case <-rung:
		case <-again:
		case <-h.run.stopping.Done():
			return
		}
	}
}

func (c *courier) makeRound() (round, error) {
	c.mu.Lock()
	ready, state, cutOff := c.ready, c.agent.State, c.doing.CutOff
	free := c.opening && state.Busy() || c.member.Kind == team.Worker
	c.opening = false
	c.mu.Unlock()
	meta, err := c.actor.Team.Meta()
	if err != nil || !ready {
		return round{}, err
	}
	if c.pause(meta.Paused != "") {
		return round{holdup: "the team is paused"}, nil
	}
	if cutOff {
		c.actor.Team.SendFromSystem(c.actor.Name, team.Letter{Text: goOn, Marks: team.Marks{Retries: true, Topic: team.TopicGoOn}})
		c.update(func(a *team.Activity) { a.CutOff = false })
	}
	mail, err := c.actor.Collect()
	if err != nil {
		return round{}, err
	}
	r := sortMail(c.pending(meta, mail), state, free, time.Now())
	return r, c.hand(r.due)
}

// pause interrupts a model's turn when a pause begins, and any that mail
// already on its way starts later. A turn that the person starts is theirs, and
// so is an open dialog: that turn is interrupted once it moves on.
func (c *courier) pause(paused bool) bool {
	c.mu.Lock()
	turn := c.doing.Turn
	if paused && c.doing.InTurn && (!c.paused || len(c.heard) > 0) {
		c.pausedTurn = turn
	}
	cut := paused && c.member.Kind == team.Model && c.agent.State == team.Working && c.pausedTurn == turn && c.cutTurn != turn
	c.mu.Unlock()
	if c.paused = paused; cut {
		c.cutTurn = turn
		c.update(func(a *team.Activity) { a.CutOff = true })
		c.interrupt(c.session)
	}
	return paused
}

// pending lists the mail that is yet to be handed over, and forgets what has left the inbox.
func (c *courier) pending(meta team.Meta, mail []team.Mail) []pending {
	c.mu.Lock()
	mail = slices.DeleteFunc(mail, func(m team.Mail) bool { _, handed := c.handed[m.ID]; return handed })
	c.mu.Unlock()
	mail = slices.DeleteFunc(mail, c.superseded)
	list := make([]pending, len(mail))
	seen := map[string]time.Time{}
	for i, m := range mail {
		if seen[m.ID] = c.seen[m.ID]; seen[m.ID].IsZero() {
			seen[m.ID] = time.Now()
		}
		list[i] = pending{Mail: m, seen: seen[m.ID], gated: c.gated(meta, m)}
	}
	c.seen = seen
	for id, g := range c.gates {
		if _, waiting := seen[id]; !waiting {
			g.withdraw()
			delete(c.gates, id)
		}
	}
	return list
}

func (c *courier) hand(mail []team.Mail) error {
	if len(mail) == 0 {
		return nil
	}
	c.mu.Lock()
	for _, m := range mail {
		c.handed[m.ID] = m
	}
	c.mu.Unlock()
	err := c.session.Deliver(c.run.ctx, mail)
	if err != nil {
		c.forget(team.IDs(mail))
	}
	return err
}

func (h *host) forget(ids []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range ids {
		delete(h.handed, id)
	}
}

// acknowledge moves what the agent has kept out of the inbox, and reports whether it could.
func (h *host) acknowledge() bool {
	h.mu.Lock()
	ids := h.kept
	h.kept = nil
	h.mu.Unlock()
	if len(ids) == 0 {
		return true
	}
	if err := h.actor.Delivered(ids); err != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.kept = append(ids, h.kept...)
		return false
	}
	h.forget(ids)
	return true
}

func (c *courier) show(holdup string) {
	c.mu.Lock()
	same := c.held == holdup || c.closed
	c.mu.Unlock()
	if !same {
		c.update(func(*team.Activity) { c.held = holdup })
	}
}
