package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/jsonl"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A transcript follows the files in which Claude Code stores the current
// conversation, for the mail that has arrived in them and the tokens used.
type transcript struct {
	ctx      context.Context
	projects string // the folder of all transcripts
	host     agent.Host
	onMail   func(refs []string) // called, with no lock held, for mail that is found
	check    agent.TranscriptCheck

	mu           sync.Mutex
	conversation team.Conversation
	unfollow     context.CancelFunc // nil while the file is not watched
	files        *agent.Transcript
	tokens       tokenCount
	context      contextGauge
	hasTurn      bool // a conversation with no turn cannot be resumed
}

func newTranscript(ctx context.Context, spec agent.Spec, host agent.Host, onMail func([]string)) *transcript {
	t := &transcript{ctx: ctx, projects: projectsFolder(spec.Env), host: host, onMail: onMail}
	t.files, t.check.IsMessage = agent.NewTranscript(spec.Inboxes, t.readRow), isMessage
	t.tokens = tokenCount{counter: agent.NewTokenCounter(host), subagents: map[string]*jsonl.Reader{}}
	return t
}

// projectsFolder returns the folder of all transcripts.
func projectsFolder(env []string) string {
	home := cmp.Or(environ.Get(env, "CLAUDE_CONFIG_DIR"), filepath.Join(environ.Get(env, "HOME"), ".claude"))
	return filepath.Join(home, "projects")
}

// open turns to a conversation, and reports whether it can be resumed.
func (t *transcript) open(c team.Conversation) bool {
	if c.ID == "" {
		return false
	}
	t.read() // the last rows of the previous conversation
	t.countSubagents()
	t.mu.Lock()
	if c.ID != t.conversation.ID {
		t.stopFollowing()
		t.files.Rewind()
		t.tokens.since, t.hasTurn, t.context = time.Time{}, false, contextGauge{}
	}
	t.conversation = c
	t.host.Report(agent.ConversationChanged(c)) // before any of its rows is read
	t.mu.Unlock()
	t.read()
	t.countSubagents()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tokens.since.IsZero() {
		t.tokens.begin()
	}
	return t.hasTurn
}

// countFromNow leaves out the tokens of older rows that are still to be read.
func (t *transcript) countFromNow() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tokens.begin()
}

func (t *transcript) current() team.Conversation {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.conversation
}

func (t *transcript) holds(ref string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.files.Holds(ref)
}

// follow reads the transcript as it grows, from now on. It is not called
// before a turn is due, since until then there is no file to watch.
func (t *transcript) follow() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unfollow != nil {
		return
	}
	var ctx context.Context
	ctx, t.unfollow = context.WithCancel(t.ctx)
	go func() {
		if poll.Backoff(ctx, 20*time.Millisecond, 2*time.Second, func() bool { return t.path() != "" }) != nil {
			return
		}
		grown := bell.WatchIdly(ctx, t.path())
		for {
			t.read()
			t.countSubagents()
			select {
			case <-grown:
			case <-ctx.Done():
				return
			}
		}
	}()
}

// stopFollowing undoes follow. It is called with the lock held.
func (t *transcript) stopFollowing() {
	if t.unfollow != nil {
		t.unfollow()
		t.unfollow = nil
	}
}

// beginTurn is [agent.TranscriptCheck.BeginTurn] for the current conversation. A transcript
// that proves absent is not waited for any longer, until the next turn is due.
func (t *transcript) beginTurn() (absent func() bool) {
	path := cmp.Or(t.path(), t.current().Transcript)
	if path == "" {
		return func() bool { return false } // no hook has said where to look
	}
	if t.path() == "" { // its file is about to appear, so the next follow must look often again
		t.mu.Lock()
		t.stopFollowing()
		t.mu.Unlock()
	}
	nothingWritten := t.check.BeginTurn(path)
	return func() bool {
		if t.ctx.Err() != nil {
			return false
		}
		t.read()
		if found := t.path(); found != "" && found != path || !nothingWritten() {
			return false
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.stopFollowing()
		return true
	}
}

// path returns the transcript's file, or "" until it exists. With hooks off nothing names it, so it is looked for.
func (t *transcript) path() string { return t.find(t.current()) }

func (t *transcript) find(c team.Conversation) string { return findTranscript(t.projects, c) }

func findTranscript(projects string, c team.Conversation) string {
	if _, err := os.Stat(c.Transcript); err == nil || c.ID == "" {
		return c.Transcript
	}
	folders, _ := os.ReadDir(projects)
	for _, folder := range folders {
		path := filepath.Join(projects, folder.Name(), c.ID+".jsonl")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// read takes in the rows added since it was last called, and sets a teammate's own transcript aside.
func (t *transcript) read() {
	var refs []string
	t.mu.Lock()
	if path := t.find(t.conversation); path != "" {
		if t.conversation.Aside {
			diag.Ignore("set a transcript aside", setAside(path))
		}
		refs = t.files.Read(path)
		t.context.report(t.host)
	}
	t.mu.Unlock()
	if refs != nil {
		t.onMail(refs)
	}
}

func (t *transcript) countSubagents() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if path := t.find(t.conversation); path != "" {
		t.tokens.addSubagents(path)
	}
}

// A row is one line of a transcript.
type row struct {
	Type        string `json:"type"`
	UUID        string `json:"uuid"`
	Timestamp   string `json:"timestamp"`
	Subtype     string `json:"subtype"`
	IsSidechain bool   `json:"isSidechain"`
	Compaction  struct {
		TokensLeft int64 `json:"postTokens"`
	} `json:"compactMetadata"`
	Message struct {
		ID      string          `json:"id"`
		Model   string          `json:"model"`
		Content json.RawMessage `json:"content"`
		Usage   usage           `json:"usage"`
	} `json:"message"`
	Attachment struct {
		Type   string          `json:"type"`
		Prompt json.RawMessage `json:"prompt"`
		Source string          `json:"source"`
		Came   struct {
			Usage usage `json:"usage"`
		} `json:"came"`
	} `json:"attachment"`
}

func parseRow(line []byte) (r row) {
	_ = json.Unmarshal(line, &r) // rows of other kinds have other shapes
	return r
}

func isMessage(line []byte) bool {
	row := parseRow(line)
	return (row.Type == "user" || row.Type == "assistant") && row.Message.Content != nil
}

// readRow counts one row, and returns its prompt if it is one.
func (t *transcript) readRow(line []byte) (prompt string) {
	row := parseRow(line)
	t.tokens.add(row)
	t.context.add(row)
	switch {
	case row.Type == "user":
		t.hasTurn = true
		return textOf(row.Message.Content)
	case row.Attachment.Type == "queued_command":
		return textOf(row.Attachment.Prompt)
	}
	return ""
}

// textOf reads a prompt. It leaves out tools' results, and saves the work for a prompt that has no mail.
func textOf(content json.RawMessage) string {
	if !agent.MayHoldMail(content) {
		return ""
	}
	return parseBlocks(content).text()
}
