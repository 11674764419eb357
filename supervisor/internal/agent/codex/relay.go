package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"github.com/coder/websocket"

	"ciurma/internal/diag"
)

// A message is a JSON-RPC request, notification or response.
type message struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *failure        `json:"error,omitempty"`
}

// A failure is the error of a request or of a turn.
type failure struct {
	Message string `json:"message"`
}

// An interceptor sees every message of a connection. Each method returns what to
// pass on in place of data, and is called in the order of its side's messages.
type interceptor interface {
	fromScreen(c *connection, m message, data []byte) []byte
	fromServer(c *connection, m message, data []byte) [][]byte
}

// A connection joins the screen to the app-server. The driver makes its own calls over it too.
type connection struct {
	ctx            context.Context // ends with the connection
	screen, server *websocket.Conn

	mu       sync.Mutex
	calls    int                        // how many of the driver's own there have been
	handlers map[string]responseHandler // by request id
}

// A responseHandler is what to do with a response.
type responseHandler struct {
	handle func(message)
	ours   bool // the screen did not ask, so it is not told
}

// relay joins each connection to the app-server's socket, until ctx ends.
func relay(ctx context.Context, listener net.Listener, socket string, t interceptor) {
	context.AfterFunc(ctx, func() { listener.Close() })
	_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, err := dial(ctx, socket)
		if err != nil {
			diag.Ignore("reach the codex app-server", err)
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer server.CloseNow() //nolint:errcheck // it may be closed already
		if screen, err := websocket.Accept(w, r, nil); err == nil {
			defer screen.CloseNow() //nolint:errcheck // it may be closed already
			forward(ctx, screen, server, t)
		}
	}))
}

// dial speaks WebSocket, as the app-server does even on a unix socket.
func dial(ctx context.Context, socket string) (*websocket.Conn, error) {
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	conn, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}) //nolint:bodyclose // the connection owns it
	return conn, err
}

// forward passes messages both ways until either side hangs up.
func forward(ctx context.Context, screen, server *websocket.Conn, t interceptor) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	c := &connection{ctx: ctx, screen: screen, server: server, handlers: map[string]responseHandler{}}
	go func() {
		defer hangUp()
		c.read(screen, func(m message, data []byte) { c.write(server, t.fromScreen(c, m, data)) })
	}()
	c.read(server, func(m message, data []byte) {
		if m.Method == "" {
			c.passResponse(m, data)
			return
		}
		for _, data := range t.fromServer(c, m, data) {
			c.write(screen, data)
		}
	})
}

func (c *connection) read(conn *websocket.Conn, handle func(message, []byte)) {
	conn.SetReadLimit(-1)
	for {
		_, data, err := conn.Read(c.ctx)
		if err != nil {
			diag.Log("a connection of Codex's has ended", slog.Bool("screen", conn == c.screen), slog.Any("status", websocket.CloseStatus(err)))
			return
		}
		var m message
		diag.Ignore("read a message of Codex's", json.Unmarshal(data, &m)) // what we do not understand is passed on all the same
		handle(m, data)
	}
}

// write leaves it to read to notice a connection that is broken.
func (c *connection) write(conn *websocket.Conn, data []byte) {
	_ = conn.Write(c.ctx, websocket.MessageText, data)
}

func (c *connection) passResponse(m message, data []byte) {
	c.mu.Lock()
	r, expected := c.handlers[string(m.ID)]
	delete(c.handlers, string(m.ID))
	c.mu.Unlock()
	if !r.ours {
		c.write(c.screen, data)
	}
	if expected {
		r.handle(m)
	}
}

// onResponse has handle called with the response to one of the screen's
// requests, before any later message from the server is dealt with.
func (c *connection) onResponse(id json.RawMessage, handle func(message)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[string(id)] = responseHandler{handle: handle}
}

// call makes a request of the driver's own. Its result may be nil. A failure is in the diagnostic log.
func (c *connection) call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errors.New("no answer"))
	defer cancel()
	response := make(chan message, 1)
	c.mu.Lock()
	c.calls++
	id := encode(fmt.Sprint("ciurma-", c.calls))
	c.handlers[string(id)] = responseHandler{ours: true, handle: func(m message) { response <- m }}
	c.mu.Unlock()
	c.write(c.server, encode(message{ID: id, Method: method, Params: encode(params)}))
	select {
	case <-ctx.Done():
		diag.Ignore("call codex "+method, context.Cause(ctx))
		return fmt.Errorf("codex %s: %w", method, context.Cause(ctx))
	case m := <-response:
		if m.Error != nil {
			diag.Log("codex refused a call", slog.String("method", method)) // its reason may quote the call
			return fmt.Errorf("codex %s: %s", method, m.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	}
}

// answer responds to a request of the server's. If the screen was first, it is ignored.
func (c *connection) answer(id json.RawMessage, result any) {
	c.write(c.server, encode(message{ID: id, Result: encode(result)}))
}
