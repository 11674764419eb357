package claude

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

const (
	// Claude Code silently drops posts beyond a burst of 30, then one in two
	// seconds, or a queue of 50. These keep a margin below that.
	postBurst      = 24
	postEvery      = 2200 * time.Millisecond
	maxUnseenPosts = 40

	// The most text in one post to the socket, and in one run of the waking hook.
	maxSocketBytes = 256 << 10
	maxHookBytes   = 80 << 10

	// ackTimeout is how long an idle session may ignore a post.
	ackTimeout = 4 * time.Second
)

// A pendingMail is a message on its way into the transcript.
type pendingMail struct {
	team.Mail
	ref      string // see agent.Ref
	post     int    // which post carried it; 0 if none has
	seen     bool   // true once it has entered a turn
	heard    bool   // true once the model has shown that it has it
	turnOver bool   // true once the turn that it entered has ended
	drops    int    // how often it has entered a turn and not the transcript
}

// A sender gets messages to the session: by its inbox socket, or failing that by the waking hook.
type sender struct {
	spec     agent.Spec
	host     agent.Host
	idle     func() bool   // reports whether the session is between turns
	recap    func() string // returns what each post must add, if anything
	changed  chan struct{} // wakes run
	throttle *rate.Limiter

	mu           sync.Mutex
	pending      []*pendingMail  // in order, until they are in the transcript
	seenRefs     map[string]bool // mail that entered a turn after it was sent by both routes, so that the copy can be blocked
	posts        int             // how many there have been
	relay        *wire.Conn      // to the MCP server process, which writes to the socket; nil if it is not running
	byHook       bool            // true while the waking hook is used in place of the socket
	timesIgnored int             // times in a row that an idle session has ignored its mail
}

func newSender(spec agent.Spec, host agent.Host, idle func() bool, recap func() string) *sender {
	return &sender{
		spec: spec, host: host, idle: idle, recap: recap, changed: make(chan struct{}, 1),
		throttle: rate.NewLimiter(rate.Every(postEvery), postBurst), seenRefs: map[string]bool{},
	}
}

func (s *sender) notify() { bell.Nudge(s.changed) }

// add queues mail, and reports as persisted what the transcript holds already.
func (s *sender) add(mail []team.Mail, inTranscript func(ref string) bool) {
	var fresh []*pendingMail
	var arrived []string
	for _, m := range mail {
		if ref := agent.Ref(m); inTranscript(ref) {
			arrived = append(arrived, m.ID)
		} else {
			fresh = append(fresh, &pendingMail{Mail: m, ref: ref})
		}
	}
	if arrived != nil {
		s.host.Report(agent.MailPersisted{IDs: arrived})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, fresh...)
	s.notify()
}

// run sends what is queued, and watches for a session that ignores it.
func (s *sender) run(ctx context.Context) {
	var ignored, refilled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		case <-refilled:
		case <-ignored:
			ignored = nil
			s.onIgnored()
		}
		refilled = nil
		if !s.send() {
			refilled = time.After(postEvery / 4)
		}
		timeout, waiting := s.ackWait()
		switch {
		case !waiting || !s.idle():
			ignored = nil
		case ignored == nil:
			ignored = time.After(timeout)
		}
	}
}

// send passes on what it can, and reports false if the throttle held some back.
func (s *sender) send() bool {
	recap := ""
	if s.hasUnsent() {
		recap = s.recap()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for slices.ContainsFunc(s.pending, (*pendingMail).unsent) {
		switch {
		case (s.byHook || s.relay == nil) && s.inboundAllowed():
			// The hook then comes for the mail. An error, here or below, shows as mail that is ignored.
			diag.Ignore("run Claude Code's waking hook", os.WriteFile(wakeFile(s.spec), []byte(strconv.FormatInt(time.Now().UnixNano(), 10)), 0o600))
			return true
		case s.relay == nil || s.spec.Policy.Inbound == "refuse" || s.unseenPosts() >= maxUnseenPosts:
			return true
		case !s.throttle.Allow():
			return false
		}
		diag.Ignore("hand a post to the MCP server", s.relay.Send(envelope(s.nextBatch(maxSocketBytes), recap)))
	}
	return true
}

func (s *sender) hasUnsent() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.pending, (*pendingMail).unsent)
}

func (m *pendingMail) unsent() bool { return m.post == 0 && !m.seen }

// inboundAllowed reports whether the user lets other sessions' messages in
// unasked. If not, the hook would be a way around their choice.
func (s *sender) inboundAllowed() bool {
	return s.spec.Policy.Inbound != "hold" && s.spec.Policy.Inbound != "refuse"
}

func (s *sender) unseenPosts() int {
	posts := map[int]bool{}
	for _, m := range s.pending {
		if m.post != 0 && !m.seen {
			posts[m.post] = true
		}
	}
	return len(posts)
}

// nextBatch takes the next messages that fit in one post, and always at least one.
func (s *sender) nextBatch(room int) (mail []team.Mail) {
	s.posts++
	for _, m := range s.pending {
		if !m.unsent() {
			continue
		}
		room -= len(m.Text) + 200
		if room < 0 && mail != nil {
			break
		}
		m.post, mail = s.posts, append(mail, m.Mail)
	}
	return mail
}

// envelope wraps a post as Claude Code's own sessions do, so that its pane
// shows the sender and the model is told that it is not from the user.
func envelope(mail []team.Mail, recap string) string {
	from, body := "team", fmt.Sprintf("%d messages\n%s", len(mail), agent.Frame(mail))
	if len(mail) == 1 {
		from, body = mail[0].From, agent.FrameOne(mail[0])
	}
	if team.CheckName(from) != nil {
		from = "outsider"
	}
	return fmt.Sprintf("<cross-session-message from-name=%q>\n%s\n</cross-session-message>", from, plain.Lines(body, recap))
}

// takeForHook returns the text for one run of the waking hook, if there is any.
func (s *sender) takeForHook() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.notify()
	if !s.inboundAllowed() || !s.byHook && s.relay != nil {
		return ""
	}
	mail := s.nextBatch(maxHookBytes)
	if len(mail) == 0 {
		return ""
	}
	if m := &mail[0]; len(m.Text) > maxHookBytes { // the hook's text would be cut off
		path := filepath.Join(s.spec.Scratch, "message-"+agent.Ref(*m)+".txt")
		err := os.WriteFile(path, []byte(agent.Frame(mail)), 0o600)
		diag.Ignore("put a long message in a file", err)
		if err == nil {
			m.Text = "This message is too long to show here. Read it in " + path
		}
	}
	return agent.Frame(mail)
}

// ackWait says whether some mail is unseen, and how long an idle session may leave it so.
func (s *sender) ackWait() (time.Duration, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := slices.ContainsFunc(s.pending, func(m *pendingMail) bool { return !m.seen && (m.post != 0 || s.byHook || s.relay == nil) })
	return ackTimeout << min(s.timesIgnored, 6), waiting && s.inboundAllowed()
}

// onIgnored tries the other way in. The socket's format is not documented, and may have changed.
func (s *sender) onIgnored() {
	s.mu.Lock()
	s.timesIgnored++
	s.byHook = !s.byHook && !s.spec.Policy.HooksOff
	s.markUnsent()
	ignored, route := s.timesIgnored, s.route()
	s.mu.Unlock()
	diag.Fallback(route, "Claude Code is idle and has not taken its mail")
	if ignored > 1 {
		s.host.Report(agent.MailDelayed{Reason: "Claude Code is idle and has not taken its mail: a dialog or picker may be open in its pane"})
	}
}

// route names the way in that is in use, for the diagnostic log.
func (s *sender) route() string {
	if s.byHook {
		return "the waking hook"
	}
	return "the inbox socket"
}

func (s *sender) markUnsent() {
	for _, m := range s.pending {
		m.post = 0
	}
}

// serveRelay posts through the MCP server process for as long as that lives.
func (s *sender) serveRelay(conn *wire.Conn, connected func()) {
	for {
		var report relayReport
		if conn.Receive(&report) != nil {
			break
		}
		s.mu.Lock()
		s.relay = conn
		s.byHook = report.Broken != ""
		if s.byHook {
			diag.Fallback(s.route(), report.Broken)
			s.markUnsent()
		}
		s.mu.Unlock()
		connected()
		s.notify()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.relay == conn {
		s.relay = nil
		diag.Log("Claude Code's MCP server has gone")
	}
	s.notify()
}
