package tasks

import (
	"encoding/json"
	"fmt"

	"ciurma/internal/statefile"
)

// Status is how far along a task is.
type Status string

// The statuses that Claude Code knows. A file with any other is damaged.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
)

func (s Status) validate() error {
	if s != Pending && s != InProgress && s != Completed {
		return fmt.Errorf("status %q is not %s, %s or %s", s, Pending, InProgress, Completed)
	}
	return nil
}

// Task is one task. Its JSON form is the task's file, and keeps the keys that
// this package does not know.
type Task struct {
	ID          string `json:"id"`
	Subject     string `json:"subject"`
	Description string `json:"description"`
	ActiveForm  string `json:"activeForm,omitempty"`
	Owner       string `json:"owner,omitempty"`
	Status      Status `json:"status"`
	// Blocks mirrors other tasks' BlockedBy. The List keeps it; callers only read it.
	Blocks []string `json:"blocks"`
	// BlockedBy names the tasks that come first, finished or not.
	BlockedBy []string `json:"blockedBy"`
	// Metadata is the one place for custom fields that Claude Code's rewrites keep.
	Metadata map[string]json.RawMessage `json:"metadata,omitempty"`

	extra statefile.Extra // the keys of the file that have no field here
}

// fields is Task without its methods.
type fields Task

// MarshalJSON encodes t as a task file. It never writes a null list, for which
// Claude Code would hide the task.
func (t Task) MarshalJSON() ([]byte, error) {
	t.fillLists()
	return statefile.Encode((*fields)(&t), t.extra)
}

// UnmarshalJSON decodes a task file. Missing and null lists come back empty.
func (t *Task) UnmarshalJSON(data []byte) error {
	var decoded Task
	extra, err := statefile.Decode(data, (*fields)(&decoded))
	if err != nil {
		return err
	}
	decoded.extra = extra
	decoded.fillLists()
	*t = decoded
	return nil
}

func (t *Task) fillLists() {
	if t.Blocks == nil {
		t.Blocks = []string{}
	}
	if t.BlockedBy == nil {
		t.BlockedBy = []string{}
	}
}
