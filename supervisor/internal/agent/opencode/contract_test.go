package opencode

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestContract(t *testing.T) { agenttest.Contract(t, Driver{}, startStandIn) }

type fields = map[string]any

// A standIn plays OpenCode 1.18.33: its HTTP API and its stream of events.
type standIn struct {
	ctx     context.Context
	model   *agenttest.Model
	events  chan fields
	replies chan string  // the answers to its permission dialogs
	ids     atomic.Int64 // the last number given to a message

	mu       sync.Mutex
	sessions []*standInSession // deleted ones too
	onScreen *standInSession   // nil at the start screen
}

func startStandIn(t *testing.T, spec agent.Spec, host *agenttest.Host, model *agenttest.Model) (agent.Session, agenttest.StandIn) {
	c := &standIn{ctx: t.Context(), model: model, events: make(chan fields, 1000), replies: make(chan string, 1)}
	c.show(c.create())
	server := httptest.NewServer(c.routes())
	t.Cleanup(server.Close)
	s := newTestSession(t, spec.Member.Options.Mode, server, host)
	connect(t, s)
	require.Equal(t, s.firstConversation, c.onScreen.id)
	return s, c
}

func (c *standIn) routes() http.Handler {
	mux := http.NewServeMux()
	for route, page := range map[string]string{
		"/global/health": `{}`, "/mcp": `{"team": {"status": "connected"}}`, "/session/status": `{}`,
		"/permission": `[]`, "/question": `[]`, "/session/{id}/message": `[]`,
	} {
		mux.HandleFunc("GET "+route, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	}
	mux.HandleFunc("GET /event", c.serveEvents)
	mux.HandleFunc("POST /session", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"id": %q}`, c.create().id) })
	mux.HandleFunc("POST /tui/select-session", func(_ http.ResponseWriter, r *http.Request) { c.show(c.find(bodyOf(r).SessionID)) })
	mux.HandleFunc("POST /permission/{id}/reply", func(_ http.ResponseWriter, r *http.Request) {
		body := bodyOf(r)
		c.replies <- body.Reply + " " + body.Message
	})
	mux.HandleFunc("POST /session/{id}/{verb}", func(w http.ResponseWriter, r *http.Request) {
		switch s, body := c.find(r.PathValue("id")), bodyOf(r); {
		case s == nil:
			http.NotFound(w, r)
		case r.PathValue("verb") == "abort":
			s.Abort()
		case r.PathValue("verb") == "prompt_async":
			if !body.NoReply { // which begins no turn, and here holds no mail
				s.store(body.Parts...)
			}
			w.WriteHeader(http.StatusNoContent)
		}
	})
	return mux
}

// A requestBody has the fields of every request that the stand-in serves.
type requestBody struct {
	SessionID, Reply, Message string
	Parts                     []fields
	NoReply                   bool
}

func bodyOf(r *http.Request) (body requestBody) {
	_ = json.NewDecoder(r.Body).Decode(&body) // then the request has no effect
	return body
}

func (c *standIn) serveEvents(w http.ResponseWriter, _ *http.Request) {
	for event := (fields{"type": "server.connected"}); ; {
		data, _ := json.Marshal(event) // maps of plain values always encode
		fmt.Fprintf(w, "data: %s\n\n", data)
		w.(http.Flusher).Flush()
		select {
		case event = <-c.events:
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *standIn) emit(kind string, properties fields) {
	c.events <- fields{"type": kind, "properties": properties}
}

func (c *standIn) create() *standInSession {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &standInSession{opencode: c, id: fmt.Sprint("ses_", len(c.sessions)+1)}
	s.Conversation = c.model.NewConversation(c.ctx, s, agenttest.WaitsForNextTurn)
	c.sessions = append(c.sessions, s)
	return s
}

func (c *standIn) find(id string) *standInSession {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sessions {
		if s.id == id && !s.deleted.Load() {
			return s
		}
	}
	return nil
}

func (c *standIn) show(s *standInSession) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onScreen = s
}

func (c *standIn) shown() *standInSession {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.onScreen
}

func (c *standIn) Holds(text string) bool { return c.shown().Holds(text) }

func (c *standIn) Prompt(text string) {
	if c.shown() == nil {
		c.show(c.create())
	}
	c.shown().store(fields{"type": "text", "text": text})
}

// Switch leaves the old session running. The server learns of it only from the next prompt.
func (c *standIn) Switch() {
	s := c.create()
	s.status("busy")
	c.show(s)
	c.Prompt("Something else.")
}

// Clear deletes the session with its messages. Nothing more is heard of it.
func (c *standIn) Clear() {
	s := c.shown()
	s.deleted.Store(true)
	<-s.Abort()
	c.show(nil)
	c.emit("session.deleted", fields{"info": fields{"id": s.id}})
}

type standInSession struct {
	*agenttest.Conversation
	opencode *standIn
	id       string
	deleted  atomic.Bool

	parent string // the last of the user's messages that went to the model
	step   fields // the model's latest message
}

// store adds a user's message, which the model reads at its next step.
func (s *standInSession) store(parts ...fields) {
	message := s.newMessage("user")
	message["agent"], message["model"] = "build", fields{"providerID": "mock", "modelID": "m1"}
	s.emit("message.updated", fields{"info": message})
	input := agenttest.Input{ID: fmt.Sprint(message["id"])}
	for _, part := range parts {
		s.addPart(message, part)
		input.Text += fmt.Sprintln(part["text"])
	}
	s.Submit(input)
}

func (s *standInSession) TurnBegan(int) { s.status("busy") }

func (s *standInSession) Sent(inputs []agenttest.Input) {
	if len(inputs) > 0 {
		s.parent = inputs[len(inputs)-1].ID
	}
	s.step = s.newMessage("assistant")
	s.step["parentID"] = s.parent
	s.emit("message.updated", fields{"info": s.step})
}

func (s *standInSession) Edit(ctx context.Context, path string) string {
	s.addPart(s.step, fields{"type": "tool", "callID": "call_1", "state": fields{"status": "running", "input": fields{"filePath": path}}})
	s.emit("permission.asked", fields{
		"id": "per_1", "permission": "edit", "patterns": []string{path}, "metadata": fields{"filepath": path}, "tool": fields{"callID": "call_1"},
	})
	select {
	case reply := <-s.opencode.replies:
		s.emit("permission.replied", fields{"requestID": "per_1"})
		return reply
	case <-ctx.Done():
		return ""
	}
}

func (s *standInSession) Answered(text string) {
	s.addPart(s.step, fields{"type": "text", "text": text})
	finished := maps.Clone(s.step)
	finished["finish"] = "stop"
	s.emit("message.updated", fields{"info": finished})
}

// TurnEnded reports an error before idle, which then comes twice.
func (s *standInSession) TurnEnded(_ int, last agenttest.Reply) {
	if last.Answer == "" {
		failure := fields{"name": "APIError", "data": fields{"message": last.Failure}}
		if last.Aborted {
			failure = fields{"name": "MessageAbortedError"}
		}
		s.emit("session.error", fields{"error": failure})
		s.status("idle")
	}
	s.status("idle")
}

func (s *standInSession) newMessage(role string) fields {
	return fields{"id": fmt.Sprint("msg_", s.opencode.ids.Add(1)), "sessionID": s.id, "role": role, "time": fields{"created": time.Now().UnixMilli()}}
}

func (s *standInSession) addPart(message, part fields) {
	part["id"], part["sessionID"], part["messageID"] = fmt.Sprint("prt_", s.opencode.ids.Add(1)), s.id, message["id"]
	s.emit("message.part.updated", fields{"part": part})
}

func (s *standInSession) status(kind string) {
	s.emit("session.status", fields{"status": fields{"type": kind}})
}

func (s *standInSession) emit(kind string, properties fields) {
	if !s.deleted.Load() {
		properties["sessionID"] = s.id
		s.opencode.emit(kind, properties)
	}
}
