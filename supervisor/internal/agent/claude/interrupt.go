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
	s.mu.Lock()
	turn, inTurn, frozen := s.turnsEnded, s.inTurn, s.turn.keyed != nil && s.keyUnanswered.Load()
	s.mu.Unlock()
	switch {
	case !inTurn:
		return nil
	case frozen: // more keys would pile up, and reach the prompt
		return errFrozen
	}
	over := func() bool { return s.turnsEnded != turn }
	for _, key := range []string{escape, stopSubagents, ctrlC} {
		s.mu.Lock()
		wanted := s.wants(key)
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
		return "stopped with Esc, since hooks are off: " + remedy
	}
	return "interrupted: " + remedy
}

// A yield is a request that hooks end turns.
type yield struct {
	ctx context.Context // nil until there has been one
	why string
}

// Yield implements agent.Yielder. It needs a key only where hooks are off.
func (s *session) Yield(ctx context.Context, why string) error {
	var needsKey bool
	s.mu.Update(func() { s.yield, s.turn.typed, needsKey = yield{ctx, why}, false, s.turnsUnhooked() })
	if needsKey && s.mu.Await(ctx, func() bool { return s.state != team.Blocked }) {
		return s.endByKey(ctx, agent.TurnEnded{Interrupted: true, Yielded: true})
	}
	return nil
}

// ending returns how the turn is to end and why, or nil if it may go on. Hooks also end one that
// a key has not. It is called with the lock held, as are checkEnding and isOwnPrompt.
func (s *session) ending() (end *agent.TurnEnded, why string) {
	switch {
	case s.turn.keyed != nil:
		return s.turn.keyed, "The turn was interrupted."
	case s.yield.ctx != nil && s.yield.ctx.Err() == nil && !s.turn.typed:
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
