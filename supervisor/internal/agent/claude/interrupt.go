package claude

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// The keys that end a turn. Each is pressed at most once, and only in a turn: at
// the prompt, a second Esc opens Rewind, and Ctrl+C clears a draft and then exits.
const (
	escape        = "\x1b"
	stopSubagents = "\x18\x0b\x18\x0b" // Ctrl+X Ctrl+K, and again to confirm
	ctrlC         = "\x1b[99;5u"       // cannot be rebound; in this form no terminal makes a signal of it

	// keyTimeout is how long a key has to end the turn, before the next is tried.
	keyTimeout = 2 * time.Second
)

var errFrozen = errors.New("Claude Code does not respond to keys") //nolint:staticcheck // it begins with a name

func (s *session) Interrupt(ctx context.Context) error {
	return s.endByKey(ctx, agent.TurnEnded{Interrupted: true})
}

// endByKey presses one key after another until the turn is over. Esc may do no more than
// leave vim's insert mode or close a picker, or be unbound, and it spares subagents.
func (s *session) endByKey(ctx context.Context, end agent.TurnEnded) error {
	over, err := s.beginKeys()
	if over == nil {
		return err
	}
	defer s.mu.Update(func() {
		if !over() {
			s.turn.pressing = false
		}
	})
	for _, key := range []string{escape, stopSubagents, ctrlC} {
		s.mu.Lock()
		wanted := s.wants(key) && ctx.Err() == nil
		if wanted && !over() {
			s.turn.keyed = &end
			s.keyUnanswered.Store(true)
			s.host.Type([]byte(key))
		}
		s.mu.Unlock()
		if wanted && s.mu.AwaitFor(ctx, keyTimeout, over) {
			return nil
		}
	}
	return ctx.Err()
}

// beginKeys returns a test for the end of the turn in progress, or nil if no key is to be pressed.
func (s *session) beginKeys() (over func() bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.inTurn, s.turn.pressing:
		return nil, nil
	case s.turn.keyed != nil && s.keyUnanswered.Load(): // more keys would pile up, and reach the prompt
		return nil, errFrozen
	}
	s.turn.pressing = true
	turn := s.turnsEnded
	return func() bool { return s.turnsEnded != turn }, nil
}

// wants reports whether a key could help to end the turn. It is called with the lock held, as is afterKey.
func (s *session) wants(key string) bool {
	switch key {
	case escape:
		return !s.turn.awaitsSubagents() || s.state == team.Blocked
	case stopSubagents:
		return s.turn.delegated
	}
	return s.hasStatus // or nothing would have told that Esc was enough
}

// afterKey says what a turn that a key has ended waits for. Claude Code tells its
// model not to go back to that work until the user has written.
func (s *session) afterKey() string {
	const remedy = "it goes back to that work only when you type in its pane"
	if s.turn.keyed != nil && s.turn.keyed.Yielded {
		return "stopped with Esc, since ciurma's hooks do not run: " + remedy
	}
	return "interrupted: " + remedy
}

// A yield is a request that hooks end turns.
type yield struct {
	ctx context.Context // nil until there has been one
	why string
}

func (y yield) inForce() bool { return y.ctx != nil && y.ctx.Err() == nil }

// Yield implements agent.Yielder. It needs a key only where no hook runs in a turn.
func (s *session) Yield(ctx context.Context, why string) error {
	var needsKey bool
	s.mu.Update(func() { s.yield, s.turn.typed, needsKey = yield{ctx, why}, false, s.turnsUnhooked() })
	if needsKey {
		return s.yieldByKey(ctx)
	}
	return nil
}

// yieldByKey first waits for a dialog to close, since the key would answer it.
func (s *session) yieldByKey(ctx context.Context) error {
	if !s.mu.Await(ctx, func() bool { return s.state != team.Blocked }) {
		return nil
	}
	return s.endByKey(ctx, agent.TurnEnded{Interrupted: true, Yielded: true})
}

// ending returns how the turn is to end and why, or nil if it may go on. Hooks also end one that
// a key has not. It is called with the lock held, as are checkEnding and isOwnPrompt.
func (s *session) ending() (end *agent.TurnEnded, why string) {
	switch {
	case s.turn.keyed != nil:
		return s.turn.keyed, "The turn was interrupted."
	case s.yield.inForce() && !s.turn.typed:
		return &agent.TurnEnded{Interrupted: true, Yielded: true}, s.yield.why
	}
	return nil, ""
}

// checkEnding refuses a tool call in a turn that is to end.
func (s *session) checkEnding() error {
	if end, why := s.ending(); end != nil {
		return fmt.Errorf("%s This call was not run", why)
	}
	return nil
}

// isOwnPrompt reports whether the session gave itself a prompt, for a background job or on a schedule.
func (s *session) isOwnPrompt(prompt string) bool {
	if s.turn.keyed != nil && strings.Contains(prompt, " stopped by the user") { // how 2.1.328 tells of the subagents that a key has stopped
		return true
	}
	return strings.HasPrefix(prompt, "<task-notification>") || slices.Contains(s.scheduled, scheduledTask{prompt})
}

// endIfDue answers a hook that comes just before a request to the model. If the
// turn is to end, the request is not made. A prompt stays in the conversation all the same.
func (s *session) endIfDue(call hookCall) hookReply {
	s.mu.Lock()
	defer s.mu.Unlock()
	end, why := s.ending()
	if end == nil {
		return hookReply{}
	}
	if s.turn.delegated {
		why += " That stops subagents too, finished or not."
	}
	if call.Subagent == "" && s.inTurn {
		s.turn.end = end
	}
	return hookReply{Stdout: &hookOutput{Continue: new(false), StopReason: why}}
}
