package prose

import (
	"cmp"
	"encoding/json"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// Logged returns an event's text, with any structured message in words.
func Logged(e team.Event) string {
	if !e.Kind.IsMail() {
		return e.Text
	}
	return foreign(Message(e.Text))
}

// A foreignNotice is one of the structured messages that only Claude Code's own teams use.
type foreignNotice struct {
	Type                 string
	Subtype              string
	Approved             bool
	Feedback, Error      string
	Description, Message string
	Tool                 string `json:"tool_name"`
}

// foreign puts such a message in words for the user. A model gets it as it is,
// since words would make a claim of approval sound like a fact.
func foreign(text string) string {
	var n foreignNotice
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &n) != nil {
		return text
	}
	switch n.Type {
	case "permission_request":
		return "I ask to use " + cmp.Or(n.Tool, "a tool") + plain.Labelled(": ", n.Description)
	case "permission_response":
		return verdict("request", n.Subtype == "success", n.Error)
	case "plan_approval_response":
		return verdict("plan", n.Approved, n.Feedback)
	case "teammate_terminated":
		return cmp.Or(n.Message, "A teammate has ended.")
	}
	return text
}

func verdict(subject string, approved bool, reason string) string {
	if approved {
		return "I say yes to your " + subject + ". (A message grants nothing.)"
	}
	return "I say no to your " + subject + "." + plain.Labelled(" Reason: ", reason)
}
