package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	// askDelay is how much later than its dialog a session's request may come.
	askDelay = 2 * time.Second
	// lateStartDelay lets an agent come up on a loaded machine, where to call it blocked would end the run.
	lateStartDelay = 2 * time.Minute
)

// Ask implements agent.Host.
func (h *host) Ask(ctx context.Context, request agent.Request) (agent.Decision, error) {
	switch {
	case request.Kind == agent.BypassDelivery:
	case h.answeredInPane():
		return agent.Decision{}, team.RefusedError("the user answers the lead in its pane")
	default:
		h.update(func(*team.Activity) {
			request.Mode = h.mode()
			h.asking[&request] = true
			h.announceBlock()
		})
		defer h.update(func(*team.Activity) {
			delete(h.asking, &request)
			h.announceBlock() // another dialog may lie behind
		})
	}
	return h.runner.link.ask(ctx, request)
}

// answeredInPane reports whether the member is a lead with the user at its pane, whose requests join no queue.
func (h *host) answeredInPane() bool { return h.member.Name == team.Lead && !h.unattended }

// mode returns the agent's permission mode. It is called with the lock held.
func (h *host) mode() team.Mode { return cmp.Or(h.activity.Mode, h.member.Options.Mode) }

// hasQuestion reports whether the session has put a question to the user. It is
// called with the lock held, as are the next two.
func (h *host) hasQuestion() bool {
	for request := range h.asking {
		if request.Kind == agent.Question {
			return true
		}
	}
	return false
}

// announceBlock puts a teammate that is blocked in the team's queue as a question,
// unless its session has a request there. So no dialog goes unannounced.
func (h *host) announceBlock() {
	if h.unannounce != nil {
		h.unannounce()
		h.unannounce = nil
	}
	if h.agent.State != team.Blocked || len(h.asking) > 0 || h.answeredInPane() {
		return
	}
	var ctx context.Context
	ctx, h.unannounce = context.WithCancel(h.run.ctx)
	input, _ := json.Marshal(map[string]string{"message": h.agent.Reason}) // strings always encode
	delay := h.announceDelay()
	go func() {
		if poll.Sleep(ctx, delay) == nil {
			_, _ = h.runner.link.ask(ctx, agent.Request{Kind: agent.Question, Tool: agent.DialogTool, Input: input}) // it is answered in the pane
		}
	}()
}

func (h *host) announceDelay() time.Duration {
	if h.unattended && h.agent.Late {
		return lateStartDelay
	}
	return askDelay
}
