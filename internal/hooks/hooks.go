// Package hooks runs the user's commands at team events, the way Claude Code
// does: JSON on stdin, exit status 2 to block, an optional JSON reply on stdout.
//
// A handler that fails, cannot be found or outlasts its timeout never blocks
// the action. It is reported in [Outcome.Problems].
package hooks

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"ciurma/internal/hooks/job"
)

// Event is a moment at which handlers run.
type Event string

// The first three events are Claude Code's; the others are ciurma's own.
const (
	TeammateIdle  Event = "TeammateIdle"
	TaskCreated   Event = "TaskCreated"
	TaskCompleted Event = "TaskCompleted"
	TeammateSpawn Event = "TeammateSpawn"
	MessageSend   Event = "MessageSend"
)

// Set holds each event's handlers. The zero value has none.
type Set map[Event][]Handler

// Has reports whether any handler would run at the event.
func (s Set) Has(event Event) bool { return len(s[event]) > 0 }

// Run starts all of the event's handlers at once and waits for those that are
// not async. Their answers are combined in the order they were configured.
//
// Cancelling ctx kills the handlers and is not a block, so a caller that must
// not act unscreened checks ctx afterwards.
func (s Set) Run(ctx context.Context, in Input) Outcome {
	handlers := s[in.Event]
	outcomes := make([]Outcome, len(handlers))
	var running sync.WaitGroup
	for i, handler := range handlers {
		running.Go(func() {
			began := time.Now()
			r := handler.run(ctx, in)
			// The log knows a handler by its number, since a command may hold a secret.
			job.Log("hook", r.err, began, slog.String("event", string(in.Event)), slog.Int("handler", i+1), slog.Bool("async", handler.Async))
			outcomes[i] = handler.outcome(in.Event, r)
		})
	}
	running.Wait()

	var all Outcome
	for _, outcome := range outcomes {
		all.add(outcome)
	}
	return all
}

// Input describes one event. It is what a handler reads on stdin.
type Input struct {
	SessionID      string `json:"session_id"`
	TranscriptPath string `json:"transcript_path"`
	Cwd            string `json:"cwd"` // handlers run here
	PermissionMode string `json:"permission_mode,omitempty"`
	Event          Event  `json:"hook_event_name"`

	TaskID          string `json:"task_id,omitempty"`
	TaskSubject     string `json:"task_subject,omitempty"`
	TaskDescription string `json:"task_description,omitempty"`
	TeammateName    string `json:"teammate_name,omitempty"`
	TeamName        string `json:"team_name,omitempty"`

	// For TeammateSpawn.
	Agent  string `json:"agent,omitempty"`
	Role   string `json:"role,omitempty"`
	Model  string `json:"model,omitempty"`
	Prompt string `json:"prompt,omitempty"`

	// For MessageSend.
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Message string `json:"message,omitempty"`
	Summary string `json:"summary,omitempty"`

	// ProjectDir becomes $CLAUDE_PROJECT_DIR. It defaults to Cwd.
	ProjectDir string `json:"-"`
	// Env is the handlers' whole environment. Nil means this process's.
	Env []string `json:"-"`
}
