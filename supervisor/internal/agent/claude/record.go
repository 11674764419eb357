package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/environ"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A record reads Claude Code's transcript of the current conversation, for the
// messages that have arrived for good and for the tokens used.
type record struct {
	ctx      context.Context
	projects string // the folder of all transcripts
	host     agent.Host
	kept     func(refs []string)

	mu           sync.Mutex
	conversation team.Conversation
	unfollow     context.CancelFunc // nil while the file is not watched
	files        *agent.Transcript
	usage        map[string]team.Tokens
	spoken       bool // it has a turn, without which it cannot be resumed
}

func newRecord(ctx context.Context, env []string, host agent.Host, kept func([]string)) *record {
	home := cmp.Or(environ.Get(env, "CLAUDE_CONFIG_DIR"), filepath.Join(environ.Get(env, "HOME"), ".claude"))
	r := &record{ctx: ctx, projects: filepath.Join(home, "projects"), host: host, kept: kept}
	r.files = agent.NewTranscript(r.take)
	return r
}

// open turns to a conversation, and reports whether it can be resumed.
func (r *record) open(c team.Conversation) bool {
	if c.ID == "" {
		return false
	}
	r.read() // the last of the one before
	r.mu.Lock()
	if c.ID != r.conversation.ID {
		if r.unfollow != nil {
			r.unfollow()
		}
		r.files.Rewind()
		r.unfollow, r.usage, r.spoken = nil, map[string]team.Tokens{}, false
	}
	r.conversation = c
	r.mu.Unlock()
	r.host.Report(agent.ConversationChanged(c))
	r.read()
	r.countSubagents()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.spoken
}

func (r *record) holds(ref string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.files.Holds(ref)
}

// follow reads the transcript as it grows, from now on. It is not called
// before a turn is due, since until then there is no file to watch.
func (r *record) follow() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unfollow != nil {
		return
	}
	var ctx context.Context
	ctx, r.unfollow = context.WithCancel(r.ctx)
	go func() {
		if poll.Backoff(ctx, 20*time.Millisecond, 2*time.Second, func() bool { return r.path() != "" }) != nil {
			return
		}
		grown := bell.WatchIdly(ctx, r.path())
		for {
			r.read()
			select {
			case <-grown:
			case <-ctx.Done():
				return
			}
		}
	}()
}

// path returns the transcript's, once it exists. With hooks off, nothing names it.
func (r *record) path() string {
	r.mu.Lock()
	c := r.conversation
	r.mu.Unlock()
	if _, err := os.Stat(c.Transcript); err == nil || c.ID == "" {
		return c.Transcript
	}
	folders, _ := os.ReadDir(r.projects)
	for _, folder := range folders {
		path := filepath.Join(r.projects, folder.Name(), c.ID+".jsonl")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func (r *record) read() { r.readFile(r.path()) }

func (r *record) countSubagents() {
	path := r.path()
	dir := filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents")
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if path != "" && filepath.Ext(file.Name()) == ".jsonl" {
			r.readFile(filepath.Join(dir, file.Name()))
		}
	}
}

// readFile takes in the rows added to a file since it was last read.
func (r *record) readFile(path string) {
	if path == "" {
		return // not written yet
	}
	r.mu.Lock()
	refs := r.files.Read(path)
	used := agent.TokenUsage{Conversation: r.conversation.ID}
	for _, tokens := range r.usage {
		used.Tokens = used.Tokens.Plus(tokens)
	}
	if len(r.usage) > 0 {
		r.host.Report(used)
	}
	r.mu.Unlock()
	if refs != nil {
		r.kept(refs)
	}
}

// A row is one line of a transcript.
type row struct {
	Type    string `json:"type"`
	Message struct {
		ID      string          `json:"id"`
		Model   string          `json:"model"`
		Content json.RawMessage `json:"content"`
		Usage   struct {
			Input      int64 `json:"input_tokens"`
			Output     int64 `json:"output_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
		} `json:"usage"`
	} `json:"message"`
	Attachment struct {
		Type   string          `json:"type"`
		Prompt json.RawMessage `json:"prompt"`
	} `json:"attachment"`
}

// take counts one row, and returns its prompt if it is one.
func (r *record) take(line []byte) (prompt string) {
	var row row
	_ = json.Unmarshal(line, &row) // rows of other kinds have other shapes
	switch {
	case row.Type == "assistant" && row.Message.Model != "<synthetic>":
		r.usage[row.Message.ID] = team.Tokens(row.Message.Usage) // one row per block of the same reply
	case row.Type == "user":
		r.spoken = true
		return textOf(row.Message.Content)
	case row.Attachment.Type == "queued_command":
		return textOf(row.Attachment.Prompt)
	}
	return ""
}

// textOf reads a prompt, which is a text or a list of blocks. It leaves out
// tools' results, and saves the work for a prompt that has no mail.
func textOf(content json.RawMessage) (text string) {
	if !agent.MayHoldMail(content) || json.Unmarshal(content, &text) == nil {
		return text
	}
	var blocks []struct{ Text string }
	if json.Unmarshal(content, &blocks) == nil {
		for _, block := range blocks {
			text += block.Text
		}
	}
	return text
}
