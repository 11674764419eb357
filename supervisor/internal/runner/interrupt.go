package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// InterruptTimeout is how long a model's turn has to end, once it is interrupted.
const InterruptTimeout = 10 * time.Second

// interrupt returns once a model's turn has ended. Any other member has then had its Ctrl-C.
func (h *host) interrupt(session agent.Session) error {
	ctx, cancel := context.WithTimeout(h.run.ctx, InterruptTimeout)
	defer cancel()
	before := h.snapshot()
	if err := session.Interrupt(ctx); err != nil || h.member.Kind != team.Model || !before.InTurn {
		return err
	}
	ended := func() bool { return h.closed || !h.activity.InTurn || h.activity.Turn != before.Turn }
	if !h.mu.Await(ctx, ended) && h.run.ctx.Err() == nil {
		return errors.New("its agent was told to stop, and has not")
	}
	h.mu.AwaitFor(ctx, time.Second, func() bool { return h.turnsEnding == 0 }) // so that status agrees
	return nil
}

// A pause is one that the courier has acted on.
type pause struct {
	ctx context.Context // ends with the pause
	end context.CancelFunc
}

// followPause has a model yield its turn when a pause begins, and any that mail
// already on its way starts later. A turn that the user starts is theirs.
func (c *courier) followPause(paused bool) {
	yielder, canYield := c.session.(agent.Yielder)
	switch {
	case !canYield:
	case paused && c.pause == nil:
		c.endInterruption() // a session keeps one request to yield
		c.pause = &pause{}
		c.pause.ctx, c.pause.end = context.WithCancel(c.run.ctx)
		c.yieldTurn(yielder, c.snapshot().Turn)
	case paused:
		if turn, byMail := c.newTurnByMail(); byMail {
			c.yieldTurn(yielder, turn)
		}
	case c.pause != nil:
		c.pause.end()
		c.pause = nil
		c.update(func(*team.Activity) { c.yieldingTurn = 0 })
	}
}

// newTurnByMail returns the latest turn, and whether it has had mail and has not been asked to yield.
func (c *courier) newTurnByMail() (turn int, byMail bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.activity.Turn, len(c.seen) > 0 && c.yieldingTurn != c.activity.Turn
}

func (c *courier) yieldTurn(session agent.Yielder, turn int) {
	go c.yield(c.pause.ctx, session)
	c.update(func(*team.Activity) { c.yieldingTurn = turn })
}

func (h *host) yield(ctx context.Context, session agent.Yielder) {
	if err := session.Yield(ctx, "The team was paused at this point. Go on once a message says so."); err != nil && ctx.Err() == nil {
		h.actor.Team.Log(team.EventProblem, h.actor.Name, "%s could not be paused: %v", h.actor.Name, err)
	}
}

// An interruption is a request that one turn yield to a message.
type interruption struct {
	turn     int
	ctx      context.Context // ends when the message should wait no longer
	withdraw context.CancelFunc
	asked    chan struct{} // closed once Yield has returned
}

// noteEvent withdraws the request, if there is one, when its turn ends or the user makes that turn theirs.
func (i *interruption) noteEvent(event agent.Event) {
	switch event.(type) {
	case agent.TurnEnded, agent.Prompted:
		if i != nil {
			i.withdraw()
		}
	}
}

func anyInterrupts(mail []team.Mail) bool {
	return slices.ContainsFunc(mail, func(m team.Mail) bool { return m.Marks.Interrupts })
}

// interruptFor has the turn in progress yield if mail that is due interrupts, and
// reports whether the mail must wait for that. Delivered sooner, it would join
// the turn that it is to end.
func (c *courier) interruptFor(due []team.Mail) (wait bool) {
	yielder, canYield := c.session.(agent.Yielder)
	wanted := canYield && anyInterrupts(due)
	if a := c.snapshot(); c.interruption != nil && wanted && a.InTurn && a.Turn == c.interruption.turn {
		return c.interruption.ctx.Err() == nil
	}
	c.endInterruption()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !wanted || !c.activity.InTurn {
		return false
	}
	i := &interruption{turn: c.activity.Turn, asked: make(chan struct{})}
	i.ctx, i.withdraw = context.WithCancel(c.run.ctx)
	c.interruption = i
	go c.yieldToMail(i, yielder)
	return true
}

func (h *host) yieldToMail(i *interruption, session agent.Yielder) {
	defer close(i.asked)
	if waiter, cutsShort := session.(agent.CallWaiter); cutsShort {
		waiter.AwaitCalls(i.ctx) // a pause does not wait, since another request may get out
	}
	if err := session.Yield(i.ctx, "That turn was ended for a team message. Go on as the message says."); err != nil && i.ctx.Err() == nil {
		h.actor.Team.Log(team.EventProblem, h.actor.Name, "%s could not be interrupted, and gets the message between tool calls: %v", h.actor.Name, err)
		i.withdraw()
		bell.Nudge(h.runner.mail)
	}
}

// endInterruption returns once no request of the courier's can end a later turn.
func (c *courier) endInterruption() {
	if i := c.interruption; i != nil {
		i.withdraw()
		<-i.asked
		c.mu.Update(func() { c.interruption = nil })
	}
}
