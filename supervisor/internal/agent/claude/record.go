package claude

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/environ"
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
	offsets      map[string]int64   // how far each file has been read
	usage        map[string]team.Tokens
	refs         map[string]bool
	spoken       bool // it has a turn, without which it cannot be resumed
}

func newRecord(ctx context.Context, env []string, host agent.Host, kept func([]string)) *record {
	home := cmp.Or(environ.Get(env, "CLAUDE_CONFIG_DIR"), filepath.Join(environ.Get(env, "HOME"), ".claude"))
	return &record{ctx: ctx, projects: filepath.Join(home, "projects"), host: host, kept: kept, refs: map[string]bool{}}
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
		r.unfollow, r.offsets, r.usage, r.spoken = nil, map[string]int64{}, map[string]team.Tokens{}, false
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
	return r.refs[ref]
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
		path := r.awaitFile(ctx)
		for grown := bell.WatchIdly(ctx, path); ; {
			r.read()
			select {
			case <-grown:
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (r *record) awaitFile(ctx context.Context) string {
	for pause := 20 * time.Millisecond; ; pause = min(pause*5/4, 2*time.Second) {
		if path := r.path(); path != "" {
			return path
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ""
		}
	}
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
	f, err := os.Open(path)
	if err != nil {
		return // not written yet
	}
	defer f.Close()
	r.mu.Lock()
	var refs []string
	for rows := bufio.NewReader(io.NewSectionReader(f, r.offsets[path], 1<<62)); ; {
		line, err := rows.ReadBytes('\n')
		if err != nil {
			break
		}
		r.offsets[path] += int64(len(line))
		refs = append(refs, r.take(line)...)
	}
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

// take counts one row, and returns the refs of the messages that it makes durable.
func (r *record) take(line []byte) (refs []string) {
	var row row
	_ = json.Unmarshal(line, &row) // rows of other kinds have other shapes
	switch m := row.Message; {
	case row.Type == "assistant" && m.Model != "<synthetic>":
		r.usage[m.ID] = team.Tokens(m.Usage) // one row per block of the same reply
	case row.Type == "user":
		r.spoken, refs = true, refsIn(m.Content)
	case row.Attachment.Type == "queued_command":
		refs = refsIn(row.Attachment.Prompt)
	}
	for _, ref := range refs {
		r.refs[ref] = true
	}
	return refs
}

// refsIn looks in a prompt, which is a text or a list of blocks. A tool's
// result that quotes a message does not count.
func refsIn(content json.RawMessage) []string {
	if !bytes.Contains(content, []byte("team-message")) {
		return nil
	}
	var text string
	var blocks []struct{ Text string }
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &blocks) == nil {
		for _, block := range blocks {
			text += block.Text
		}
	}
	return agent.Refs(text)
}
