package runner

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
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

	wakeAfter  time.Duration // see Launch
	unattended bool          // see agent.Spec

	mu            agent.Monitor
	activity      team.Activity // what status shows
	agent         agent.State   // as the session last reported it
	ready         bool          // true once the session can take mail
	untried       bool          // see Status
	closed        bool          // true once the run has ended
	quietMailFits bool          // true if a turn or a tool call has just begun, so that mail costs no turn
	turnsEnding   int           // how many ended turns still have hooks to run or a notice to send
	yieldingTurn  int           // the number of the latest turn that the pause in force has asked to end

	interruption *interruption // nil unless mail has asked a turn to yield; the courier alone sets it

	recentDue bool       // true while the activity has calls or words that are yet to be saved
	saving    sync.Mutex // keeps the saves in order; taken while mu is held

	asking     map[*agent.Request]bool // the session's requests that are in the team's queue
	unannounce context.CancelFunc      // withdraws the announcement of the present block; nil if there is none

	inFlight  map[string]team.Mail // given to the session and still in the inbox, by id
	seen      []team.Mail          // what the model has been shown in this turn
	atStart   map[string]team.Mail // inFlight, as it was when this turn began
	effort    effort               // of this turn
	persisted []string             // ids of mail in the agent's own record, yet to be moved to the history

	sessionDelay string // why the session cannot pass mail on, if it cannot
	courierDelay string // why the courier holds mail back, if it does

	turnEnds turnEndQueue
	vitals   vitals
}

func newHost(r *runner, run *run, launch Launch) *host {
	m := launch.Member
	h := &host{
		runner: r, run: run, member: m, agent: agent.State{State: team.Starting}, inFlight: map[string]team.Mail{}, asking: map[*agent.Request]bool{},
		actor: team.Actor{Team: r.team, Name: m.Name, Spawn: m.Spawn, Env: r.environment(launch)}, wakeAfter: launch.WakeAfter,
		untried: m.Before != nil, unattended: launch.Unattended,
	}
	h.vitals = vitals{stallAfter: launch.StallAfter, turnBegan: time.Now()}
	if last := r.current.Load(); last != nil {
		h.activity = last.host.snapshot() // the file may be behind
	} else {
		h.activity, _ = r.team.Activity(m.Name) // if it is damaged, the member starts afresh
	}
	h.update(func(a *team.Activity) {
		goesOn := func() bool { return launch.GoOn && m.Kind == team.Model && (a.CutOff || a.InTurn || a.Failures > 0) }
		owesAnswer := goesOn() // as a new conversation does for the one before it
		*a = a.Following(m)
		a.CutOff = goesOn()
		a.PromptDue = launch.Prompt != "" && m.Kind == team.Model
		a.Losses, a.Interruptible = launch.Policy.Losses, true
		a.PID, a.InTurn, a.Unsaved, a.Since = 0, false, nil, time.Now()
		a.Recent.End("", team.CallUnfinished, time.Time{}) // left by a runner that was killed
		if !owesAnswer && !a.CutOff {
			a.Request, a.Questions = 0, nil
		}
	})
	return h
}

func (h *host) snapshot() team.Activity {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.activity
}

// update changes the activity, and publishes it. Once the run has ended, the
// activity is the next run's to change.
func (h *host) update(change func(*team.Activity)) {
	h.mu.Update(func() {
		if !h.closed {
			change(&h.activity)
			h.deriveState()
			h.publish()
		}
	})
}

// deriveState works out what status should show from what the session said.
func (h *host) deriveState() {
	h.assess()
	shown := agent.State{State: h.agent.State, Reason: h.reason()}
	if h.turnsEnding > 0 && !shown.State.Busy() {
		// Its hooks may send it back to work, and the lead has not been told yet.
		shown = agent.State{State: team.Working, Reason: plain.Reasons("ending its turn", h.agent.Reason)}
	}
	if shown.State != h.activity.State {
		diag.Log("state", slog.String("from", string(h.activity.State)), slog.String("to", string(shown.State)), slog.Int("turn", h.activity.Turn))
		h.activity.Since = time.Now()
	}
	h.activity.State, h.activity.Reason = shown.State, plain.Short(shown.Reason, 300)
	h.activity.HasJobs = h.agent.State == team.Idle && h.agent.Reason != ""
	h.activity.MailDelay = cmp.Or(h.courierDelay, h.sessionDelay)
	if h.activity.MailDelay == "" && len(h.activity.Unsaved) > 0 {
		h.activity.MailDelay = "its agent has not saved mail that it read, so that stays in the inbox for its next run"
	}
}

// reason says what the agent waits for, as the session has it and as the runner knows.
func (h *host) reason() string {
	a, idle := h.activity, h.agent.State == team.Idle
	reasons := []string{h.agent.Reason}
	switch {
	case h.agent.State == team.Working && a.InTurn && a.Turn == h.yieldingTurn:
		reasons = append(reasons, "it stops after the step in hand")
	case idle && a.NeedsPrompt != "":
		reasons = append(reasons, a.NeedsPrompt)
	case idle && a.Interrupted && !a.CutOff:
		reasons = append(reasons, "interrupted: it waits for a message")
	}
	if (idle || h.agent.State == team.Working) && h.hasQuestion() {
		reasons = append(reasons, "it has a question for you, in its pane")
	}
	return plain.Reasons(reasons...)
}

// close publishes the end of the run. Later events are dropped.
func (h *host) close(exit Exit) {
	h.update(func(a *team.Activity) {
		h.closed, h.turnsEnding, h.courierDelay, h.sessionDelay, a.PID = true, 0, "", "", 0
		a.Recent.End("", team.CallUnfinished, time.Now())
		h.agent = agent.State{State: team.Crashed, Reason: exit.Cause}
		if exit.Wanted {
			h.agent.State = team.Stopped
		}
	})
	h.acknowledge()
}

// Report implements agent.Host.
func (h *host) Report(event agent.Event) { h.mu.Update(func() { h.onEvent(event) }) }

func (h *host) onEvent(event agent.Event) {
	if h.closed {
		return
	}
	h.noteProgress(event)
	if _, nothingElse := event.(agent.Progressed); nothingElse {
		h.reassess()
		return
	}
	logEvent(event)
	before, was := h.activity, h.agent
	h.apply(event)
	h.runner.family.noteEvent(event, was.State)
	h.interruption.noteEvent(event)
	if h.agent != was {
		h.announceBlock()
	}
	h.deriveState()
	h.publishChange(before)
	if h.ready || h.agent.State == team.Blocked {
		h.runner.link.report(Status{Up: true, Untried: h.untried, Mode: h.mode()})
	}
	switch event.(type) {
	case agent.ToolEnded, agent.Said, agent.ContextUsed, agent.ContextLimit: // no mail waits for these
	default:
		bell.Nudge(h.runner.mail)
	}
}

// logEvent logs an event's kind and its messages' ids. Its texts are the agent's own.
func logEvent(event agent.Event) {
	if !diag.On() {
		return
	}
	attrs := []slog.Attr{slog.String("kind", reflect.TypeOf(event).Name())}
	switch e := event.(type) {
	case agent.MailSeen:
		attrs = append(attrs, slog.Any("ids", e.IDs))
	case agent.MailPersisted:
		attrs = append(attrs, slog.Any("ids", e.IDs))
	}
	diag.Log("agent event", attrs...)
}

func (h *host) apply(event agent.Event) {
	a := &h.activity
	switch e := event.(type) {
	case agent.Ready:
		h.ready = true
	case agent.State:
		h.setState(e)
	case agent.TurnEnded:
		h.endTurn(e)
	case agent.NeedsPrompt:
		a.NeedsPrompt = e.Reason
	case agent.MailSeen:
		h.markSeen(e.IDs)
	case agent.MailPersisted:
		h.persisted = append(h.persisted, e.IDs...)
		a.Unsaved = slices.DeleteFunc(slices.Clone(a.Unsaved), func(id string) bool { return slices.Contains(e.IDs, id) })
	case agent.MailUnsaved:
		a.Unsaved = slices.Concat(a.Unsaved, e.IDs)
	case agent.ToolCalled:
		a.Answering, h.quietMailFits, h.effort = true, true, h.effort.with(e.Tool)
		h.noteAnswer()
		a.Recent.Begin(team.Call{ID: e.ID, Tool: e.Tool, Detail: e.Detail, Began: time.Now()})
	case agent.ToolEnded:
		a.Recent.End(e.ID, e.Outcome, time.Now())
	case agent.Said:
		a.Recent.Say(e.Text, time.Now())
	case agent.ConversationChanged:
		if e.ID != a.Conversation.ID {
			a.NeedsPrompt = ""
		}
		a.SwitchTo(team.Conversation(e))
	case agent.Prompted:
		h.notePrompt(e.Text)
	case agent.ContextUsed:
		a.Context.Used = e.Tokens
	case agent.ContextLimit:
		a.Context.Limit = team.ContextLimit(e.Tokens)
	case agent.SettingsChanged:
		if e.Model != "" && e.Model != a.Model {
			a.Context.Limit = 0
		}
		a.Model, a.Effort, a.Mode = cmp.Or(e.Model, a.Model), cmp.Or(e.Effort, a.Effort), cmp.Or(e.Mode, a.Mode)
	case agent.TokenUsage:
		usage := map[string]team.Tokens{}
		maps.Copy(usage, a.Usage)
		usage[e.Run], a.Usage = e.Tokens, usage
	case agent.MailDelayed:
		h.sessionDelay = e.Reason
	case agent.Limited:
		a.Losses = e.Losses
	case agent.Broken:
		h.run.stop(Exit{Cause: e.Cause})
	}
}

// notePrompt keeps the first prompt that the user gives: the lead's whole, for the report.
func (h *host) notePrompt(text string) {
	if h.activity.FirstPrompt != "" || agent.IsVerdict(text) {
		return
	}
	h.activity.FirstPrompt = team.Excerpt(text)
	if h.member.Name == team.Lead {
		h.actor.Team.SaveFirstPrompt(text)
	}
}

// noteAnswer is called when the model has answered. A hand-over then stands, unless its run is being ended already.
func (h *host) noteAnswer() { h.untried = h.untried && h.run.stopping.Err() != nil }

func (h *host) setState(state agent.State) {
	if state.State == team.Idle && h.agent.State == team.Failed {
		return // only a new turn ends a failure
	}
	h.agent = state
	if state.State == team.Working && !h.activity.InTurn {
		h.beginTurn()
	}
}

func (h *host) markSeen(ids []string) {
	if !h.agent.State.Busy() {
		h.setState(agent.State{State: team.Working})
	}
	for _, id := range ids {
		if m, ok := h.inFlight[id]; ok {
			h.joinTurn(m)
		}
	}
}

// MayEdit implements agent.Host.
func (h *host) MayEdit(path string) error { return h.actor.MayEdit(path) }

// Type implements agent.Host.
func (h *host) Type(keys []byte) { h.runner.term.typeKeys(keys) }
