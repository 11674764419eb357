package team

import (
	"encoding/json"
	"strings"
	"time"

	"ciurma/inbox"
	"ciurma/internal/plain"
)

// A NoticeType names one of Claude Code's structured messages.
type NoticeType string

// The structured messages that ciurma writes and reads.
const (
	TaskAssignment   NoticeType = "task_assignment"
	IdleNotification NoticeType = "idle_notification"
	ShutdownRequest  NoticeType = "shutdown_request"
	ShutdownApproved NoticeType = "shutdown_approved"
	ShutdownRejected NoticeType = "shutdown_rejected"
	PlanRequest      NoticeType = "plan_approval_request"
)

// An IdleReason says how a turn ended.
type IdleReason string

// The reasons in an IdleNotification.
const (
	IdleAvailable   IdleReason = "available"
	IdleInterrupted IdleReason = "interrupted"
	IdleFailed      IdleReason = "failed"
)

// A Notice is a structured message, which travels as JSON in a message's text.
// It only ever informs: ciurma takes no action on one that it finds in an inbox.
type Notice struct {
	Type      NoticeType `json:"type"`
	RequestID string     `json:"requestId,omitempty"`
	From      string     `json:"from,omitempty"`
	Reason    string     `json:"reason,omitempty"`

	TaskID      string  `json:"taskId,omitempty"`
	Subject     string  `json:"subject,omitempty"`
	Description *string `json:"description,omitempty"`
	AssignedBy  string  `json:"assignedBy,omitempty"`

	IdleReason    IdleReason `json:"idleReason,omitempty"`
	Summary       string     `json:"summary,omitempty"`
	Result        string     `json:"result,omitempty"`
	Earlier       []string   `json:"earlier,omitempty"` // the answers of the notices merged into this one
	FailureReason string     `json:"failureReason,omitempty"`

	PlanContent string `json:"planContent,omitempty"`

	Timestamp string `json:"timestamp"`
}

// Letter returns the notice as a letter. Long texts are cut so that it fits.
// If that is not enough the JSON itself is cut, and then reads as a plain message.
func (n Notice) Letter() Letter {
	n.Timestamp = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	for room := inbox.MaxText; ; room /= 2 {
		for _, text := range []*string{&n.Reason, &n.Subject, n.Description, &n.Summary, &n.Result, &n.FailureReason, &n.PlanContent} {
			if text != nil {
				*text = clip(*text, room)
			}
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(n) // strings always encode
		if text.Len() <= inbox.MaxText || room == 0 {
			return Letter{Text: clip(strings.TrimSpace(text.String()), inbox.MaxText)}
		}
	}
}

// clip says in words that it has cut, since a model reads the text.
func clip(s string, room int) string { return plain.Cut(s, room, " [cut short]") }
