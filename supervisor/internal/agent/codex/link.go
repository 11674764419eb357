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

// A tap listens in on links. Each method returns what to pass on in place of
// data, and is called in the order of its side's messages.
type tap interface {
	fromScreen(l *link, m message, data []byte) []byte
	fromServer(l *link, m message, data []byte) [][]byte
}

// A link is one connection from the screen to the app-server, which the driver shares.
type link struct {
	ctx            context.Context // ends with the connection
	screen, server *websocket.Conn

	mu      sync.Mutex
	calls   int
	replies map[string]reply // by request id
}

// A reply is what to do with a response.
type reply struct {
	handle func(message)
	ours   bool // the screen did not ask, so it is not told
}

// relay joins each connection to the app-server's socket, until ctx ends.
func relay(ctx context.Context, listener net.Listener, socket string, t tap) {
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
			defer screen.CloseNow() //nolint:errcheck // likewise
			join(ctx, screen, server, t)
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

// join passes messages both ways until either side hangs up.
func join(ctx context.Context, screen, server *websocket.Conn, t tap) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	l := &link{ctx: ctx, screen: screen, server: server, replies: map[string]reply{}}
	go func() {
		defer hangUp()
		l.read(screen, func(m message, data []byte) { l.write(server, t.fromScreen(l, m, data)) })
	}()
	l.read(server, func(m message, data []byte) {
		if m.Method == "" {
			l.passReply(m, data)
			return
		}
		for _, data := range t.fromServer(l, m, data) {
			l.write(screen, data)
		}
	})
}

func (l *link) read(conn *websocket.Conn, handle func(message, []byte)) {
	conn.SetReadLimit(-1)
	for {
		_, data, err := conn.Read(l.ctx)
		if err != nil {
			diag.Log("a connection of Codex's has ended", slog.Bool("screen", conn == l.screen), slog.Any("status", websocket.CloseStatus(err)))
			return
		}
		var m message
		diag.Ignore("read a message of Codex's", json.Unmarshal(data, &m)) // what we do not understand is passed on all the same
		handle(m, data)
	}
}

// write leaves it to read to notice a connection that is broken.
func (l *link) write(conn *websocket.Conn, data []byte) {
	_ = conn.Write(l.ctx, websocket.MessageText, data)
}

func (l *link) passReply(m message, data []byte) {
	l.mu.Lock()
	r, expected := l.replies[string(m.ID)]
	delete(l.replies, string(m.ID))
	l.mu.Unlock()
	if !r.ours {
		l.write(l.screen, data)
	}
	if expected {
		r.handle(m)
	}
}

// overhear has handle called with the response to one of the screen's
// requests, before any later message from the server is dealt with.
func (l *link) overhear(id json.RawMessage, handle func(message)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.replies[string(id)] = reply{handle: handle}
}

// call makes a request of the driver's own. Its result may be nil. A failure is in the diagnostic log.
func (l *link) call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, replyPatience, errors.New("no answer"))
	defer cancel()
	response := make(chan message, 1)
	l.mu.Lock()
	l.calls++
	id := encode(fmt.Sprint("ciurma-", l.calls))
	l.replies[string(id)] = reply{ours: true, handle: func(m message) { response <- m }}
	l.mu.Unlock()
	l.write(l.server, encode(message{ID: id, Method: method, Params: encode(params)}))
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
func (l *link) answer(id json.RawMessage, result any) {
	l.write(l.server, encode(message{ID: id, Result: encode(result)}))
}
