package opencode

import (
	"cmp"
	"encoding/json"
	"strings"

	"ciurma/internal/team"
)

// This file has the parts of OpenCode's API that the driver uses. A server
// describes the whole of it at /doc.

type event struct {
	Type       string
	Properties json.RawMessage
}

// A conversation is what OpenCode calls a session.
type conversation struct {
	ID        string
	ParentID  string // set for a subagent's
	Directory string
	Time      struct{ Created, Archived int64 }
}

type tokens struct {
	Input, Output, Reasoning int64
	Cache                    struct{ Read, Write int64 }
}

func (t tokens) count() team.Tokens {
	return team.Tokens{Input: t.Input, Output: t.Output + t.Reasoning, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write}
}

type status struct {
	Type    string // idle, busy or retry
	Message string // why it retries
}

type message struct {
	ID, SessionID string
	Role          string
	Time          struct{ Created int64 }

	// Of a user's message.
	Agent string
	Model struct {
		model
		Variant string
	}

	// Of an assistant's.
	model
	ParentID string
	Finish   string
	Tokens   tokens
	Summary  json.RawMessage // true if the message is the summary of a compaction
	Error    *failure
}

func (m message) isSummary() bool { return string(m.Summary) == "true" }

type part struct {
	ID, SessionID, MessageID string
	Synthetic                bool // it is for the model alone
	Type                     string
	Text                     string
	CallID, Tool             string
	State                    struct {
		Status   string
		Input    json.RawMessage
		Error    string
		Metadata toolMetadata
	}
}

// An entry is a message as it is stored.
type entry struct {
	Info  message
	Parts []part
}

type failure struct {
	Name string
	Data struct{ Message string }
}

func (f failure) aborted() bool  { return f.Name == "MessageAbortedError" }
func (f failure) String() string { return cmp.Or(f.Data.Message, f.Name, "an unknown error") }

// A dialog is a request for a permission, or a question.
type dialog struct {
	ID, SessionID string
	Tool          struct{ CallID string }

	Permission string
	Patterns   []string
	Metadata   struct{ Filepath, Diff, Files json.RawMessage }

	Questions json.RawMessage
}

type model struct {
	Provider string `json:"providerID"`
	ID       string `json:"modelID"`
}

// parseModel returns the zero model for a name that is not OpenCode's.
func parseModel(name string) model {
	provider, id, _ := strings.Cut(name, "/")
	if provider == "" || id == "" {
		return model{}
	}
	return model{provider, id}
}

func (m model) String() string {
	if m == (model{}) {
		return ""
	}
	return m.Provider + "/" + m.ID
}

// A selection is the agent and model that answer a prompt. A prompt that left it
// out would take a session in plan mode back to the default agent.
type selection struct {
	Agent   string `json:"agent"`
	Model   model  `json:"model,omitzero"`
	Variant string `json:"variant,omitempty"`
}

type prompt struct {
	selection
	Parts   []textPart `json:"parts"`
	NoReply bool       `json:"noReply,omitempty"` // store it, and start no turn
}

type textPart struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	Synthetic bool   `json:"synthetic,omitempty"`
}

// visibleText is text for the model and the screen, and hiddenText for the model alone.
func visibleText(text string) textPart { return textPart{Type: "text", Text: text} }

func hiddenText(text string) textPart { return textPart{Type: "text", Text: text, Synthetic: true} }

// A profile is what OpenCode calls an agent, such as build or plan.
type profile struct {
	Name       string
	Mode       string // primary, subagent or all
	Hidden     bool
	Model      model
	Variant    string
	Permission ruleset
}

const (
	buildAgent = "build"
	planAgent  = "plan"
)

// selectable reports whether the user can switch to it.
func (p profile) selectable() bool { return p.Mode != "subagent" && !p.Hidden }
