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
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

const (
	// Claude Code silently drops posts beyond a burst of 30, then one in two
	// seconds, or a queue of 50. These keep a margin below that.
	postBurst  = 24
	postEvery  = 2200 * time.Millisecond
	maxUnheard = 40

	// The most text in one post to the socket, and in one run of the waking hook.
	socketRoom = 256 << 10
	hookRoom   = 80 << 10

	// ackPatience is how long an idle session may ignore a post.
	ackPatience = 4 * time.Second
)

// A parcel is a message on its way into the transcript.
type parcel struct {
	team.Mail
	ref   string
	post  int // which post carried it; 0 if none has
	heard bool
	drops int // times that it was heard and then dropped
}

// A post gets messages to the session: by its inbox socket, or failing that by the waking hook.
type post struct {
	spec    agent.Spec
	host    agent.Host
	idle    func() bool
	stirred chan struct{}
	budget  *rate.Limiter

	mu      sync.Mutex
	parcels []*parcel       // in order, until they are kept
	taken   map[string]bool // the refs of those that were heard while a copy may be on its way
	posts   int
	relay   *wire.Conn
	byHook  bool // the socket does not work
	ignored int  // times in a row that an idle session has ignored its mail
}

func newPost(spec agent.Spec, host agent.Host, idle func() bool) *post {
	return &post{
		spec: spec, host: host, idle: idle, stirred: make(chan struct{}, 1),
		budget: rate.NewLimiter(rate.Every(postEvery), postBurst), taken: map[string]bool{},
	}
}

func (p *post) stir() { bell.Nudge(p.stirred) }

// add queues mail, but for what the transcript holds already.
func (p *post) add(mail []team.Mail, recorded func(ref string) bool) {
	var parcels []*parcel
	var arrived []string
	for _, m := range mail {
		if ref := agent.Ref(m); recorded(ref) {
			arrived = append(arrived, m.ID)
		} else {
			parcels = append(parcels, &parcel{Mail: m, ref: ref})
		}
	}
	if arrived != nil {
		p.host.Report(agent.MailPersisted{IDs: arrived})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.parcels = append(p.parcels, parcels...)
	p.stir()
}

// run sends what is queued, and watches for a session that ignores it.
func (p *post) run(ctx context.Context) {
	var ignored, refilled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.stirred:
		case <-refilled:
		case <-ignored:
			ignored = nil
			p.onIgnored()
		}
		if refilled = nil; !p.send() {
			refilled = time.After(postEvery / 4)
		}
		patience, waiting := p.patience()
		switch {
		case !waiting || !p.idle():
			ignored = nil
		case ignored == nil:
			ignored = time.After(patience)
		}
	}
}

// send passes on what it can, and reports false if the throttle held some back.
func (p *post) send() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for slices.ContainsFunc(p.parcels, (*parcel).unsent) {
		switch {
		case (p.byHook || p.relay == nil) && p.inboundAllowed():
			// The hook then comes for the mail. The error shows as mail that is ignored.
			diag.Ignore("run Claude Code's waking hook", os.WriteFile(wakeFile(p.spec), []byte(strconv.FormatInt(time.Now().UnixNano(), 10)), 0o600))
			return true
		case p.relay == nil || p.spec.Policy.Inbound == "refuse" || p.unheardPosts() >= maxUnheard:
			return true
		case !p.budget.Allow():
			return false
		}
		diag.Ignore("hand a post to the MCP server", p.relay.Send(envelope(p.pack(socketRoom)))) // likewise
	}
	return true
}

func (m *parcel) unsent() bool { return m.post == 0 && !m.heard }

// inboundAllowed reports whether the person lets other sessions' messages in
// unasked. If not, the hook would be a way around their choice.
func (p *post) inboundAllowed() bool {
	return p.spec.Policy.Inbound != "hold" && p.spec.Policy.Inbound != "refuse"
}

func (p *post) unheardPosts() int {
	posts := map[int]bool{}
	for _, m := range p.parcels {
		if m.post != 0 && !m.heard {
			posts[m.post] = true
		}
	}
	return len(posts)
}

// pack takes the next messages that fit in one post, and always at least one.
func (p *post) pack(room int) (mail []team.Mail) {
	p.posts++
	for _, m := range p.parcels {
		if !m.unsent() {
			continue
		}
		if room -= len(m.Text) + 200; room < 0 && mail != nil {
			break
		}
		m.post, mail = p.posts, append(mail, m.Mail)
	}
	return mail
}

// envelope wraps a post as Claude Code's own sessions do, so that its pane
// shows the sender and the model is told that it is not from the user.
func envelope(mail []team.Mail) string {
	from, body := "team", fmt.Sprintf("%d messages\n%s", len(mail), agent.Frame(mail))
	if len(mail) == 1 {
		from, body = mail[0].From, agent.FrameOne(mail[0])
	}
	if team.CheckName(from) != nil {
		from = "outsider"
	}
	return fmt.Sprintf("<cross-session-message from-name=%q>\n%s\n</cross-session-message>", from, body)
}

// takeForHook returns the text for one run of the waking hook, if there is any.
func (p *post) takeForHook() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.stir()
	if !p.inboundAllowed() || !p.byHook && p.relay != nil {
		return ""
	}
	mail := p.pack(hookRoom)
	if len(mail) == 0 {
		return ""
	}
	if m := &mail[0]; len(m.Text) > hookRoom { // the hook's text would be cut off
		path := filepath.Join(p.spec.Scratch, "message-"+agent.Ref(*m)+".txt")
		err := os.WriteFile(path, []byte(agent.Frame(mail)), 0o600)
		diag.Ignore("put a long message in a file", err)
		if err == nil {
			m.Text = "This message is too long to show here. Read it in " + path
		}
	}
	return agent.Frame(mail)
}

// patience says whether some mail is unheard, and how long an idle session may leave it so.
func (p *post) patience() (time.Duration, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	waiting := slices.ContainsFunc(p.parcels, func(m *parcel) bool { return !m.heard && (m.post != 0 || p.byHook || p.relay == nil) })
	return ackPatience << min(p.ignored, 6), waiting && p.inboundAllowed()
}

// onIgnored tries the other way in. The socket's format is not documented, and may have changed.
func (p *post) onIgnored() {
	p.mu.Lock()
	p.ignored++
	p.byHook = !p.byHook && !p.spec.Policy.HooksOff
	p.unsend()
	ignored, route := p.ignored, p.route()
	p.mu.Unlock()
	diag.Fallback(route, "Claude Code is idle and has not taken its mail")
	if ignored > 1 {
		p.host.Report(agent.MailDelayed{Reason: "Claude Code is idle and has not taken its mail: a dialog or picker may be open in its pane"})
	}
}

// route names the way in that is in use, for the diagnostic log.
func (p *post) route() string {
	if p.byHook {
		return "the waking hook"
	}
	return "the inbox socket"
}

func (p *post) unsend() {
	for _, m := range p.parcels {
		m.post = 0
	}
}

// serveRelay posts through the MCP server process for as long as that lives.
func (p *post) serveRelay(_ context.Context, conn *wire.Conn, connected func()) {
	for news := (relayNews{}); conn.Receive(&news) == nil; news = (relayNews{}) {
		p.mu.Lock()
		if p.relay, p.byHook = conn, news.Broken != ""; p.byHook {
			diag.Fallback(p.route(), news.Broken)
			p.unsend()
		}
		p.mu.Unlock()
		connected()
		p.stir()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.relay == conn {
		p.relay = nil
		diag.Log("Claude Code's MCP server has gone")
	}
	p.stir()
}
