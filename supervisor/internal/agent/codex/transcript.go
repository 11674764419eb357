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

// A transcript follows the file that Codex resumes a conversation from. It is not safe for concurrent use.
type transcript struct {
	path string
	mail *agent.Transcript
}

func newTranscript(path string) *transcript {
	return &transcript{path: path, mail: agent.NewTranscript(promptIn)}
}

func (t *transcript) read() { t.mail.Read(t.path) }

func (t *transcript) lacks(m team.Mail) bool { return !t.mail.Holds(agent.Ref(m)) }

// await waits for mail that has entered a turn to be written down, and reports whether
// it may leave the inbox. If Codex writes in a format that we do not know, its notification has to do.
func (t *transcript) await(run context.Context, mail []team.Mail) bool {
	const timeout = 3 * time.Second
	ctx, cancel := context.WithTimeout(run, timeout)
	defer cancel()
	err := poll.Until(ctx, pollInterval, func() bool {
		t.read()
		return !slices.ContainsFunc(mail, t.lacks)
	})
	if err != nil && run.Err() == nil {
		diag.Fallback("Codex's notification as proof of mail", "it is not in the transcript")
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
