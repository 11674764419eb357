package model

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Request is one call that an agent made to the model, whatever its API.
type Request struct {
	Member string   // the name that ciurma has given it, or "" if it has no briefing
	Model  string   // as the agent asked for it
	Effort string   // the reasoning effort, or "" if none was given
	System string   // the system and developer prompts
	Tools  []string // the tools offered; Codex's namespaced ones as namespace__name
	New    string   // user text, reminders and tool results since the model last spoke
	All    string   // the whole conversation, without System
	Body   []byte   // as it was sent
	At     time.Time

	retryKey string // equal for a request and its retries
}

var (
	briefing = regexp.MustCompile(`You are (?:([\w-]+), )?(?:the lead of|a teammate in)`)
	recap    = regexp.MustCompile(`Team recap: you are ([\w-]+) in the team`)
	padding  = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>|\s`)
)

// A conversation is what the dialects have in common.
type conversation struct {
	model, effort string
	tools         []string
	messages      []message
}

type message struct {
	Role    string
	Content text
}

func (m message) isSystem() bool { return m.Role == "system" || m.Role == "developer" }

// isInternal is true of a request that the agent makes for itself, such as for a title.
func (c conversation) isInternal() bool { return len(c.tools) == 0 }

func (c conversation) request(body []byte) Request {
	prompt, fresh := 0, 0
	for i, m := range c.messages {
		switch {
		case i == prompt && m.isSystem():
			prompt, fresh = i+1, i+1
		case m.Role == "assistant":
			fresh = i + 1
		}
	}
	return Request{
		Member:   c.member(),
		Model:    c.model,
		Effort:   c.effort,
		System:   join(c.messages[:prompt]),
		Tools:    c.tools,
		New:      join(c.messages[fresh:]),
		All:      join(c.messages[prompt:]),
		Body:     body,
		At:       time.Now(),
		retryKey: c.retryKey(),
	}
}

// member is the name in the briefing. Teammates share one that has none, so theirs is in the latest recap.
func (c conversation) member() string {
	instructions := slices.DeleteFunc(slices.Clone(c.messages), func(m message) bool { return !m.isSystem() })
	briefed := briefing.FindStringSubmatch(join(instructions))
	if briefed == nil {
		return ""
	}
	if recaps := recap.FindAllStringSubmatch(join(c.messages), -1); briefed[1] == "" && recaps != nil {
		return recaps[len(recaps)-1][1]
	}
	return briefed[1]
}

// retryKey leaves out reminders, which Claude Code adds and moves about as it
// tries to get round a 400. A request to another model is no retry.
func (c conversation) retryKey() string {
	said := slices.DeleteFunc(slices.Clone(c.messages), message.isSystem)
	return c.model + padding.ReplaceAllString(join(said), "")
}

func join(messages []message) string {
	var lines []string
	for _, m := range messages {
		if m.Content != "" {
			lines = append(lines, string(m.Content))
		}
	}
	return strings.Join(lines, "\n")
}

// text is the words in a message's content, which every API gives either as a
// string or as a list of blocks.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var blocks []struct{ Text, Content text }
	if err := json.Unmarshal(data, &blocks); err != nil {
		return err
	}
	parts := make([]message, len(blocks))
	for i, block := range blocks {
		parts[i].Content = block.Text + block.Content
	}
	*t = text(join(parts))
	return nil
}
