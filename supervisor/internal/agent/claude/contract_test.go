package claude

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestContract(t *testing.T) { agenttest.Contract(t, Driver{}, startStandIn) }

type fields = map[string]any

// A standIn plays Claude Code 2.1.328: its hooks, status sequence, inbox socket and transcript.
type standIn struct {
	*agenttest.Conversation
	agenttest.Disk
	ctx     context.Context
	dir     string
	helpers agenttest.Helpers
	id      atomic.Value // of the conversation
	leaving atomic.Bool  // the turn is cut off by /clear or /resume, which report it over themselves
	stopped atomic.Bool  // a hook has ended the turn

	mu       sync.Mutex // one goroutine at a time writes to a terminal
	terminal agent.Watcher
}

func startStandIn(t *testing.T, spec agent.Spec, host *agenttest.Host, model *agenttest.Model) (agent.Session, agenttest.StandIn) {
	c := &standIn{ctx: t.Context(), dir: spec.Scratch}
	c.Conversation = model.NewConversation(c.ctx, c, agenttest.StartsNextTurn)
	host.OnType = func(keys string) {
		if keys == "\x1b" {
			c.Abort()
		}
	}
	inbox, err := net.Listen("unix", filepath.Join(c.dir, "inbox"))
	require.NoError(t, err)
	t.Cleanup(func() { inbox.Close() })
	t.Setenv("CLAUDE_CODE_MESSAGING_SOCKET", inbox.Addr().String())
	t.Setenv("CLAUDE_CODE_MESSAGING_TOKEN", "the token")
	go c.serveInbox(inbox)

	session, err := Driver{}.Start(c.ctx, spec, host)
	require.NoError(t, err)
	c.helpers, c.terminal = agenttest.NewHelpers(t, Driver{}, session), session.(agent.Watcher)
	c.status("?")
	require.Equal(t, "\x1b]7501;?\x1b\\", host.Typed(), "or it would report no status")
	argv := session.Command().Argv
	c.open(argv[slices.Index(argv, "--session-id")+1], "startup")
	c.status("state=idle")
	go c.helpers.Run(c.ctx, agent.HelperCall{Name: "mcp"}) //nolint:errcheck // without it the session is never ready
	return session, c
}

// serveInbox takes a line with the token and a line with a message from each connection, and never answers.
func (c *standIn) serveInbox(inbox net.Listener) {
	for {
		conn, err := inbox.Accept()
		if err != nil {
			return
		}
		var auth, post struct {
			Type, Token string
			Message     struct{ Content string }
		}
		lines := json.NewDecoder(conn)
		if lines.Decode(&auth) == nil && lines.Decode(&post) == nil && auth.Token == "the token" && post.Type == "user" {
			c.Prompt(post.Message.Content)
		}
		conn.Close()
	}
}

func (c *standIn) Prompt(text string) { c.Submit(agenttest.Input{Text: text}) }
func (c *standIn) Switch()            { c.leave("resume") }
func (c *standIn) Clear()             { c.leave("clear") }

// leave keeps the process, and so its socket and what is queued there. No hook tells of the turn.
func (c *standIn) leave(source string) {
	queued := c.TakeQueue()
	c.leaving.Store(true)
	<-c.Abort()
	c.leaving.Store(false)
	c.status("state=working")
	c.open(uuid.NewString(), source)
	c.status("state=idle")
	for _, input := range queued {
		c.Submit(input)
	}
}

func (c *standIn) open(id, source string) {
	c.id.Store(id)
	c.hook(c.ctx, "SessionStart", fields{"source": source})
}

func (c *standIn) TurnBegan(int)   {}
func (c *standIn) Answered(string) {}

func (c *standIn) Sent(inputs []agenttest.Input) {
	for _, input := range inputs {
		c.hook(c.ctx, "UserPromptSubmit", fields{"prompt": input.Text, "permission_mode": "default"})
		c.status("state=working")
		c.AppendRow(c.transcript(), fields{"type": "user", "message": fields{"role": "user", "content": input.Text}})
	}
}

func (c *standIn) Edit(ctx context.Context, path string) string {
	result := c.edit(ctx, path)
	if c.hook(ctx, "PostToolBatch", nil).stops {
		c.stopped.Store(true)
		c.Abort()
	}
	return result
}

func (c *standIn) edit(ctx context.Context, path string) string {
	tool := fields{"tool_name": "Edit", "tool_input": fields{"file_path": path}}
	if out := c.hook(ctx, "PreToolUse", tool); out.PermissionDecision == "deny" {
		return out.PermissionDecisionReason
	}
	c.status("state=blocked:kind=permission")
	decision := c.hook(ctx, "PermissionRequest", tool).Decision
	if ctx.Err() == nil {
		c.status("state=working")
	}
	return decision.Behavior + " " + decision.Message
}

func (c *standIn) TurnEnded(_ int, last agenttest.Reply) {
	switch {
	case c.leaving.Load():
	case c.stopped.Swap(false):
		c.status("state=done")
	case last.Aborted:
		c.status("state=idle")
	case last.Failure != "":
		c.hook(c.ctx, "StopFailure", fields{"error": "server_error", "last_assistant_message": last.Failure})
		c.status("state=error:msg=" + base64.StdEncoding.EncodeToString([]byte(last.Failure)))
	default:
		c.hook(c.ctx, "Stop", fields{"last_assistant_message": last.Answer})
		c.status("state=done")
	}
}

func (c *standIn) status(report string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.terminal.Output(fmt.Appendf(nil, "\x1b]7501;%s\x1b\\", report))
}

type specificOutput struct {
	PermissionDecision, PermissionDecisionReason string
	Decision                                     struct{ Behavior, Message string }
	stops                                        bool
}

// hook runs the driver's hook. One that fails or prints nothing decides nothing.
func (c *standIn) hook(ctx context.Context, event string, own fields) specificOutput {
	input := fields{"hook_event_name": event, "session_id": c.id.Load(), "transcript_path": c.transcript(), "cwd": c.dir}
	maps.Copy(input, own)
	var stdin, stdout bytes.Buffer
	printed := struct {
		Continue           bool
		HookSpecificOutput specificOutput
	}{Continue: true}
	_ = json.NewEncoder(&stdin).Encode(input)
	_, _ = c.helpers.Run(ctx, agent.HelperCall{Name: "hook", Stdin: &stdin, Stdout: &stdout})
	_ = json.Unmarshal(stdout.Bytes(), &printed)
	printed.HookSpecificOutput.stops = !printed.Continue
	return printed.HookSpecificOutput
}

func (c *standIn) transcript() string { return filepath.Join(c.dir, fmt.Sprint(c.id.Load(), ".jsonl")) }
