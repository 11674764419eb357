// Package agent is the contract between a runner and the program it hosts.
//
// A Driver is all that ciurma knows about one agent: how to launch it, hand it
// messages, read its state, interrupt it, resume it and count its tokens.
// Nothing outside a driver's package may depend on which agent it is.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"syscall"

	"ciurma/internal/effect"
	"ciurma/internal/environ"
	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/internal/worktree"
	"ciurma/supervisor/internal/wire"
)

// A Driver knows one kind of agent. It holds no state.
type Driver interface {
	Traits() Traits

	// Parse reads the agent flags, which the user gave after --, once the agent's
	// table in package agentflags has let them through. Those that the driver
	// also sets become options, and the rest stay in Options.Args.
	Parse(args []string) (team.Options, error)

	// Check refuses a member whose restrictions the agent cannot enforce, before
	// anything is made. Its remarks name what will be ignored.
	Check(spec Spec) (remarks []string, err error)

	// Start prepares one run. The context lasts as long as the run does, and the
	// runner ends every process that the session started when it is over.
	Start(ctx context.Context, spec Spec, host Host) (Session, error)
}

// Traits are the fixed facts about an agent.
type Traits struct {
	Name    string // for --agent
	Kind    team.Kind
	Program string // looked up on PATH, if the agent is a CLI
	Install string // the command that installs it
	Tested  Releases

	// ClaudeSettings says that the agent obeys Claude Code's settings: its
	// permission rules and its names for models.
	ClaudeSettings bool

	// Project names the files that it reads from a project, which a worktree gets copies of.
	Project worktree.Config

	// UserConfig has the files and folders outside a project that configure it, with $VARIABLES.
	UserConfig []string
}

// Locate finds the agent's CLI on env's PATH. One that has none needs no path.
func (t Traits) Locate(env []string) (string, error) {
	if t.Program == "" {
		return "", nil
	}
	path, err := environ.LookPath(env, "", t.Program)
	if errors.Is(err, environ.ErrNotOnPath) {
		return "", fmt.Errorf("%w: install it with '%s', or choose another --agent", err, t.Install)
	}
	return path, err
}

// A Spec describes one run of a member.
type Spec struct {
	Member team.Member
	Role   roles.Role // zero if it has none
	Policy Policy
	Env    []string

	// SharedTerminal says that the member has no pane of its own, and runs in the lead's terminal.
	SharedTerminal bool

	// Unattended says that nobody is at any pane, so nothing may wait there for the
	// user. Even the lead's requests go to the team's queue.
	Unattended bool

	// The runner adds these; Check does not see them.
	Program  string            // the path of Traits.Program
	Ciurma   string            // the path of the program that serves 'mcp' and the helpers
	Scratch  string            // a private folder with a short path, gone after the run; a file that Start fills there comes back if it is removed
	Inboxes  string            // the folder of the team's inboxes, for NewTranscript alone
	Briefing string            // for the system prompt
	Shared   string            // a folder, yet to be made, whose path is the same for every member and run
	Prompt   string            // the user's first prompt, for a lead
	Resume   team.Conversation // the conversation to go on with, if the agent still has it

	// FirstMode is the mode that the member was spawned in. Member.Options.Mode
	// is the one that an earlier run last reported, if one did.
	FirstMode team.Mode
}

// IsTeammate reports whether the member is not the lead.
func (s Spec) IsTeammate() bool { return s.Member.Name != team.Lead }

// A Session is one run of an agent. Its methods may be called concurrently.
type Session interface {
	// Command returns what the runner puts on the terminal.
	Command() Command

	// Deliver gives the agent messages in order, never through the keyboard. It is
	// called only after Ready, and once per message and run unless it fails.
	// The driver reports MailSeen and MailPersisted as the agent takes them. One
	// that a model had in an earlier run is reported persisted and not shown again.
	Deliver(ctx context.Context, mail []team.Mail) error

	// Interrupt ends the turn in progress at once, if there is one, as the user
	// would. It may return before TurnEnded is reported.
	Interrupt(ctx context.Context) error
}

// A Yielder is a Session whose turn can be ended on the team's behalf, so that a
// message can set it going again. Every session with a model is one.
type Yielder interface {
	// Yield has the turn in progress end by its next tool boundary, as Yielded
	// unless it finishes first. It answers no dialog, and may wait until one closes.
	// Until ctx ends, which withdraws the request, the agent begins no work by itself.
	// Why is a sentence for the model.
	Yield(ctx context.Context, why string) error
}

// A CallWaiter is a Yielder whose Yield would cut a tool call short.
type CallWaiter interface {
	// AwaitCalls returns once the turn has no call in hand, or ctx has ended.
	AwaitCalls(ctx context.Context)
}

// A Command is a program to run.
type Command struct {
	Argv []string
	Env  []string       // the whole environment
	Stop syscall.Signal // asks it to end; zero is SIGTERM

	// NoInput has every read of its standard input or its terminal end at once.
	NoInput bool
}

// A Watcher is a Session that reads the agent's terminal output.
type Watcher interface {
	// Output is called with each chunk before the terminal gets it. It must be
	// quick, and must not keep p.
	Output(p []byte)
}

// A KeyWatcher is a Session that follows what the user does in its pane.
type KeyWatcher interface {
	// Pressed is called for each key and mouse button, before the agent gets it.
	// The name is as in "x" or "shift+tab", or else "click". It must be quick.
	Pressed(name string)
}

// A Finisher is a Session that can leave by itself once its work in hand is done.
type Finisher interface {
	Finish()
}

// A Closer is a Session with something to do once the agent has exited.
type Closer interface {
	// Close may still report events. It must be quick, since the exit is reported after it.
	Close()
}

// A Tidier is a Session with something to do once every process of its run is gone.
type Tidier interface {
	// Tidy comes before the next run, and returns once ctx has ended, if not before.
	Tidy(ctx context.Context)
}

// A Server is a Session that talks to helpers: ciurma processes that run
// under the agent, such as its hooks.
type Server interface {
	// Serve talks to one helper until it returns. The helper named ToolsHelper
	// connects once the agent has listed the team tools.
	Serve(ctx context.Context, helper string, conn *wire.Conn)
}

// ToolsHelper is the helper that runs inside 'ciurma mcp'.
const ToolsHelper = "mcp"

// A Helper is a Driver with code for the helpers' end of Server's connections.
type Helper interface {
	// Help returns the helper process's exit code.
	Help(ctx context.Context, call HelperCall) (code int, err error)
}

// A HelperCall is one helper process.
type HelperCall struct {
	Name   string
	Actor  team.Actor
	Runner *wire.Conn
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

// A Host is the runner, as a session sees it.
type Host interface {
	// Report returns once status shows the event. Calls and words alone show a
	// moment later, so that the agent does not wait for them.
	Report(event Event)

	// Ask puts a request in the team's queue, and waits. Cancel ctx when the
	// request was answered in the pane. After an error, leave it to the pane.
	Ask(ctx context.Context, request Request) (Decision, error)

	// Recap says who the member is, with whom, where, and what its tasks are. The model needs it
	// at each start, and after its conversation is cleared or compacted. It runs git, so hold no lock.
	Recap() string

	// Whereabouts is Recap less the tasks, which are agents' words. It is for a driver
	// that has no way in but the system prompt, at the cost of the prompt cache.
	Whereabouts() string

	// MayEdit refuses an edit of a file that another member's task covers.
	// Drivers call it through CheckEdit.
	MayEdit(path string) error

	// Type writes to the agent's terminal, as its keyboard would. It does not
	// wait for the agent to read.
	Type(keys []byte)
}

// A RequestKind says what a request is for.
type RequestKind = effect.Kind

// What a driver needs to name a request. The front ends read them in package effect.
const (
	Permission     = effect.Permission
	Plan           = effect.Plan
	Question       = effect.Question
	BypassDelivery = effect.BypassDelivery
	DialogTool     = effect.DialogTool
)

// A Request is something that a member needs an approval or an answer for.
type Request struct {
	Kind  RequestKind     `json:"kind"`
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`

	// Effect is what a permission or a plan would do. An older runner sends none.
	Effect *effect.Effect `json:"effect,omitempty"`

	// These are for the team's rules.
	RuleName string    `json:"ruleName,omitempty"` // Claude Code's name for the tool, if that is not Tool and the Effect does not tell
	AskedBy  string    `json:"askedBy,omitempty"`  // says so, if the agent asks because a rule or a hook of the user's has it ask
	Mode     team.Mode `json:"mode,omitempty"`     // the member's, which its runner adds
}

// A Decision answers a Request.
type Decision struct {
	Allow   bool      `json:"allow"`
	Reason  string    `json:"reason,omitempty"`  // for the model: why it is denied, or feedback on a plan
	Mode    team.Mode `json:"mode,omitempty"`    // the mode to work in, if a plan is approved
	ForTeam bool      `json:"forTeam,omitempty"` // the same request is allowed from now on, for every member

	// Unattended says that it is denied because nobody is there. Only such a decision answers
	// a question, and a plan that gets one is not to be revised.
	Unattended bool `json:"unattended,omitempty"`
}
