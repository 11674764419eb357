package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// ReadRecord implements agent.RecordReader.
func (Driver) ReadRecord(ctx context.Context, r *agent.Record, conversations []team.Conversation) error {
	for _, c := range conversations {
		path := findTranscript(projectsFolder(r.Spec.Env), c)
		if err := agent.ReadLines(ctx, path, func(line []byte) { addRow(r, line) }); err != nil {
			return err
		}
	}
	return nil
}

// A recordRow is a row as far as it says what happened in a conversation.
type recordRow struct {
	Type      string
	Timestamp time.Time
	Message   struct{ Content blocks }

	IsMeta            bool // it is for the model alone
	IsCompactSummary  bool
	IsSidechain       bool // it is a subagent's
	IsAPIErrorMessage bool

	Attachment struct {
		Type   string
		Prompt blocks
	}
}

// blocks is a message's content, which may also be written as a bare text.
type blocks []block

type block struct {
	Type, Text string

	// Of a call.
	ID, Name string
	Input    json.RawMessage

	// Of its result.
	CallID  string          `json:"tool_use_id"`
	IsError bool            `json:"is_error"`
	Content json.RawMessage // it may be long, and is read only for an error
}

// parseBlocks takes what has neither form for no content.
func parseBlocks(data []byte) (list blocks) {
	var text string
	if json.Unmarshal(data, &text) == nil {
		return blocks{{Type: "text", Text: text}}
	}
	_ = json.Unmarshal(data, (*[]block)(&list))
	return list
}

func (b *blocks) UnmarshalJSON(data []byte) error {
	*b = parseBlocks(data)
	return nil
}

func (b blocks) text() string {
	var texts []string
	for _, block := range b {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func addRow(r *agent.Record, line []byte) {
	var row recordRow
	_ = json.Unmarshal(line, &row) // rows of other kinds have other shapes
	at, content := row.Timestamp, row.Message.Content
	switch {
	case row.IsSidechain || row.IsCompactSummary:
	case row.IsAPIErrorMessage:
		r.Failure(at, content.text())
	case row.Attachment.Type == "queued_command":
		addPrompt(r, at, row.Attachment.Prompt.text())
	case row.Type == "assistant":
		r.Answer(at, content.text())
		addCalls(r, at, content)
	case row.Type == "user" && (!row.IsMeta || agent.Refs(content.text()) != nil):
		addCalls(r, at, content)
		addPrompt(r, at, content.text())
	}
}

func addCalls(r *agent.Record, at time.Time, content blocks) {
	for _, b := range content {
		switch {
		case b.Type == "tool_use":
			r.Call(at, r.Spec.Called(b.ID, b.Name, b.Input))
		case b.IsError:
			result := parseBlocks(b.Content).text()
			r.CallFailed(b.CallID, cmp.Or(between(result, "tool_use_error"), result))
		}
	}
}

// addPrompt takes off what Claude Code has wrapped a prompt in, and leaves out what it says to itself.
func addPrompt(r *agent.Record, at time.Time, text string) {
	switch {
	case agent.Refs(text) != nil:
		_, enveloped, _ := strings.Cut(text, "<cross-session-message ")
		_, body, _ := strings.Cut(enveloped, "\n")
		r.Prompt(at, cmp.Or(body, text))
	case hasAnyPrefix(text, "<command-name>", "<command-message>"):
		r.Prompt(at, between(text, "command-name")+" "+between(text, "command-args"))
	case hasAnyPrefix(text, "<bash-input>"):
		r.Prompt(at, "!"+between(text, "bash-input"))
	case !hasAnyPrefix(text, "<local-command-", "<bash-stdout>", "<task-notification>", "[Request interrupted"):
		r.Prompt(at, text)
	}
}

// between returns what a text has inside a tag.
func between(text, tag string) string {
	_, after, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(after, "</"+tag+">")
	return inside
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
