// Package model is a scripted language model on loopback. It speaks the APIs
// of Claude Code, Codex and OpenCode, and one script serves all three:
//
//	m := model.New(t)
//	m.On("alice", "write the schema",
//		model.Shell("touch schema.sql"),
//		model.Team("send_message", model.Args{"to": "bob", "message": "your turn"}),
//		model.Say("done"))
//	m.Await("bob", "your turn")
//
// It shows what an agent sends to a model and does with the answer. It cannot
// show what a real model would choose to do.
package model

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// The token counts that every reply reports, each in its API's own way.
// InputTokens leaves out the cached ones. Only Claude's API has cache writes.
const (
	InputTokens      = 100
	OutputTokens     = 20
	CacheReadTokens  = 40
	CacheWriteTokens = 10
)

// DefaultAnswer is what the model says when no script has anything to say.
const DefaultAnswer = "Nothing to add."

// A Server is a model for any number of members. It is safe for concurrent use.
type Server struct {
	URL string // such as http://127.0.0.1:4321, with no path

	t testing.TB

	mu      sync.Mutex
	members map[string]*member
	arrived chan struct{}        // closed, and replaced, at each request
	choose  func(Request) []Step // see Improvise
}

// A dialect is one API, together with the tool names of the agent that uses it.
type dialect interface {
	parse(body []byte) (conversation, error)
	answer(ctx context.Context, w http.ResponseWriter, r Request, reply reply)
}

// New starts a model that lasts until the test ends.
func New(t testing.TB) *Server {
	s := &Server{t: t, members: map[string]*member{}, arrived: make(chan struct{})}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(claude{}))
	mux.Handle("POST /v1/responses", s.handler(codex{}))
	mux.Handle("POST /v1/chat/completions", s.handler(openCode{}))

	server := httptest.NewUnstartedServer(mux)
	server.Config.BaseContext = func(net.Listener) context.Context { return t.Context() }
	server.Start()
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) handler(d dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The agent has hung up.
		}
		c, err := d.parse(body)
		if err != nil {
			s.t.Errorf("model: cannot read a request to %s: %v", r.URL.Path, err)
			failure{http.StatusBadRequest, err.Error()}.write(w)
			return
		}
		request, reply := c.request(body), reply{text: "Untitled"}
		if !c.isInternal() {
			reply = s.receive(request)
		}
		switch {
		case !reply.wait(r.Context()):
			panic(http.ErrAbortHandler)
		case reply.failure != nil:
			reply.failure.write(w)
		default:
			d.answer(r.Context(), w, request, reply)
		}
	}
}

// receive records a request and takes its reply from the script.
func (s *Server) receive(r Request) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.arrived)
	s.arrived = make(chan struct{})
	m := s.member(r.Member)
	if s.choose != nil {
		m.playing = [][]Step{s.choose(r)}
	}
	return m.receive(r)
}

// member must be called with s.mu held.
func (s *Server) member(name string) *member {
	if s.members[name] == nil {
		s.members[name] = &member{}
	}
	return s.members[name]
}
