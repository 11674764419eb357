package opencode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

type session struct {
	*launch
	ctx  context.Context
	host agent.Host

	touched atomic.Bool // true once the user has typed or clicked in the pane

	sending sync.Mutex // held while mail is posted, which keeps it in order; taken before mu
	mu      agent.Monitor

	screenReady bool // the screen shows the conversation
	listening   bool // the event stream is open and caught up with, so the fields below are current
	ready       bool // Ready has been reported

	current     string          // the conversation that mail goes to; "" if the user has deleted it
	subagents   map[string]bool // the ids of subagents' conversations
	deleted     map[string]bool // the ids of deleted conversations, whose late events are ignored
	selected    selection       // for the next prompt
	grantedMode team.Mode       // the launch's mode, until a plan is approved
	needsRecap  bool            // true if the next prompt must begin with Host.Recap

	created map[string]int64 // when the conversations that this run began were made, by id
	aside   map[string]bool  // the ids of a teammate's own conversations
	tokens  *agent.TokenCounter

	measured   message // the current conversation's latest reply that has a size
	contextDue bool    // true until that has been reported

	mail     mailTracker
	turnDue  bool              // true from a prompt outside a turn until that begins, which on a slow machine takes seconds
	busy     map[string]status // of the conversations that are not idle, by id
	turn     *turn             // nil between turns
	reported agent.State       // the last that the host was told
	dialogs  agent.Dialogs[*openDialog]
	review   agent.PlanReview
}

func newSession(ctx context.Context, l *launch, host agent.Host) *session {
	s := &session{
		launch: l, ctx: ctx, host: host,
		current: l.firstConversation, subagents: map[string]bool{}, deleted: map[string]bool{},
		selected: l.firstSelection, grantedMode: l.mode, needsRecap: true,
		mail: newMailTracker(), busy: map[string]status{},
		created: map[string]int64{}, aside: map[string]bool{}, tokens: agent.NewTokenCounter(host),
	}
	if l.fresh && l.spec.IsTeammate() || l.spec.Resume.Aside {
		s.aside[l.firstConversation] = true
	}
	return s
}

func (s *session) Command() agent.Command { return s.command }

// Output watches for the title that the screen sets once it shows a conversation.
func (s *session) Output(p []byte) {
	if bytes.Contains(p, []byte(";OC | ")) {
		s.mu.Update(func() { s.screenReady = true })
	}
}

func (s *session) Interrupt(ctx context.Context) (err error) {
	var busy []string
	s.mu.Update(func() {
		busy = slices.Collect(maps.Keys(s.busy))
		if s.review.Pending() {
			s.review.End()
			s.endTurn(agent.TurnEnded{Interrupted: true})
		}
	})
	for _, id := range busy {
		err = errors.Join(err, s.api.post(ctx, conversationPath(id)+"/abort", nil))
	}
	return err
}

// fail ends the run, unless it is over already.
func (s *session) fail(err error) {
	if s.ctx.Err() == nil {
		s.host.Report(agent.Broken{Cause: unexpected(err).Error()})
	}
}

// connect returns once OpenCode has the team's tools, sends events and shows the conversation.
func (s *session) connect(ctx context.Context) error {
	// The user may have turned titles off.
	const screenTimeout = 10 * time.Second
	s.mu.Update(s.reportConversation)
	if err := s.api.awaitUp(ctx); err != nil {
		return err
	}
	go s.followEvents()
	if err := s.checkTools(ctx); err != nil {
		return err
	}
	if !s.mu.AwaitFor(ctx, apiTimeout, func() bool { return s.listening }) {
		return errors.New("it sends no events")
	}
	if !s.mu.AwaitFor(ctx, screenTimeout, func() bool { return s.screenReady }) {
		diag.Fallback("taking OpenCode's screen as ready", "it has set no title")
	}
	return nil
}

// checkTools returns once OpenCode has connected to the team's server, or has disabled it.
func (s *session) checkTools(ctx context.Context) error {
	var servers map[string]struct{ Status, Error string }
	if err := s.api.get(ctx, "/mcp", &servers); err != nil {
		return err
	}
	tools := servers[teamServer]
	disabled := tools.Status == "disabled"
	s.reportLosses(disabled)
	if tools.Status != "connected" && !disabled {
		return fmt.Errorf("it has no team tools: their server is %q %s", tools.Status, tools.Error)
	}
	return nil
}

// open sends the recap, with the user's first prompt if there is one, and then lets mail in.
func (s *session) open() (err error) {
	if s.fresh {
		s.untitleLead(s.firstConversation)
	}
	s.mu.Update(s.reportSettings)
	if s.prompt == "" {
		err = s.sendPrompt(s.ctx, true)
	} else {
		s.mu.Update(s.beginTurn)
		err = s.sendPrompt(s.ctx, false, visibleText(s.prompt))
	}
	if err != nil {
		return err
	}
	s.mu.Update(func() {
		s.ready = true
		s.reportState()
		s.host.Report(agent.Ready{})
	})
	s.watchMail()
	return nil
}

// followEvents handles events until the run ends. OpenCode closes the stream when it
// reloads its configuration, as it does after a login.
func (s *session) followEvents() {
	const maxFailures, pause = 10, time.Second
	for failures := 1; ; failures++ {
		began := time.Now()
		err := s.api.listen(s.ctx, s.handle)
		logIgnored("follow OpenCode's events", err)
		s.mu.Update(func() { s.listening = false })
		if time.Since(began) > maxFailures*pause {
			failures = 1
		}
		if failures == maxFailures {
			s.fail(err)
			return
		}
		if poll.Sleep(s.ctx, pause) != nil {
			return
		}
	}
}
