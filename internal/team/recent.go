package team

import (
	"slices"
	"strings"
	"time"

	"ciurma/internal/plain"
)

const (
	callsKept      = 8
	maxToolWidth   = 60
	maxLineWidth   = 160
	maxAnswerBytes = 4 << 10
)

// An Outcome is how a tool call ended.
type Outcome string

// The outcomes of a call.
const (
	CallRunning    Outcome = ""
	CallDone       Outcome = "done"
	CallFailed     Outcome = "failed"
	CallRefused    Outcome = "refused"    // by the user, a rule or a hook, so that it never ran
	CallUnfinished Outcome = "unfinished" // its turn or its run ended first
)

// A Call is one use of a tool.
type Call struct {
	ID      string    `json:"id,omitempty"`
	Tool    string    `json:"tool"`
	Detail  string    `json:"detail,omitempty"` // what it works on, such as a command or a path
	Outcome Outcome   `json:"outcome,omitempty"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended,omitzero"`
}

// String gives the call in one line that is safe to show, such as "Bash: npm test".
func (c Call) String() string {
	return plain.Short(c.Tool+plain.Labelled(": ", c.Detail), maxLineWidth)
}

// Recent is what a member has lately done and said. Its size is bounded. Its
// methods never change what a copy holds.
type Recent struct {
	Calls      []Call    `json:"calls,omitempty"`  // the last few, oldest first
	Answer     string    `json:"answer,omitempty"` // the start of its last words, as it wrote them
	AnsweredAt time.Time `json:"answeredAt,omitzero"`
}

// Begin adds a call. If there are too many, the oldest that has ended makes room.
func (r *Recent) Begin(c Call) {
	c.Tool, c.Detail = plain.Short(c.Tool, maxToolWidth), plain.Short(c.Detail, maxLineWidth)
	calls := slices.Clone(r.Calls)
	if len(calls) >= callsKept {
		i := max(slices.IndexFunc(calls, func(c Call) bool { return c.Outcome != CallRunning }), 0)
		calls = slices.Delete(calls, i, i+1)
	}
	r.Calls = append(calls, c)
}

// End ends the call with this id, or with no id every call that still runs.
func (r *Recent) End(id string, outcome Outcome, now time.Time) {
	r.Calls = slices.Clone(r.Calls)
	for i, c := range r.Calls {
		if c.Outcome == CallRunning && (id == "" || id == c.ID) {
			r.Calls[i].Outcome, r.Calls[i].Ended = outcome, now
		}
	}
}

// Say takes down the member's last words, unless they are blank.
func (r *Recent) Say(text string, now time.Time) {
	if text = strings.TrimSpace(text); text != "" {
		r.Answer, r.AnsweredAt = plain.Head(text, maxAnswerBytes), now
	}
}

// Running returns the newest call that still runs.
func (r Recent) Running() (c Call, found bool) {
	for _, c := range slices.Backward(r.Calls) {
		if c.Outcome == CallRunning {
			return c, true
		}
	}
	return c, false
}

// Line gives the newest call that still runs, or else the last call with its outcome
// or the last words, whichever came later. It is one short line, safe to show.
func (r Recent) Line() string {
	if c, found := r.Running(); found {
		return c.String()
	}
	if n := len(r.Calls); n > 0 && r.Calls[n-1].Began.After(r.AnsweredAt) {
		last := r.Calls[n-1]
		return last.String() + " (" + plain.Line(string(last.Outcome)) + ")"
	}
	return plain.Short(r.Answer, maxLineWidth)
}
