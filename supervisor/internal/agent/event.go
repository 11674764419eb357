package agent

import "ciurma/internal/team"

// An Event is something that a session learned about its agent.
type Event interface{ event() }

type (
	// Ready says that the agent can take messages. A spawn succeeds at Ready,
	// or at a State of Blocked that comes first.
	Ready struct{}

	// State says that the agent is now Working, Idle or Blocked. Working after
	// Idle begins a turn.
	State struct {
		State  team.State
		Reason string
	}

	// TurnEnded says that a turn is over, and leaves the agent idle or, with a
	// Failure, failed. Each turn ends once.
	TurnEnded struct {
		Answer      string
		Failure     string
		Interrupted bool
		Background  string // what still runs, if anything does
	}

	// Heard says that these messages entered the turn in progress.
	Heard struct{ IDs []string }

	// Kept says that these messages are in the agent's durable record, so that
	// they can leave the inbox.
	Kept struct{ IDs []string }

	// Acted says that the model called a tool, which shows that it answers.
	Acted struct{}

	// Conversing names the conversation that a later run should resume.
	Conversing team.Conversation

	// Using reports the agent's current settings. Empty ones stay as they were.
	Using struct {
		Model, Effort string
		Mode          team.Mode
	}

	// Used is the whole count so far of one conversation, earlier runs included.
	Used struct {
		Conversation string
		Tokens       team.Tokens
	}

	// Holdup says why messages do not get through. Empty means that they do.
	Holdup struct{ Reason string }

	// Broken says that the run cannot go on, as when a helper process died. The
	// runner ends it as a crash.
	Broken struct{ Cause string }
)

func (Ready) event()      {}
func (State) event()      {}
func (TurnEnded) event()  {}
func (Heard) event()      {}
func (Kept) event()       {}
func (Acted) event()      {}
func (Conversing) event() {}
func (Using) event()      {}
func (Used) event()       {}
func (Holdup) event()     {}
func (Broken) event()     {}
