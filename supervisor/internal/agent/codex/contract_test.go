package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestContract(t *testing.T) { agenttest.Contract(t, Driver{}, startStandIn) }

type fields = map[string]any

// A standIn plays Codex 0.169.0: the screen on one side of the relay, and the app-server on the other.
type standIn struct {
	agenttest.Disk
	ctx            context.Context
	dir            string
	model          *agenttest.Model
	screen, server *websocket.Conn
	newest         atomic.Pointer[standInThread]
	threads        map[string]*standInThread // used by serve alone
	responses      chan struct{}             // receives for each response to the screen
	decisions      chan string               // the answers to the server's requests
	t              *testing.T
}

// An rpc is a JSON-RPC message, with the parameters of every method that the stand-in serves.
type rpc struct {
	ID     json.RawMessage
	Method string
	Result struct{ Decision string }
	Params struct {
		ThreadID, ClientUserMessageID string
		Input                         []struct{ Text string }
		Items                         []struct{ Content []struct{ Text string } }
	}
}

func startStandIn(t *testing.T, spec agent.Spec, host *agenttest.Host, model *agenttest.Model) (agent.Session, agenttest.StandIn) {
	c := &standIn{
		t: t, ctx: t.Context(), dir: spec.Scratch, model: model,
		threads: map[string]*standInThread{}, responses: make(chan struct{}, 1), decisions: make(chan string, 1),
	}
	accepted := acceptOne(t, serverSocket(spec))
	spec.Program = scripted(t, "exec sleep 600").Program // the app-server's process, whose socket the test has opened
	session, err := Driver{}.Start(c.ctx, spec, host)
	require.NoError(t, err)
	argv := session.Command().Argv
	c.screen, err = dial(c.ctx, strings.TrimPrefix(argv[slices.Index(argv, "--remote")+1], "unix://"))
	require.NoError(t, err)
	c.server = agenttest.Receive(t, accepted, "the relay")
	go c.serve()
	go c.watchScreen()
	c.call("thread/start", fields{})
	return session, c
}

func (c *standIn) Holds(text string) bool { return c.newest.Load().Holds(text) }

func (c *standIn) Prompt(text string) {
	c.call("turn/start", fields{"threadId": c.newest.Load().id, "input": []fields{{"type": "text", "text": text}}})
}

func (c *standIn) Switch() {
	old := c.newest.Load().id
	c.call("thread/start", fields{})
	c.call("thread/unsubscribe", fields{"threadId": old})
}

func (c *standIn) Clear() {
	c.call("thread/unsubscribe", fields{"threadId": c.newest.Load().id})
	c.call("thread/start", fields{})
}

// call makes a request of the screen's, and waits for the response.
func (c *standIn) call(method string, params fields) {
	c.t.Helper()
	require.NoError(c.t, wsjson.Write(c.ctx, c.screen, fields{"id": uuid.NewString(), "method": method, "params": params}))
	agenttest.Receive(c.t, c.responses, "the response to "+method)
}

func (c *standIn) watchScreen() {
	for m := (rpc{}); wsjson.Read(c.ctx, c.screen, &m) == nil; m = (rpc{}) {
		if m.Method == "" {
			c.responses <- struct{}{}
		}
	}
}

func (c *standIn) serve() {
	for m := (rpc{}); wsjson.Read(c.ctx, c.server, &m) == nil; m = (rpc{}) {
		if m.Method == "" {
			c.decisions <- m.Result.Decision
			continue
		}
		c.send(fields{"id": m.ID, "result": c.resultOf(m)})
	}
}

func (c *standIn) resultOf(m rpc) fields {
	t := c.threads[m.Params.ThreadID]
	switch m.Method {
	case "thread/start":
		t = &standInThread{codex: c, id: uuid.NewString()}
		t.Conversation = c.model.NewConversation(c.ctx, t, agenttest.IsDropped)
		c.threads[t.id] = t
		c.newest.Store(t)
		return fields{"thread": fields{"id": t.id, "path": t.transcript(), "status": fields{"type": "idle"}}}
	case "thread/unsubscribe":
		t.unsubscribed.Store(true)
		<-t.Abort()
	case "thread/inject_items":
		t.injected.Store(m.Params.Items[0].Content[0].Text)
	case "turn/start":
		turn := t.Submit(agenttest.Input{ID: m.Params.ClientUserMessageID, Text: m.Params.Input[0].Text})
		return fields{"turn": fields{"id": fmt.Sprint(turn)}}
	case "turn/interrupt":
		t.Abort()
	}
	return fields{}
}

// send fails only once the test is over.
func (c *standIn) send(message fields) { _ = wsjson.Write(c.ctx, c.server, message) }

type standInThread struct {
	*agenttest.Conversation
	codex        *standIn
	id           string
	unsubscribed atomic.Bool  // then nothing more is heard of it
	injected     atomic.Value // the last text that was added for the model alone
}

func (t *standInThread) TurnBegan(turn int) {
	t.notify("turn/started", fields{"turn": fields{"id": fmt.Sprint(turn)}})
}

func (t *standInThread) Sent(inputs []agenttest.Input) {
	for _, input := range inputs {
		t.codex.AppendRow(t.transcript(), fields{"type": "response_item", "payload": fields{
			"type": "message", "role": "user", "content": []fields{{"type": "input_text", "text": input.Text}},
		}})
		t.notify("item/completed", fields{"item": fields{"type": "userMessage", "clientId": input.ID}})
	}
}

func (t *standInThread) Edit(ctx context.Context, path string) string {
	t.notify("item/started", fields{"item": fields{"type": "fileChange", "id": "patch", "changes": []fields{{"path": path}}}})
	t.codex.send(fields{"id": 7, "method": "item/fileChange/requestApproval", "params": fields{"threadId": t.id, "itemId": "patch"}})
	select {
	case decision := <-t.codex.decisions:
		t.notify("serverRequest/resolved", fields{"requestId": 7})
		return fmt.Sprint(decision, " ", t.injected.Load())
	case <-ctx.Done():
		return ""
	}
}

func (t *standInThread) Answered(text string) {
	t.notify("item/completed", fields{"item": fields{"type": "agentMessage", "text": text}})
}

func (t *standInThread) TurnEnded(turn int, last agenttest.Reply) {
	ended := fields{"id": fmt.Sprint(turn), "status": "completed"}
	switch {
	case last.Aborted:
		ended["status"] = "interrupted"
	case last.Failure != "":
		ended["status"], ended["error"] = "failed", fields{"message": last.Failure}
	}
	t.notify("turn/completed", fields{"turn": ended})
}

func (t *standInThread) notify(method string, params fields) {
	if !t.unsubscribed.Load() {
		params["threadId"] = t.id
		t.codex.send(fields{"method": method, "params": params})
	}
}

func (t *standInThread) transcript() string { return filepath.Join(t.codex.dir, t.id+".jsonl") }
