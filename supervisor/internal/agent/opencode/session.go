package opencode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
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

	sending sync.Mutex // held while mail is posted, which keeps it in order; taken before mu
	mu      agent.Monitor

	painted   bool // the screen shows the conversation
	listening bool // all that follows is up to date
	ready     bool

	current   string          // the conversation that mail goes to
	subagents map[string]bool // by conversation
	deleted   map[string]bool // by conversation; what is still heard of these is ignored
	voice     voice
	granted   team.Mode // the launch's mode, until a plan is approved
	stale     bool      // the next prompt needs a recap

	record  record
	busy    map[string]status // by conversation
	turn    *turn
	shown   agent.State
	dialogs agent.Dialogs[*openDialog]
	review  agent.PlanReview
}

func newSession(ctx context.Context, l *launch, host agent.Host) *session {
	return &session{
		launch: l, ctx: ctx, host: host,
		current: l.first, subagents: map[string]bool{}, deleted: map[string]bool{}, voice: l.opening, granted: l.mode, stale: l.spec.Resume.ID != "",
		record: newRecord(), busy: map[string]status{},
	}
}

func (s *session) Command() agent.Command { return s.command }

// Output watches for the title that the screen sets once it shows a conversation.
func (s *session) Output(p []byte) {
	if bytes.Contains(p, []byte(";OC | ")) {
		s.mu.Update(func() { s.painted = true })
	}
}

func (s *session) Interrupt(ctx context.Context) (err error) {
	s.mu.Lock()
	busy := slices.Collect(maps.Keys(s.busy))
	if s.review.Pending() {
		s.review.End()
		s.endTurn(agent.TurnEnded{Interrupted: true})
	}
	s.mu.Unlock()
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
	// The person may have turned titles off.
	const screenPatience = 10 * time.Second
	s.host.Report(agent.ConversationChanged{ID: s.first})
	if err := s.api.awaitUp(ctx); err != nil {
		return err
	}
	go s.follow()
	if err := s.checkTools(ctx); err != nil {
		return err
	}
	if !s.mu.AwaitFor(ctx, patience, func() bool { return s.listening }) {
		return errors.New("it sends no events")
	}
	if !s.mu.AwaitFor(ctx, screenPatience, func() bool { return s.painted }) {
		diag.Fallback("taking OpenCode's screen as ready", "it has set no title")
	}
	return nil
}

// checkTools returns once OpenCode has connected to the team's server.
func (s *session) checkTools(ctx context.Context) error {
	var servers map[string]struct{ Status, Error string }
	if err := s.api.get(ctx, "/mcp", &servers); err != nil {
		return err
	}
	if tools := servers["team"]; tools.Status != "connected" {
		return fmt.Errorf("it has no team tools: their server is %q %s", tools.Status, tools.Error)
	}
	return nil
}

// open sends the person's first words, or the recap of a conversation that
// goes on, and then lets mail in.
func (s *session) open() (err error) {
	s.mu.Update(s.showVoice)
	switch {
	case s.prompt != "":
		s.mu.Update(s.beginTurn)
		err = s.say(s.ctx, false, shown(s.prompt))
	case s.spec.Resume.ID != "":
		err = s.say(s.ctx, true)
	}
	if err != nil {
		return err
	}
	s.mu.Update(func() {
		s.ready = true
		s.showState()
		s.host.Report(agent.Ready{})
	})
	go s.followUp()
	return nil
}

// follow handles events until the run ends. OpenCode closes the stream when it
// reloads its configuration, as it does after a login.
func (s *session) follow() {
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
