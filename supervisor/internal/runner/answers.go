package runner

// This file lets the final answers to one request wait for each other in the
// lead's inbox, so that they cost it one turn. Nothing but the files says that
// an answer waits, so a new run of the lead takes up the wait where it stood.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// restBetweenLooks bounds what a busy team costs a courier that follows it.
const restBetweenLooks = 40 * time.Millisecond

// isAnswer reports whether mail is a final answer that may wait for others.
func isAnswer(m team.Mail) bool {
	return m.Marks.Topic == team.TopicIdle && m.Marks.Request != 0 && !m.Marks.Quiet
}

// awaitOthers marks each answer with whom it waits for, and until when. It is pure.
func awaitOthers(mail []pending, members []team.Presence, wakeAfter time.Duration) {
	for i, m := range mail {
		if !isAnswer(m.Mail) {
			continue
		}
		for _, p := range members {
			// Its sender shows as working for a moment more, which is not being at work again.
			ending := p.Name == m.From && p.State == team.Working && !p.Activity.InTurn
			if p.AtWorkOn() == m.Marks.Request && !ending {
				mail[i].atWork, mail[i].waitsUntil = append(mail[i].atWork, p.Name), m.arrival().Add(wakeAfter)
			}
		}
	}
}

// arrival returns when a message was sent, unless the clock has been put back since.
func (m pending) arrival() time.Time {
	if sent, err := time.Parse(time.RFC3339, m.Timestamp); err == nil && sent.Before(m.foundAt) {
		return sent
	}
	return m.foundAt
}

// whyAnswersWait says for whom the answers among held mail wait, if there are any.
func whyAnswersWait(held []pending) string {
	var from, others []string
	for _, m := range held {
		if len(m.atWork) > 0 {
			from, others = append(from, m.From), append(others, m.atWork...)
		}
	}
	if len(from) == 0 {
		return ""
	}
	slices.Sort(from)
	slices.Sort(others)
	subject := "the answer of %s waits"
	if len(from) > 1 {
		subject = "the answers of %s wait"
	}
	return fmt.Sprintf(subject+" for %s to finish, so that they wake it once",
		plain.ListFirst(5, slices.Compact(from)), plain.ListFirst(5, slices.Compact(others)))
}

// collect returns the inbox and, if answers in it may wait, the team as it was
// just before. In that order, the answer of a teammate that has finished is never missed.
func (c *courier) collect() ([]team.Mail, []team.Presence, error) {
	mail, err := c.actor.Collect(c.run.ctx)
	if err != nil || c.wakeAfter == 0 || !slices.ContainsFunc(mail, isAnswer) {
		return mail, nil, err
	}
	v, _ := c.actor.Team.View() // nobody waits for a member that cannot be read
	mail, err = c.actor.Collect(c.run.ctx)
	return mail, v.Members, err
}

// followTeam has the courier look again after each change in the team, or no
// longer. A teammate can stop being at work without a word to the lead.
func (c *courier) followTeam(follow bool) {
	switch {
	case follow && c.unfollow == nil:
		var ctx context.Context
		ctx, c.unfollow = context.WithCancel(c.run.stopping)
		go c.nudgeOn(ctx, c.actor.Team.Watch(ctx))
	case !follow && c.unfollow != nil:
		c.unfollow()
		c.unfollow = nil
	}
}

func (c *courier) nudgeOn(ctx context.Context, changed <-chan struct{}) {
	for {
		bell.Nudge(c.runner.mail) // the first time, for what came before the watch
		time.Sleep(restBetweenLooks)
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
