package runner

import (
	"context"
	"errors"
	"time"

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
