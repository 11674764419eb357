package team

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"ciurma/inbox"
	"ciurma/internal/diag"
)

// Marks are what ciurma adds to an inbox entry, under its own key.
type Marks struct {
	Quiet   bool   `json:"quiet,omitempty"`   // starts no turn: it waits for one
	Revives bool   `json:"revives,omitempty"` // brings its stopped recipient back
	Retries bool   `json:"retries,omitempty"` // reaches a member whose last turn failed
	Brief   bool   `json:"brief,omitempty"`   // the prompt that its recipient was spawned with
	Hops    int    `json:"hops,omitempty"`    // quick replies that led to it
	Topic   Topic  `json:"topic,omitempty"`
	Task    string `json:"task,omitempty"`
	Author  string `json:"author,omitempty"` // who made that task

	// Interrupts ends its recipient's turn, and begins the next.
	Interrupts bool `json:"interrupts,omitempty"`
	// Request is the lead's request that it is part of, or is the answer to.
	Request int `json:"request,omitempty"`
	// Question says that its sender is owed an answer: see Question.
	Question bool `json:"question,omitempty"`
	// Waits says, of an idle notice, that its sender only waits for a blocker.
	Waits bool `json:"waits,omitempty"`
	// ResultDelay says, on word that a task is ready, which result was about to come. Word that has it replaces this.
	ResultDelay string `json:"resultDelay,omitempty"`
	// Replaces has the id of the latest idle notice that this one took in, which is about to be withdrawn.
	Replaces string `json:"replaces,omitempty"`

	Handover string `json:"handover,omitempty"` // the hand-over that it is the first message of
	Quotes   string `json:"quotes,omitempty"`   // someone whose words that has, and whose mail would need approval

	// Stranger is set on reading, if the sender is no member.
	Stranger bool `json:"stranger,omitempty"`
}

func marksOf(m inbox.Message) (marks Marks) {
	_ = json.Unmarshal(m.Meta, &marks) // an entry from outside has none
	return marks
}

// A Topic marks a notice that events can overtake, so that it can be withdrawn.
type Topic string

// The topics of notices.
const (
	TopicIdle     Topic = "idle"
	TopicAnswer   Topic = "answer" // a final answer, passed on to a peer
	TopicTask     Topic = "task"
	TopicEdit     Topic = "edit"
	TopicResult   Topic = "result"
	TopicShutdown Topic = "shutdown"
	TopicPlan     Topic = "plan"
	TopicCrash    Topic = "crash"
	TopicGoOn     Topic = "go-on"
)

// Mail is an undelivered message.
type Mail struct {
	inbox.Message
	Marks Marks
}

// Sender names who a message is from, and says so if that is no member.
func (m Mail) Sender() string {
	if m.Marks.Stranger {
		return fmt.Sprintf("%.70s (not a member of this team)", m.From)
	}
	return m.From
}

// Mail returns a member's undelivered messages, oldest first, and changes nothing.
func (t Team) Mail(name string) ([]Mail, error) {
	mail, _, err := t.peekAt(t.inbox(name))
	return mail, err
}

func (t Team) peekAt(box *inbox.Box) ([]Mail, inbox.Report, error) {
	messages, report, err := box.Peek()
	if err != nil {
		diag.Log("inbox unreadable", slog.String("error", err.Error()))
	}
	return t.marked(messages), report, err
}

// marked reads the marks of inbox entries, as far as their senders may set them.
func (t Team) marked(messages []inbox.Message) []Mail {
	mail := make([]Mail, len(messages))
	member := map[string]bool{}
	for i, m := range messages {
		mail[i] = Mail{m, marksOf(m)}
		mail[i].Marks.Revives = mail[i].Marks.Revives && (m.From == Lead || m.From == User)
		mail[i].Marks.Interrupts = mail[i].Marks.Interrupts && mayInterrupt(m.From)
		if (m.From == User || m.From == System) && m.Meta != nil {
			continue
		}
		if _, seen := member[m.From]; !seen {
			_, unknown := t.Member(m.From)
			member[m.From] = unknown == nil
		}
		if !member[m.From] {
			mail[i].Marks = Marks{Stranger: true}
			mail[i].Meta, _ = json.Marshal(mail[i].Marks)
		}
	}
	return mail
}

// Collect is Mail for the one reader of the actor's inbox. It also sets aside
// and reports what is damaged there.
func (a Actor) Collect(ctx context.Context) ([]Mail, error) {
	mail, report, err := a.Team.peekAt(a.Team.inbox(a.Name))
	if err != nil || report.Damage == "" {
		return mail, err
	}
	err = a.change(ctx, func(snapshot) (err error) {
		report, err = a.Team.inboxWithin(ctx, a.Name).Repair()
		return err
	})
	if err != nil {
		return mail, err
	}
	a.Team.reportDamage(ctx, a.Name, report)
	return a.Team.Mail(a.Name)
}

func (t Team) reportDamage(ctx context.Context, name string, report inbox.Report) {
	if report.Kept != "" {
		t.reportProblem(ctx, fmt.Sprintf("The inbox of %s was damaged (%s). Its whole messages were saved, and the bad bytes are in %s.", name, report.Damage, report.Kept))
	}
}

// Delivered moves messages that the actor has really taken to the history.
func (a Actor) Delivered(ctx context.Context, ids []string) error {
	var report inbox.Report
	err := a.Team.lockedWithin(ctx, func() error {
		// A member that has just stopped did still take them; only its successor must not lose mail.
		m, err := a.Team.readMember(a.Name)
		if err != nil || m.Spawn != a.Spawn {
			return errors.Join(err, Refusef("this process no longer reads the inbox of %s", a.Name))
		}
		report, err = a.Team.archive(a.Team.inboxWithin(ctx, a.Name), a.Name, ids, EventMessage, "")
		return err
	})
	a.Team.Changed()
	a.Team.reportDamage(ctx, a.Name, report)
	return err
}

// archive moves messages from an inbox to the history. The caller holds the lock.
func (t Team) archive(box *inbox.Box, name string, ids []string, kind EventKind, reason string) (inbox.Report, error) {
	return box.Ack(ids, func(messages []inbox.Message) error {
		events := make([]Event, len(messages))
		for i, m := range t.marked(messages) {
			events[i] = Event{Kind: kind, From: m.Sender(), To: name, ID: m.ID, Text: m.Text, Reason: reason}
			if kind == EventUndelivered && m.Marks.Topic != "" {
				events[i].Kind = EventOvertaken
			}
			diag.Log("mail leaves the inbox", slog.String("id", m.ID), slog.String("to", name), slog.String("as", string(events[i].Kind)))
		}
		return t.appendHistory(true, events...)
	})
}

// Withdraw moves the matching messages from a member's inbox to the history,
// unread. A failure leaves them to be delivered, which loses nothing.
func (t Team) Withdraw(name, reason string, match func(Mail) bool) {
	diag.Ignore("withdraw mail", t.TryWithdraw(name, reason, match))
}

// TryWithdraw is Withdraw for a caller that tries again after a failure.
func (t Team) TryWithdraw(name, reason string, match func(Mail) bool) error {
	return t.withdraw(context.Background(), name, reason, match)
}

func (t Team) withdraw(ctx context.Context, name, reason string, match func(Mail) bool) error {
	mail, _ := t.Mail(name)
	var ids []string
	for _, m := range mail {
		if match(m) {
			ids = append(ids, m.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	var report inbox.Report
	err := t.lockedWithin(ctx, func() (err error) {
		report, err = t.archive(t.inboxWithin(ctx, name), name, ids, EventUndelivered, reason)
		return err
	})
	if err != nil {
		return err
	}
	t.Wake(name)
	t.Changed()
	t.reportDamage(ctx, name, report)
	return nil
}

// IDs returns the ids of messages.
func IDs(mail []Mail) []string {
	ids := make([]string, len(mail))
	for i, m := range mail {
		ids[i] = m.ID
	}
	return ids
}
