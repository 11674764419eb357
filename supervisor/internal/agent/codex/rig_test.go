package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

// A peer is the test's end of a connection to the relay.
type peer struct {
	t    *testing.T
	conn *websocket.Conn
}

func (p peer) send(format string, args ...any) {
	p.t.Helper()
	require.NoError(p.t, p.conn.Write(p.t.Context(), websocket.MessageText, fmt.Appendf(nil, format, args...)))
}

func (p peer) read() (m message) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), testkit.Timeout)
	defer cancel()
	_, data, err := p.conn.Read(ctx)
	require.NoError(p.t, err)
	require.NoError(p.t, json.Unmarshal(data, &m))
	return m
}

// serve answers the next message, which must be a call of method, and returns its parameters.
func (p peer) serve(method, result string) string {
	p.t.Helper()
	m := p.read()
	require.Equal(p.t, method, m.Method, "%s", m.Params)
	p.send(`{"id": %s, "result": %s}`, m.ID, result)
	return string(m.Params)
}

// A rig is a session between a screen and an app-server that the test plays.
type rig struct {
	*agenttest.Host
	t              *testing.T
	session        *session
	screen, server peer
	thread         string
	transcript     string
}

func newRig(t *testing.T, spec agent.Spec) *rig {
	spec.Scratch = agenttest.Scratch(t)
	r := &rig{Host: agenttest.NewHost(t), t: t, transcript: filepath.Join(spec.Scratch, "rollout.jsonl")}
	t.Cleanup(func() { assert.Empty(t, r.Typed(), "the driver used the keyboard") })
	var err error
	r.session, err = newSession(t.Context(), spec, r.Host)
	require.NoError(t, err)

	accepted := acceptOne(t, serverSocket(spec))
	go relay(t.Context(), listen(t, relaySocket(spec)), serverSocket(spec), r.session)
	conn, err := dial(t.Context(), relaySocket(spec))
	require.NoError(t, err)
	r.screen, r.server = peer{t, conn}, peer{t, agenttest.Receive(t, accepted, "the relay")}
	t.Cleanup(func() { _, _ = r.screen.conn.CloseNow(), r.server.conn.CloseNow() })
	return r
}

// acceptOne listens as the app-server does, for the relay's connection.
func acceptOne(t *testing.T, socket string) <-chan *websocket.Conn {
	accepted := make(chan *websocket.Conn, 1)
	go http.Serve(listen(t, socket), http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { //nolint:errcheck // it ends with the test
		if conn, err := websocket.Accept(w, request, nil); err == nil {
			accepted <- conn
		}
	}))
	return accepted
}

func listen(t *testing.T, path string) net.Listener {
	listener, err := net.Listen("unix", path)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// ready returns a teammate with a conversation open.
func ready(t *testing.T) *rig {
	r := newRig(t, agent.Spec{})
	r.open("first", "readOnly")
	r.Await(agent.Ready{})
	return r
}

// open is start, and then takes the recap that begins every conversation.
func (r *rig) open(thread, sandbox string) (params string) {
	params = r.start(thread, sandbox)
	r.takeRecap()
	return params
}

func (r *rig) takeRecap() {
	assert.Contains(r.t, r.server.serve("thread/inject_items", "{}"), agenttest.Recap)
}

// start has the screen start a conversation, and returns what the server was asked.
func (r *rig) start(thread, sandbox string) (params string) {
	r.thread = thread
	r.screen.send(`{"id": 1, "method": "thread/start", "params": {"sandbox": "danger-full-access", "permissions": ":mine", "config": {"mine": 1}, "novel": true}}`)
	r.server.serve("config/read", `{"config": {"developer_instructions": "the user's own", "mcp_servers": {"db": {"disabled_tools": ["drop"]}}}}`)
	return r.server.serve("thread/start", fmt.Sprintf(
		`{"thread": {"id": %q, "path": %q}, "model": "m", "reasoningEffort": "low", "sandbox": {"type": %q}, "approvalPolicy": "on-request"}`,
		thread, r.transcript, sandbox))
}

// notify tells of the open conversation. Fields are the inside of a JSON object.
func (r *rig) notify(method, fields string, args ...any) {
	r.server.send(`{"method": %q, "params": {"threadId": %q, %s}}`, method, r.thread, fmt.Sprintf(fields, args...))
}

func (r *rig) request(method, fields string) {
	r.server.send(`{"id": 7, "method": %q, "params": {"threadId": %q, %s}}`, method, r.thread, fields)
}

func (r *rig) begin(turn string) { r.notify("turn/started", `"turn": {"id": %q}`, turn) }

func (r *rig) end(turn, status string) {
	r.notify("turn/completed", `"turn": {"id": %q, "status": %q}`, turn, status)
}

func (r *rig) complete(kind, text string) {
	r.notify("item/completed", `"item": {"type": %q, "text": %q}`, kind, text)
}

func (r *rig) deliver(ids ...string) {
	require.NoError(r.t, r.session.Deliver(r.t.Context(), agenttest.Mail(ids...)))
}

// An input is what a turn/start carries.
type input struct {
	ThreadID, ClientUserMessageID string
	Input                         []content
}

func (in input) text() string { return in.Input[0].Text }

// accept takes the driver's next turn/start into a turn.
func (r *rig) accept(turn string) (in input) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.server.serve("turn/start", `{"turn": {"id": "`+turn+`"}}`)), &in))
	return in
}

// take has the input enter the turn and the transcript.
func (r *rig) take(in input) {
	r.write("user", in.text())
	r.notify("item/completed", `"item": {"type": "userMessage", "clientId": %q}`, in.ClientUserMessageID)
}

func (r *rig) write(role, text string) {
	before, _ := os.ReadFile(r.transcript) // there is none at first
	entry := encode(object{"payload": encode(historyItem{"message", role, []content{{"input_text", text}}})})
	require.NoError(r.t, os.WriteFile(r.transcript, fmt.Appendf(before, "%s\n", entry), 0o600))
}

// shown returns the methods that the screen is told of, up to the one whose parameters hold last.
func (r *rig) shown(last string) (methods []string) {
	for {
		m := r.screen.read()
		methods = append(methods, m.Method)
		if strings.Contains(string(m.Params), last) {
			return methods
		}
	}
}
