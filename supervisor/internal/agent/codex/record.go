package codex

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A record is a conversation's transcript, which is what Codex resumes from. It is not safe for concurrent use.
type record struct {
	path string
	mail *agent.Transcript
}

func newRecord(path string) *record { return &record{path: path, mail: agent.NewTranscript(promptIn)} }

func (r *record) read() { r.mail.Read(r.path) }

func (r *record) lacks(m team.Mail) bool { return !r.mail.Holds(agent.Ref(m)) }

// await waits for mail that was heard to be written down, and reports whether
// it may leave the inbox. Codex's word has to do if it writes in a way we do not know.
func (r *record) await(run context.Context, mail []team.Mail) bool {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(run, patience)
	defer cancel()
	err := poll.Until(ctx, pollInterval, func() bool {
		r.read()
		return !slices.ContainsFunc(mail, r.lacks)
	})
	if err != nil && run.Err() == nil {
		diag.Fallback("Codex's word as proof of mail", "it is not in the transcript")
		return true
	}
	return err == nil
}

// promptIn returns the text of a line that is a user's message.
func promptIn(line []byte) (text string) {
	var entry struct{ Payload historyItem }
	if !agent.MayHoldMail(line) || json.Unmarshal(line, &entry) != nil || entry.Payload.Role != "user" {
		return ""
	}
	for _, part := range entry.Payload.Content {
		text += part.Text
	}
	return text
}
