package codex

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A transcript follows the file that Codex resumes a conversation from.
type transcript struct {
	path  string
	check agent.TranscriptCheck

	mu   sync.Mutex
	mail *agent.Transcript
}

func newTranscript(path, inboxes string) *transcript {
	return &transcript{path: path, check: agent.TranscriptCheck{IsMessage: isMessage}, mail: agent.NewTranscript(inboxes, promptIn)}
}

func (t *transcript) read() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.mail.Read(t.path)
}

func (t *transcript) lacks(m team.Mail) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.mail.Holds(agent.Ref(m))
}

// await gives mail that has entered a turn a while to be written down.
func (t *transcript) await(run context.Context, mail []team.Mail) {
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(run, timeout)
	defer cancel()
	diag.Ignore("wait for mail to reach Codex's transcript", poll.Until(ctx, pollInterval, func() bool {
		t.read()
		return !slices.ContainsFunc(mail, t.lacks)
	}))
}

// split parts mail into what had been written down at the last read, and the rest.
func (t *transcript) split(mail []team.Mail) (held, lacking []team.Mail) {
	for _, m := range mail {
		if t.lacks(m) {
			lacking = append(lacking, m)
		} else {
			held = append(held, m)
		}
	}
	return held, lacking
}

func isMessage(line []byte) bool {
	var entry struct{ Payload historyItem }
	if json.Unmarshal(line, &entry) != nil || entry.Payload.Role != "user" && entry.Payload.Role != "assistant" {
		return false
	}
	return slices.ContainsFunc(entry.Payload.Content, func(part content) bool { return part.Text != "" })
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
