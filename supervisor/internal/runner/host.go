package runner

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"sync"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A host is the runner as one session sees it. It turns the session's events
// into the member's published activity.
type host struct {
	runner *runner
	run    *run
	actor  team.Actor
	member team.Member

	mu      sync.Mutex
	doing   team.Activity // as published
	agent   agent.State   // as the session last reported it
	ready   bool
	closed  bool
	opening bool                 // a turn or a tool call has just begun, which quiet mail can join
	closing int                  // ended turns that are still being dealt with
	heard   []team.Mail          // in this turn
	handed  map[string]team.Mail // given to the session, and still in the inbox
	kept    []string             // to acknowledge
	stalled string               // the session's holdup
	held    string               // the courier's

	turns turnDesk
}

func newHost(r *runner, run *run, launch Launch) *host {
	m := launch.Member
	h := &host{
		runner: r, run: run, member: m, agent: agent.State{State: team.Starting}, handed: map[string]team.Mail{},
		actor: team.Actor{Team: r.team, Name: m.Name, Spawn: m.Spawn, Env: r.environment(launch)},
	}
	h.doing, _ = r.team.Activity(m.Name) // if it is damaged, the member starts afresh
	h.update(func(a *team.Activity) {
		a.CutOff = launch.GoOn && m.Kind == team.Model && (a.CutOff || a.InTurn || a.Failures > 0)
		a.PID, a.InTurn, a.Since = 0, false, time.Now()
	})
	return h
}

func (h *host) snapshot() team.Activity {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.doing
}

// update changes the activity, and publishes it.
func (h *host) update(change func(*team.Activity)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.doing)
	h.derive()
	h.publish()
}

// derive works out what status should show from what the session said.
func (h *host) derive() {
	shown := h.agent
	if h.closing > 0 && !shown.State.Busy() {
		// Its hooks may send it back to work, and the lead has not been told yet.
		shown = agent.State{State: team.Working, Reason: "ending its turn"}
	}
	if shown.State != h.doing.State {
		h.doing.Since = time.Now()
	}
	h.doing.State, h.doing.Reason = shown.State, plain.Short(shown.Reason, 300)
	h.doing.Holdup = cmp.Or(h.held, h.stalled)
}

func (h *host) publish() {
	// On a full disk status goes stale, but the agent must not be held up.
	_ = h.actor.Team.SaveActivity(h.actor.Name, h.doing)
}

// close publishes the end of the run. Later events are dropped.
func (h *host) close(exit Exit) {
	h.update(func(a *team.Activity) {
		h.closed, h.closing, h.held, h.stalled, a.PID = true, 0, "", "", 0
		h.agent = agent.State{State: team.Crashed, Reason: exit.Cause}
		if exit.Wanted {
			h.agent.State = team.Stopped
		}
	})
	h.acknowledge()
}

// Report implements agent.Host.
func (h *host) Report(event agent.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return
	}
	before := h.doing
	h.apply(event)
	if h.derive(); !reflect.DeepEqual(before, h.doing) {
		h.publish()
	}
	if h.ready || h.agent.State == team.Blocked {
		h.runner.link.tell(News{Up: true})
	}
	bell.Nudge(h.runner.mail)
}

func (h *host) apply(event agent.Event) {
	a := &h.doing
	switch e := event.(type) {
	case agent.Ready:
		h.ready = true
	case agent.State:
		h.enter(e)
	case agent.TurnEnded:
		h.endTurn(e)
	case agent.MailSeen:
		h.hear(e.IDs)
	case agent.MailPersisted:
		h.kept = append(h.kept, e.IDs...)
	case agent.ToolCalled:
		a.Answering, h.opening = true, true
	case agent.ConversationChanged:
		a.Conversation = team.Conversation(e)
	case agent.SettingsChanged:
		a.Model, a.Effort, a.Mode = cmp.Or(e.Model, a.Model), cmp.Or(e.Effort, a.Effort), cmp.Or(e.Mode, a.Mode)
	case agent.TokenUsage:
		usage := map[string]team.Tokens{}
		maps.Copy(usage, a.Usage)
		usage[e.Conversation], a.Usage = e.Tokens, usage
	case agent.MailDelayed:
		h.stalled = e.Reason
	case agent.Broken:
		h.run.stop(Exit{Cause: e.Cause})
	}
}

func (h *host) enter(state agent.State) {
	if state.State == team.Idle && h.agent.State == team.Failed {
		return // only a new turn ends a failure
	}
	h.agent = state
	if state.State == team.Working && !h.doing.InTurn {
		h.doing.Turn++
		h.doing.InTurn, h.doing.Interrupted, h.doing.Hops, h.doing.HeardAt = true, false, 0, time.Time{}
		h.opening = true
	}
}

func (h *host) hear(ids []string) {
	if !h.agent.State.Busy() {
		h.enter(agent.State{State: team.Working})
	}
	for _, id := range ids {
		m, ok := h.handed[id]
		if !ok {
			continue
		}
		h.heard = append(h.heard, m)
		if m.From == team.Lead && m.Marks.Topic == "" {
			h.doing.Awaited = true
		}
		if m.Marks.Hops > 0 {
			h.doing.Hops, h.doing.HeardAt = max(h.doing.Hops, m.Marks.Hops), time.Now()
		}
	}
}

// Ask implements agent.Host. The lead's own requests are for its own pane.
func (h *host) Ask(ctx context.Context, request agent.Request) (agent.Decision, error) {
	if h.member.Name == team.Lead && request.Kind != agent.BypassDelivery {
		return agent.Decision{}, team.RefusedError("the person answers the lead in its pane")
	}
	return h.runner.link.ask(ctx, request)
}

// Recap implements agent.Host.
func (h *host) Recap() string { return recap(h.actor.Team, h.member) }

// MayEdit implements agent.Host.
func (h *host) MayEdit(path string) error { return h.actor.MayEdit(path) }

// Type implements agent.Host.
func (h *host) Type(keys []byte) { h.runner.term.typeKeys(keys) }

func (h *host) interrupt(session agent.Session) {
	if err := session.Interrupt(h.run.ctx); err != nil && h.run.ctx.Err() == nil {
		h.actor.Team.Log(team.EventProblem, h.actor.Name, "%s could not be interrupted: %v", h.actor.Name, err)
	}
}
