package claude

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/jsonl"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// A tokenCount counts the replies in a conversation's files that came while this run had it open.
// Earlier ones were counted by an earlier run, or are not the team's. A fork's copies keep their dates.
type tokenCount struct {
	counter   *agent.TokenCounter
	since     time.Time                // when the conversation was opened; zero while its history is read
	subagents map[string]*jsonl.Reader // by path
}

func (c *tokenCount) begin() {
	c.since = time.Now().Truncate(time.Millisecond) // as rows are dated
}

func (c *tokenCount) add(r row) {
	written, err := time.Parse(time.RFC3339, r.Timestamp)
	switch {
	case c.since.IsZero(), err == nil && written.Before(c.since):
	case r.Type == "assistant" && r.Message.Model != "<synthetic>":
		c.counter.Count(r.Message.ID, team.Tokens(r.Message.Usage)) // one row per block of the same reply
	case r.Attachment.Type == "model_call" && r.Attachment.Source == "compact":
		c.counter.Count(r.UUID, team.Tokens(r.Attachment.Came.Usage))
	}
}

// addSubagents reads on in the files of a transcript's subagents. Version 2.1.358 records compactions there too.
func (c *tokenCount) addSubagents(transcript string) {
	dir := filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents")
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // most conversations have none
		if !strings.HasSuffix(strings.TrimSuffix(path, ".record"), ".jsonl") {
			return nil
		}
		if c.subagents[path] == nil {
			c.subagents[path] = &jsonl.Reader{Path: path}
		}
		diag.Ignore("read a subagent's transcript", c.subagents[path].Read(func(line []byte) { c.add(parseRow(line)) }))
		return nil
	})
}
