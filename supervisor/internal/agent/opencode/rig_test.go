package opencode

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

// A rig is a session that is connected to a stand-in for OpenCode's server.
type rig struct {
	*session
	t      *testing.T
	host   *agenttest.Host
	stream chan string // events for the session; an empty one ends the stream
	posts  chan string // "path body" of each POST
	parts  chan string // and of each part that is added to a message
	pages  sync.Map    // the body of each GET, by path; http.StatusNotFound fails a POST too
	clock  int64
}

// newRig starts a session of alice in ses_1, after setUp has seen it.
func newRig(t *testing.T, mode team.Mode, setUp ...func(*rig)) *rig {
	t.Helper()
	r := &rig{t: t, host: agenttest.NewHost(t), stream: make(chan string, 99), posts: make(chan string, 99), parts: make(chan string, 99)}
	r.pages.Store("/mcp", `{"team": {"status": "connected"}}`)
	r.pages.Store("/session/status", "{}")
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.session = newTestSession(t, mode, server, r.host)
	r.clock = r.mail.since
	for _, f := range setUp {
		f(r)
	}
	connect(t, r.session)
	require.Regexp(t, agenttest.Recap+`.*"noReply":true`, r.nextPost())
	return r
}

// newTestSession returns a session of alice in ses_1, as it stands when OpenCode's screen is started.
func newTestSession(t *testing.T, mode team.Mode, server *httptest.Server, host agent.Host) *session {
	t.Helper()
	l := planned(t, team.Options{Mode: mode})
	require.NoError(t, l.selectAgentAndModel(sessionFlags{}))
	l.api.address = server.Listener.Addr().String()
	return sessionFor(t, l, host)
}

// sessionFor returns a session that is done with its folder before the test removes that.
func sessionFor(t *testing.T, l *launch, host agent.Host) *session {
	s := newSession(t.Context(), l, host)
	t.Cleanup(func() { s.mu.Update(func() {}) }) // a write may be under way
	return s
}

// connect takes a session through its start, until it is ready.
func connect(t *testing.T, s *session) {
	t.Helper()
	s.Output([]byte("\x1b]0;OC | alice\a"))
	require.NoError(t, s.connect(t.Context()))
	require.NoError(t, s.open())
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	_, password, _ := request.BasicAuth()
	switch path := request.URL.Path; {
	case password != "secret":
		w.WriteHeader(http.StatusUnauthorized)
	case strings.Contains(path, "/part/"):
		body, _ := io.ReadAll(request.Body)
		r.parts <- path + " " + string(body)
	case request.Method == http.MethodPost:
		body, _ := io.ReadAll(request.Body)
		r.posts <- path + " " + string(body)
		if page, _ := r.pages.Load(path); page == http.StatusNotFound {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, `{"id": "ses_new"}`)
	case path == "/event":
		r.serveEvents(request.Context(), w)
	default:
		page, _ := r.pages.LoadOrStore(path, "[]")
		if page == http.StatusNotFound {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, page)
	}
}

func (r *rig) serveEvents(ctx context.Context, w http.ResponseWriter) {
	for data := `{"type": "server.connected"}`; data != ""; {
		fmt.Fprintf(w, "data: %s\n\n", data)
		w.(http.Flusher).Flush()
		select {
		case data = <-r.stream:
		case <-ctx.Done():
			return
		}
	}
}

func (r *rig) emit(kind, properties string, args ...any) {
	r.stream <- fmt.Sprintf(`{"type": %q, "properties": %s}`, kind, fmt.Sprintf(properties, args...))
}

func (r *rig) status(kind string) {
	r.emit("session.status", `{"sessionID": "ses_1", "status": {"type": %q}}`, kind)
}

// user stores a message, and returns its id.
func (r *rig) user(conversation, agentName, text string) string {
	r.clock++
	id := fmt.Sprint("msg_", r.clock)
	r.emit("message.updated", `{"info": {"id": %q, "sessionID": %q, "role": "user", "time": {"created": %d}, "agent": %q, "model": {"providerID": "mock", "modelID": "m1"}}}`,
		id, conversation, r.clock, agentName)
	r.text(id, text)
	return id
}

func (r *rig) text(message, text string) {
	r.emit("message.part.updated", `{"part": {"id": "prt_1", "messageID": %q, "type": "text", "text": %q}}`, message, text)
}

// answers plays a step of the model that ends with a text.
func (r *rig) answers(parent, text string) {
	r.clock++
	id := fmt.Sprint("msg_", r.clock)
	r.emit("message.updated", `{"info": {"id": %q, "sessionID": "ses_1", "role": "assistant", "time": {"created": %d}, "parentID": %q, "finish": "stop"}}`, id, r.clock, parent)
	r.text(id, text)
}

// deliver hands over mail and stores it as OpenCode would. It returns the prompt and the message's id.
func (r *rig) deliver(mailID string) (p prompt, id string) {
	r.t.Helper()
	return r.deliverAll(agenttest.Mail(mailID))
}

func (r *rig) deliverAll(mail []team.Mail) (p prompt, id string) {
	r.t.Helper()
	done := make(chan error, 1)
	go func() { done <- r.Deliver(r.ctx, mail) }()
	path, body, _ := strings.Cut(r.nextPost(), " ")
	require.NoError(r.t, json.Unmarshal([]byte(body), &p))
	id = r.user(strings.Split(path, "/")[2], p.Agent, p.Parts[len(p.Parts)-1].Text)
	require.NoError(r.t, agenttest.Receive(r.t, done, "Deliver to return"))
	return p, id
}

// nextPost returns the path and body of the driver's next POST.
func (r *rig) nextPost() string {
	r.t.Helper()
	return agenttest.Receive(r.t, r.posts, "a POST")
}
