package agenttest

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// An Input is a prompt that a CLI has accepted, from the user or from the driver.
type Input struct{ ID, Text string }

// A Protocol is how one CLI tells its driver about the turns of a conversation.
// Its methods are called one at a time, and turns are numbered from 1.
type Protocol interface {
	TurnBegan(turn int)
	// Sent says that a request with these new inputs, if any, has gone to the model.
	Sent(inputs []Input)
	// Edit has the edit of a file approved, and returns what the model is told.
	// The context ends if the turn is aborted.
	Edit(ctx context.Context, path string) (result string)
	Answered(text string)
	TurnEnded(turn int, last Reply)
}

// A Leftover is what a CLI does with inputs that no request has carried when a turn ends.
type Leftover int

// With the last two, only a failure or an abort leaves any: after an answer the turn goes on with them.
const (
	StartsNextTurn Leftover = iota
	IsDropped
	WaitsForNextTurn
)

// A Conversation is the loop that every agent CLI has: it queues inputs, and
// sends them to the model at the next request of a turn.
type Conversation struct {
	ctx      context.Context
	model    *Model
	protocol Protocol
	leftover Leftover

	mu    sync.Mutex
	queue []Input
	turns int                // how many have been started
	abort context.CancelFunc // nil unless the last turn still takes inputs
	ended chan struct{}      // closed when the last turn has been reported over
}

// NewConversation returns an idle conversation that lasts as long as ctx.
func (m *Model) NewConversation(ctx context.Context, protocol Protocol, leftover Leftover) *Conversation {
	c := &Conversation{ctx: ctx, model: m, protocol: protocol, leftover: leftover, ended: make(chan struct{})}
	close(c.ended)
	return c
}

// Submit queues an input, and returns the turn that it begins or joins.
func (c *Conversation) Submit(input Input) (turn int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, input)
	if c.abort == nil {
		c.startTurn()
	}
	return c.turns
}

// Holds reports whether a text is queued, and so has not been sent to the model.
func (c *Conversation) Holds(text string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.queue, func(input Input) bool { return strings.Contains(input.Text, text) })
}

// TakeQueue empties the queue, and returns what was in it.
func (c *Conversation) TakeQueue() []Input {
	c.mu.Lock()
	defer c.mu.Unlock()
	inputs := c.queue
	c.queue = nil
	return inputs
}

// Abort cuts the turn short, if there is one. The channel is closed once it has been reported over.
func (c *Conversation) Abort() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.abort != nil {
		c.abort()
	}
	return c.ended
}

// startTurn is called with the lock held.
func (c *Conversation) startTurn() {
	ctx, abort := context.WithCancel(c.ctx)
	turn, previous, ended := c.turns+1, c.ended, make(chan struct{})
	c.turns, c.abort, c.ended = turn, abort, ended
	go func() {
		defer close(ended)
		defer abort()
		<-previous
		c.protocol.TurnBegan(turn)
		c.protocol.TurnEnded(turn, c.runTurn(ctx))
	}()
}

func (c *Conversation) runTurn(ctx context.Context) (last Reply) {
	for toolResult := ""; ; {
		inputs, text := c.TakeQueue(), toolResult
		for _, input := range inputs {
			text += input.Text + "\n"
		}
		request := c.model.send(text)
		c.protocol.Sent(inputs)
		last, toolResult = c.model.await(ctx, request), ""
		switch {
		case last.Edit != "":
			toolResult = c.protocol.Edit(ctx, last.Edit)
			continue
		case last.Answer != "":
			c.protocol.Answered(last.Answer)
		}
		if c.finish(last) {
			return last
		}
	}
}

// finish reports whether the turn ends with this reply, and if so deals with what is still queued.
func (c *Conversation) finish(last Reply) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) > 0 && last.Answer != "" && c.leftover != StartsNextTurn {
		return false
	}
	c.abort = nil
	switch {
	case c.leftover == IsDropped:
		c.queue = nil
	case c.leftover == StartsNextTurn && len(c.queue) > 0 && c.ctx.Err() == nil:
		c.startTurn()
	}
	return true
}
