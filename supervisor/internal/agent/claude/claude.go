// Package claude hosts an unmodified Claude Code.
//
// It is set up by per-launch flags alone. Messages go in through its inbox
// socket, posted by our own MCP server process, and count as persisted once they
// are in its transcript. Its state comes from the status sequence that it writes
// to its terminal, since hooks miss every interrupt; hooks add the content.
package claude

import (
	"context"
	"sync"
	"sync/atomic"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// Driver is the agent "claude".
type Driver struct{}

// Traits implements agent.Driver.
func (Driver) Traits() agent.Traits {
	return agent.Traits{
		Name: "claude", Kind: team.Model, Program: "claude", ClaudeSettings: true, Project: projectFiles, UserConfig: userFiles,
		Install: "npm install -g @anthropic-ai/claude-code", Tested: agent.Releases{Oldest: "2.1.328", Newest: "2.1.358"},
	}
}

// Start implements agent.Driver.
func (Driver) Start(ctx context.Context, spec agent.Spec, host agent.Host) (agent.Session, error) {
	s := newSession(ctx, spec, host)
	var err error
	if s.command, err = s.prepare(); err != nil {
		return nil, err
	}
	s.watchSilence()
	go s.watchStartup()
	go s.sender.run(ctx)
	return s, nil
}

type session struct {
	ctx         context.Context
	spec        agent.Spec
	host        agent.Host
	command     agent.Command
	scanner     statusScanner // used by Output alone
	outputBytes int           // how much it has written; used by Output alone
	counter     counterWatch  // used by Output alone
	modes       modeTracker
	sender      *sender
	transcript  *transcript

	output      chan struct{} // receives when there has been output
	started     *latch        // the session has begun, so no start-up dialog is in the way
	toolsListed *latch        // the team tools have been listed, or will not be
	toolsIn     *latch        // a hook has come through their server, so a request would have them

	hookSign, toolsSign sign

	mu            agent.Monitor
	state         team.State
	hasStatus     bool // true once Claude Code has written a status sequence, as not every version does
	statusWorking bool // the status says working, as it also does for /compact
	statusBlocked bool // the status says that a dialog is open
	inTurn        bool // a turn is in progress
	turn          turn // what is known of it
	turnsEnded    int
	dialogs       agent.Dialogs[*dialog]
	model         string          // the one that the user has chosen, if that is known
	yield         yield           // the latest request to end turns
	scheduled     []scheduledTask // as of the last Stop
	refusedNames  []string        // see checkAgentName
	servers       int             // how many of our MCP servers are connected; a new one can overlap the old
	serverGone    bool            // true from the end of the last of them until the next connects

	keyUnanswered atomic.Bool // true from a key that the driver presses until the next output

	transcriptAbsent func() bool // see agent.TranscriptCheck; nil unless a hook has told of the turn in progress
}

func newSession(ctx context.Context, spec agent.Spec, host agent.Host) *session {
	s := &session{ctx: ctx, spec: spec, host: host, state: team.Starting, output: make(chan struct{}, 1), model: spec.Member.Options.Model}
	s.modes.told(spec.Member.Options.Mode)
	s.started, s.toolsListed, s.toolsIn = newLatch(), newLatch(), newLatch()
	s.hookSign.latch, s.toolsSign.latch = newLatch(), newLatch()
	s.sender = newSender(spec, host, s.idle, s.missedRecap)
	s.transcript = newTranscript(ctx, spec, host, s.onMailInTranscript)
	return s
}

func (s *session) Command() agent.Command { return s.command }

func (s *session) Deliver(_ context.Context, mail []team.Mail) error {
	s.sender.add(mail, s.transcript.holds)
	s.transcript.follow()
	return nil
}

func (s *session) Serve(ctx context.Context, helper string, conn *wire.Conn) {
	switch helper {
	case agent.ToolsHelper:
		s.serveTools(conn)
	case team.HookTool:
		s.toolsIn.set()
		s.serveHook(ctx, conn)
	case "hook":
		s.serveHook(ctx, conn)
	}
}

// A latch is something that happens once.
type latch struct {
	done chan struct{}
	set  func()
}

func newLatch() *latch {
	done := make(chan struct{})
	return &latch{done: done, set: sync.OnceFunc(func() { close(done) })}
}

func (l *latch) isSet() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}
