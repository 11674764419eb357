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
		Late   bool // it is Blocked only in that its start is overdue, and may yet come up by itself
	}

	// TurnEnded says that a turn is over, and leaves the agent idle or, with a
	// Failure, failed. Each turn ends once.
	TurnEnded struct {
		Answer      string
		Failure     string
		Interrupted bool
		Yielded     bool   // what interrupted it was Yielder.Yield
		Background  string // what still runs, if anything does
	}

	// NeedsPrompt says that the agent will not go back to interrupted work for a
	// message, but only once the user has written to it in its pane. An empty
	// reason says that the user has.
	NeedsPrompt struct{ Reason string }

	// Prompted has words that the user gave the agent, which are no team mail.
	Prompted struct{ Text string }

	// MailSeen says that these messages entered the turn in progress.
	MailSeen struct{ IDs []string }

	// MailPersisted says that these messages have gone to the model and are stored
	// with its conversation, so that they can leave the inbox.
	MailPersisted struct{ IDs []string }

	// MailUnsaved says that the model has these messages and the stored conversation
	// does not, as on a full disk. They stay in the inbox for the next run, unless
	// MailPersisted follows, and this run does not show them again.
	MailUnsaved struct{ IDs []string }

	// ToolCalled says that the model called a tool, which shows that it answers.
	ToolCalled struct {
		ID     string // what ToolEnded will know it by
		Tool   string
		Detail string // what it works on, such as a command or a path
	}

	// ToolEnded says how a call ended. With no ID it is about all that still run.
	ToolEnded struct {
		ID      string
		Outcome team.Outcome
	}

	// Said gives the agent's last words, where they are not the answer of a turn that has ended.
	Said struct{ Text string }

	// ConversationChanged names the conversation that a later run should resume.
	ConversationChanged team.Conversation

	// SettingsChanged reports the settings that the user has chosen, and not those of
	// a stand-in such as a fallback model. Empty ones stay as they were.
	SettingsChanged struct {
		Model, Effort string
		Mode          team.Mode
	}

	// TokenUsage is all that this run has spent so far.
	TokenUsage struct {
		Run    string // a key that no other run has: a member's count is the sum over all keys
		Tokens team.Tokens
	}

	// Progressed says that the model has written some more, or that a subagent's call has
	// begun or ended. It costs little, and the events that show as much need none beside them.
	Progressed struct{}

	// ContextUsed is the size of the conversation's latest request, or what a compaction
	// has left of it. A subagent's requests do not count. Another conversation begins at zero.
	ContextUsed struct{ Tokens int64 }

	// ContextLimit is the most that the model can read, as its agent says. Zero is
	// unknown, as it is from each change of model.
	ContextLimit struct{ Tokens int64 }

	// MailDelayed says why messages do not get through. Empty means that they do.
	MailDelayed struct{ Reason string }

	// Limited has all that the member must now do without: see Policy.Limited.
	Limited struct{ Losses []string }

	// Broken says that the run cannot go on, as when a helper process died. The
	// runner ends it as a crash.
	Broken struct{ Cause string }
)

func (Ready) event()               {}
func (State) event()               {}
func (TurnEnded) event()           {}
func (NeedsPrompt) event()         {}
func (Prompted) event()            {}
func (MailSeen) event()            {}
func (MailPersisted) event()       {}
func (MailUnsaved) event()         {}
func (ToolCalled) event()          {}
func (ToolEnded) event()           {}
func (Said) event()                {}
func (ConversationChanged) event() {}
func (SettingsChanged) event()     {}
func (TokenUsage) event()          {}
func (Progressed) event()          {}
func (ContextUsed) event()         {}
func (ContextLimit) event()        {}
func (MailDelayed) event()         {}
func (Limited) event()             {}
func (Broken) event()              {}
