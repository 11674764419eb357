package team

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"ciurma/inbox"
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

	IdleReason    string   `json:"idleReason,omitempty"` // available, interrupted or failed
	Summary       string   `json:"summary,omitempty"`
	Result        string   `json:"result,omitempty"`
	Earlier       []string `json:"earlier,omitempty"` // the answers of the notices merged into this one
	FailureReason string   `json:"failureReason,omitempty"`

	PlanContent string `json:"planContent,omitempty"`

	Timestamp string `json:"timestamp"`
}

// Letter returns the notice as a letter. Long texts are cut so that it fits.
func (n Notice) Letter() Letter {
	n.Timestamp = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	for room := inbox.MaxText; ; room /= 2 {
		for _, text := range []*string{&n.Reason, &n.Subject, n.Description, &n.Result, &n.FailureReason, &n.PlanContent} {
			if text != nil {
				*text = clip(*text, room)
			}
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(n) // strings always encode
		if text.Len() <= inbox.MaxText {
			return Letter{Text: strings.TrimSpace(text.String())}
		}
	}
}

func clip(s string, room int) string {
	const mark = " [cut short]"
	if len(s) <= room {
		return s
	}
	return strings.ToValidUTF8(s[:room-len(mark)], "") + mark
}

// Prose returns a message's text for a model or a person to read: a structured
// message in words, and any other as it is.
func Prose(text string) string {
	var n Notice
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &n) != nil {
		return text
	}
	switch n.Type {
	case TaskAssignment:
		return lines(fmt.Sprintf("Task %s is assigned to you: %s", n.TaskID, n.Subject), *cmp.Or(n.Description, new("")),
			cmp.Or(n.Summary, "Claim it with task_claim when you start on it."))
	case IdleNotification:
		return lines(n.idleProse(), labelled("Earlier I said: ", strings.Join(n.Earlier, "\nThen: ")))
	case ShutdownRequest:
		return lines("You are asked to shut down."+labelled(" Reason: ", n.Reason),
			"Answer with respond_shutdown: approve, or decline with a reason. With no answer you will be stopped.")
	case ShutdownApproved:
		return "I agreed to shut down."
	case ShutdownRejected:
		return "I declined to shut down." + labelled(" Reason: ", n.Reason)
	case PlanRequest:
		return lines("My plan waits for review_plan:", n.PlanContent)
	}
	return text
}

func (n Notice) idleProse() string {
	switch n.IdleReason {
	case "failed":
		return "My turn failed: " + n.FailureReason + "\nciurma will retry; a message from the lead retries at once."
	case "interrupted":
		return "My turn was interrupted, and I am idle."
	}
	return lines("Idle now."+labelled(" Final answer: ", n.Result), n.Summary)
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// lines joins the parts that are not empty.
func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
