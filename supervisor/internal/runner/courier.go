package runner

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/retry"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const goOnText = "Your last turn was cut off. Check where you had got to, and go on with your work."

// A courier carries one run's mail from the inbox to the session.
type courier struct {
	*host
	session   agent.Session
	foundAt   map[string]time.Time // when each waiting message was first found, by id
	approvals map[string]*approval // of the messages that wait for the user, by id
	pause     *pause               // nil unless the team was paused at the last look
	unfollow  context.CancelFunc   // nil unless answers waited at the last look
}

// promptHeadStart is how long mail waits for the turn of the prompt that an agent was
// launched with. Some prompts begin none, such as a command of the agent's own.
const promptHeadStart = 15 * time.Second

// deliver runs the courier until the run ends.
func (h *host) deliver(session agent.Session, rung <-chan struct{}) {
	if h.member.Kind == team.Command {
		return // it reads its own
	}
	c := &courier{host: h, session: session, foundAt: map[string]time.Time{}, approvals: map[string]*approval{}}
	for failures := 0; ; {
		r, err := c.deliverDue()
		if err != nil {
			r = round{delayReason: "its mail cannot be delivered: " + err.Error()}
		}
		if acknowledged := h.acknowledge(); acknowledged && err == nil {
			failures = 0
		} else {
			failures++
			r.again = retry.Delay(failures)
		}
		c.showDelay(r.delayReason)
		c.followTeam(r.holdsAnswers)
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

func (c *courier) deliverDue() (round, error) {
	c.mu.Lock()
	ready, state := c.ready, c.agent.State
	free := c.quietMailFits && state.Busy() || c.member.Kind == team.Worker
	c.quietMailFits = false
	c.mu.Unlock()
	meta, err := c.actor.Team.Meta()
	if err != nil || !ready {
		return round{}, err
	}
	c.notePause(meta.Paused != "")
	c.followPause(meta.Paused != "")
	if meta.Paused != "" {
		return round{delayReason: "the team is paused"}, nil
	}
	if meta.Forming {
		return round{delayReason: "the rest of the crew is starting"}, nil
	}
	mail, members, err := c.collect()
	if err != nil {
		return round{}, err
	}
	c.pruneUnsaved(mail)
	activity := c.snapshot()
	if left := promptHeadStart - time.Since(activity.Since); activity.PromptDue && left > 0 && len(mail) > 0 {
		return round{delayReason: "its mail waits for its first prompt to begin", again: left}, nil
	}
	list := c.pending(meta, mail)
	awaitOthers(list, members, c.wakeAfter)
	if !state.Busy() {
		c.awaitResults(list)
	}
	r := sortMail(list, state, free, time.Now())
	if c.interruptFor(r.due) {
		return round{delayReason: "its turn is being interrupted for a message"}, nil
	}
	if c.snapshot().CutOff {
		if !anyInterrupts(r.due) { // which would say what to do in place of going on
			return round{}, c.sendGoOn()
		}
		c.update(func(a *team.Activity) { a.CutOff = false })
	}
	return r, c.giveToSession(r.due)
}

// sendGoOn tells the member to go on with a turn that was cut off. The next round delivers that.
func (c *courier) sendGoOn() error {
	goOn := team.Letter{Text: goOnText, Marks: team.Marks{Retries: true, Topic: team.TopicGoOn}}
	if err := c.actor.Team.TrySendFromSystem(c.actor.Name, goOn); err != nil {
		return err
	}
	c.update(func(a *team.Activity) { a.CutOff = false })
	bell.Nudge(c.runner.mail)
	return nil
}

// pruneUnsaved stops calling mail unsaved once it has left the inbox, by whatever way.
func (c *courier) pruneUnsaved(inbox []team.Mail) {
	ids := team.IDs(inbox)
	gone := func(id string) bool { return !slices.Contains(ids, id) }
	if slices.ContainsFunc(c.snapshot().Unsaved, gone) {
		c.update(func(a *team.Activity) { a.Unsaved = slices.DeleteFunc(slices.Clone(a.Unsaved), gone) })
	}
}

// pending lists the mail that the session is yet to be given, and forgets what has left the inbox.
func (c *courier) pending(meta team.Meta, mail []team.Mail) []pending {
	mail = withoutReplaced(mail)
	c.mu.Lock()
	mail = slices.DeleteFunc(mail, func(m team.Mail) bool { _, given := c.inFlight[m.ID]; return given })
	c.mu.Unlock()
	mail = slices.DeleteFunc(mail, c.superseded)
	list := make([]pending, len(mail))
	foundAt := map[string]time.Time{}
	for i, m := range c.member.HandoverFirst(mail) {
		if foundAt[m.ID] = c.foundAt[m.ID]; foundAt[m.ID].IsZero() {
			foundAt[m.ID] = time.Now()
		}
		list[i] = pending{Mail: m, foundAt: foundAt[m.ID], unapproved: c.needsApproval(meta, m)}
	}
	c.foundAt = foundAt
	for id, a := range c.approvals {
		if _, waiting := foundAt[id]; !waiting {
			a.withdraw()
			delete(c.approvals, id)
		}
	}
	return list
}

func (c *courier) giveToSession(mail []team.Mail) error {
	if len(mail) == 0 {
		return nil
	}
	for i, m := range mail {
		mail[i] = c.withoutEndedJobs(m)
	}
	c.mu.Lock()
	for _, m := range mail {
		c.inFlight[m.ID] = m
		diag.Log("delivering", slog.String("id", m.ID), slog.String("from", m.From))
	}
	c.mu.Unlock()
	err := c.session.Deliver(c.run.ctx, mail)
	if err != nil {
		diag.Log("delivery failed", slog.Int("messages", len(mail))) // status has the cause, which may quote them
		c.forget(team.IDs(mail))
	}
	return err
}

func (h *host) forget(ids []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range ids {
		delete(h.inFlight, id)
	}
}

// acknowledge moves what the agent has persisted out of the inbox, and reports whether it could.
func (h *host) acknowledge() bool {
	h.mu.Lock()
	var ids []string
	if !h.untried { // or else the old conversation may yet come back, and need the mail
		ids, h.persisted = h.persisted, nil
	}
	h.mu.Unlock()
	if len(ids) == 0 {
		return true
	}
	if err := h.actor.Delivered(context.WithoutCancel(h.run.ctx), ids); err != nil { // the last call comes after the run
		diag.Ignore("move delivered mail to the history", err)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.persisted = append(ids, h.persisted...)
		return false
	}
	h.forget(ids)
	return true
}

func (c *courier) showDelay(reason string) {
	c.mu.Lock()
	same := c.courierDelay == reason || c.closed
	c.mu.Unlock()
	if !same {
		c.update(func(*team.Activity) { c.courierDelay = reason })
	}
}
