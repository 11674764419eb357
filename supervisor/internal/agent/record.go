package agent

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"ciurma/internal/jsonl"
	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// A RecordReader is a Driver that can read its agent's own record of a member's
// work. It does so in any process, while the member runs and after it has gone.
type RecordReader interface {
	// ReadRecord adds the conversations to r, in order. One that is gone adds nothing.
	// Of r.Spec, only Member and Env are set.
	ReadRecord(ctx context.Context, r *Record, conversations []team.Conversation) error
}

// How much of a call's argument, and of why it failed, a Record keeps.
const (
	maxDetailBytes  = 2 << 10
	maxFailureWidth = 200
)

// A Record is a member's conversations as events: what it was told, what it
// called and what it said. It leaves out what the tools returned.
type Record struct {
	Spec Spec

	events []team.Event
	calls  map[string]int // by a call's id, its index in events
}

// Events returns what has been added, in order. What a branch of a conversation has copied comes once.
func (r *Record) Events() (events []team.Event) {
	seen := map[team.Event]bool{}
	for _, e := range r.events {
		if !seen[e] {
			seen[e], events = true, append(events, e)
		}
	}
	return events
}

// Prompt adds a text that went to the model: team mail, a plan's verdict, or else the user's words.
func (r *Record) Prompt(at time.Time, text string) {
	mail := unframe(text)
	if IsVerdict(text) {
		mail = []team.Event{{Kind: team.EventMessage, From: team.System, Text: text}}
	}
	if mail == nil {
		r.add(at, team.Event{Kind: team.EventPrompt, From: team.User, To: r.Spec.Member.Name, Text: text})
	}
	for _, e := range mail {
		e.To = r.Spec.Member.Name
		r.add(at, e)
	}
}

// Answer adds the model's words.
func (r *Record) Answer(at time.Time, text string) {
	r.add(at, team.Event{Kind: team.EventAnswer, From: r.Spec.Member.Name, Text: text})
}

// Failure adds the error that ended a turn.
func (r *Record) Failure(at time.Time, why string) {
	r.add(at, team.Event{Kind: team.EventProblem, From: r.Spec.Member.Name, Text: why})
}

// Call adds a tool call, unless one with its id has been added.
func (r *Record) Call(at time.Time, call ToolCalled) {
	if _, known := r.calls[call.ID]; known && call.ID != "" || call.Tool == "" {
		return
	}
	if r.calls == nil {
		r.calls = map[string]int{}
	}
	r.calls[call.ID] = len(r.events)
	text := call.Tool + plain.Labelled(": ", plain.Head(call.Detail, maxDetailBytes))
	r.add(at, team.Event{Kind: team.EventCall, From: r.Spec.Member.Name, ID: call.ID, Text: text})
}

// CallFailed notes why a call that has been added did not succeed.
func (r *Record) CallFailed(id, why string) {
	if i, known := r.calls[id]; known && i < len(r.events) {
		r.events[i].Reason = plain.Short(why, maxFailureWidth)
	}
}

func (r *Record) add(at time.Time, e team.Event) {
	if at.IsZero() && len(r.events) > 0 {
		at = r.events[len(r.events)-1].Time
	}
	e.Time, e.Text = at.UTC(), strings.TrimSpace(e.Text)
	if e.Text != "" {
		r.events = append(r.events, e)
	}
}

// framed matches one message as Frame renders it, or else a whole text of FrameOne's.
var framed = sync.OnceValue(func() *regexp.Regexp {
	const opening = refOpening + `\w+" from="([^"]*)"`
	return regexp.MustCompile(`(?s)` + opening + `>\n(.*?)\n</team-message>|\A(.*)\n` + opening + `/>`)
})

// unframe returns the messages in a text that Frame or FrameOne made.
func unframe(text string) (mail []team.Event) {
	if !strings.Contains(text, refOpening) {
		return nil
	}
	for _, m := range framed().FindAllStringSubmatch(text, -1) {
		mail = append(mail, team.Event{Kind: team.EventMessage, From: html.UnescapeString(m[1] + m[4]), Text: m[2] + m[3]})
	}
	return mail
}

// ReadLines calls each for every whole line of a JSONL transcript. One that is gone has none.
func ReadLines(ctx context.Context, path string, each func(line []byte)) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", path)
	}
	err := (&jsonl.Reader{Path: path}).Read(func(line []byte) {
		if ctx.Err() == nil { // parsing is what takes the time
			each(line)
		}
	})
	return cmp.Or(context.Cause(ctx), err)
}
