package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/supervisor/internal/agent"
)

// A fakeHost records what a session reports, and leaves its requests to the test.
type fakeHost struct {
	mu     sync.Mutex
	events []agent.Event
	asks   chan pendingAsk
}

type pendingAsk struct {
	agent.Request
	withdrawn <-chan struct{}
	answer    chan<- agent.Decision
}

func (h *fakeHost) Report(e agent.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, e)
}

func (h *fakeHost) Ask(ctx context.Context, r agent.Request) (agent.Decision, error) {
	answer := make(chan agent.Decision, 1)
	h.asks <- pendingAsk{r, ctx.Done(), answer}
	select {
	case d := <-answer:
		return d, nil
	case <-ctx.Done():
		return agent.Decision{}, ctx.Err()
	}
}

func (*fakeHost) Recap() string { return "the recap" }
func (*fakeHost) Type([]byte)   {}

func (*fakeHost) MayEdit(path string) error {
	if path == "/bobs.go" {
		return errors.New("that is bob's file")
	}
	return nil
}

// A rig is a session that is connected to a stand-in for OpenCode's server.
type rig struct {
	*session
	t      *testing.T
	host   *fakeHost
	stream chan string // events for the session; an empty one ends the stream
	posts  chan string // "path body" of each POST
	pages  sync.Map    // the body of each GET, by path
	clock  int64
}

// newRig starts a session of alice in ses_1, after setUp has seen it.
func newRig(t *testing.T, mode team.Mode, setUp ...func(*rig)) *rig {
	t.Helper()
	r := &rig{t: t, host: &fakeHost{asks: make(chan pendingAsk, 9)}, stream: make(chan string, 99), posts: make(chan string, 99)}
	r.pages.Store("/mcp", `{"team": {"status": "connected"}}`)
	r.pages.Store("/session/status", "{}")
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	l := planned(t, team.Options{Mode: mode})
	require.NoError(t, l.chooseVoice(wishes{}))
	l.api.address = server.Listener.Addr().String()
	r.session = newSession(t.Context(), l, r.host)
	r.clock = r.record.since
	for _, f := range setUp {
		f(r)
	}
	r.Output([]byte("\x1b]0;OC | alice\a"))
	require.NoError(t, r.connect(t.Context()))
	require.NoError(t, r.open())
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	_, password, _ := request.BasicAuth()
	switch path := request.URL.Path; {
	case password != "secret":
		w.WriteHeader(http.StatusUnauthorized)
	case request.Method == http.MethodPost:
		body, _ := io.ReadAll(request.Body)
		r.posts <- path + " " + string(body)
		fmt.Fprint(w, `{"id": "ses_new"}`)
	case path == "/event":
		r.serveEvents(request.Context(), w)
	default:
		page, _ := r.pages.LoadOrStore(path, "[]")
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
func (r *rig) deliver(mail team.Mail) (p prompt, id string) {
	r.t.Helper()
	done := make(chan error, 1)
	go func() { done <- r.Deliver(r.ctx, []team.Mail{mail}) }()
	path, body, _ := strings.Cut(receive(r.t, r.posts), " ")
	require.NoError(r.t, json.Unmarshal([]byte(body), &p))
	id = r.user(strings.Split(path, "/")[2], p.Agent, p.Parts[len(p.Parts)-1].Text)
	require.NoError(r.t, receive(r.t, done))
	return p, id
}

// until returns the reports up to and including one that equals want, and forgets them.
func (r *rig) until(want agent.Event) (events []agent.Event) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		r.host.mu.Lock()
		defer r.host.mu.Unlock()
		for i, e := range r.host.events {
			if fmt.Sprintf("%#v", e) == fmt.Sprintf("%#v", want) {
				events, r.host.events = r.host.events[:i+1], r.host.events[i+1:]
				return true
			}
		}
		return false
	}, testkit.Patience, time.Millisecond, "no report of %#v", want)
	return events
}

func receive[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(testkit.Patience):
		require.FailNow(t, "nothing came")
	}
	return v
}

func letter(id string) (m team.Mail) {
	m.ID, m.From, m.Text = id, "bob", "the text of "+id
	return m
}
