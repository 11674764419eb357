package codex

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A record is the messages in a conversation's transcript, which is what Codex
// resumes from. One that cannot be read holds none, so mail may be repeated
// after a crash. It is not safe for concurrent use.
type record struct {
	path   string
	offset int64
	refs   map[string]bool
}

func newRecord(path string) *record { return &record{path: path, refs: map[string]bool{}} }

func (r *record) lacks(m team.Mail) bool { return !r.refs[agent.Ref(m)] }

// await waits for mail that was heard to be written down, and reports whether
// it may leave the inbox. Codex's word has to do if it writes in a way we do not know.
func (r *record) await(run context.Context, mail []team.Mail) bool {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(run, patience)
	defer cancel()
	return poll(ctx, func() bool {
		r.read()
		return !slices.ContainsFunc(mail, r.lacks)
	}) == nil || run.Err() == nil
}

// read takes in the whole lines that are new.
func (r *record) read() {
	file, err := os.Open(r.path)
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		r.offset += int64(len(line))
		r.scan(line)
	}
}

// scan counts only the user's messages: a tool's output may quote mail that was never delivered.
func (r *record) scan(line []byte) {
	var entry struct{ Payload historyItem }
	if !bytes.Contains(line, []byte("team-message")) || json.Unmarshal(line, &entry) != nil || entry.Payload.Role != "user" {
		return
	}
	for _, part := range entry.Payload.Content {
		for _, ref := range agent.Refs(part.Text) {
			r.refs[ref] = true
		}
	}
}
