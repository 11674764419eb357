package team

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"

	"ciurma/inbox"
	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/retry"
)

// A Letter is a message before it is sent.
type Letter struct {
	Text    string
	Summary string
	Marks   Marks

	hookPassed bool // the MessageSend hook has seen it already
}

// A Receipt tells what became of a message for one recipient.
type Receipt struct {
	To      string `json:"to"`
	ID      string `json:"id,omitempty"`
	State   State  `json:"state,omitempty"`   // the recipient's, when the message was sent
	Waiting int    `json:"waiting,omitempty"` // unread messages in its inbox, this one included
	Outlook string `json:"outlook,omitempty"` // when the message will be read
	Error   string `json:"error,omitempty"`
}

// String says in one line what became of the message.
func (r Receipt) String() string {
	switch {
	case r.Error != "":
		return fmt.Sprintf("not sent to %s: %s", r.To, r.Error)
	case r.Waiting > 1:
		return fmt.Sprintf("sent to %s, behind %d unread: %s", r.To, r.Waiting-1, r.Outlook)
	}
	return fmt.Sprintf("sent to %s: %s", r.To, r.Outlook)
}

// Send puts a message in the inbox of each recipient, or of All. If one of the
// names cannot be written to, nothing is sent. After that each recipient has
// its own receipt, and the error joins those that failed.
func (a Actor) Send(ctx context.Context, to []string, letter Letter) ([]Receipt, error) {
	if strings.TrimSpace(letter.Text) == "" {
		return nil, UsageError("the message is empty: give it some text")
	}
	if len(letter.Text) > inbox.MaxText {
		return nil, Refusef("the message is over the limit of %d KiB: put the text in a file and send its path", inbox.MaxText>>10)
	}
	if letter.Marks.Interrupts && !mayInterrupt(a.Name) {
		return nil, Refusef("only the lead or the user may interrupt: send it as a plain message, which is read between tool calls, or ask %s", Lead)
	}
	s, err := a.load()
	if err != nil {
		return nil, err
	}
	if to, err = a.recipients(s, to); err != nil {
		return nil, err
	}
	letter.Marks.Hops = a.hops(s)
	id := uuid.NewString()
	receipts := make([]Receipt, len(to))
	var failures []error
	for i, name := range to {
		sent, err := a.sendOne(ctx, s, name, id, letter)
		if err != nil {
			receipts[i] = Receipt{To: name, Error: err.Error()}
			failures = append(failures, fmt.Errorf("not sent to %s: %w", name, err))
			continue
		}
		receipts[i] = a.receipt(ctx, id, sent)
	}
	a.reportLoop(ctx, letter, to...)
	return receipts, errors.Join(failures...)
}

// SendNotice sends one notice that is part of some other change.
func (a Actor) SendNotice(ctx context.Context, to string, letter Letter) error {
	s, err := a.load()
	if err != nil {
		return err
	}
	if letter.Marks.Topic != TopicTask { // handing out work is no mere reply
		letter.Marks.Hops = a.hops(s)
	}
	if _, err = a.sendOne(ctx, s, to, uuid.NewString(), letter); err == nil {
		a.reportLoop(ctx, letter, to)
	}
	return err
}

// notify sends a message from ciurma that follows from a change of the actor's, and tries
// again if that change would have. If it cannot be sent, the history has it instead.
func (a Actor) notify(ctx context.Context, to string, letter Letter) {
	a.Team.logUnsent(to, letter, retry.While(ctx, a.triesAgain, func() error { return a.Team.trySendFromSystem(ctx, to, letter) }))
}

// TrySendFromSystem sends a message from ciurma itself. It returns a write failure,
// for the caller to try again. After any other, the history has the message instead.
func (t Team) TrySendFromSystem(to string, letter Letter) error {
	return t.trySendFromSystem(context.Background(), to, letter)
}

func (t Team) trySendFromSystem(ctx context.Context, to string, letter Letter) error {
	letter.Text = clip(letter.Text, inbox.MaxText)
	err := t.System().SendNotice(ctx, to, letter)
	if IsWriteFailure(err) {
		return err
	}
	t.logUnsent(to, letter, err)
	return nil
}

func (t Team) logUnsent(to string, letter Letter, err error) {
	if err != nil {
		diag.Ignore("send from ciurma to "+to, err)
		t.logEvent(Event{Kind: EventUndelivered, From: System, To: to, Text: clip(letter.Text, inbox.MaxText), Reason: err.Error()})
	}
}

func (a Actor) recipients(s snapshot, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, Usagef("say whom it is for: a member's name, or %s", All)
	}
	var to []string
	for _, name := range names {
		if name = a.Team.ResolveName(name); name == All && len(names) == 1 {
			return a.everyoneElse(s)
		}
		if _, err := a.addressee(s, name); err != nil {
			return nil, err
		}
		if !slices.Contains(to, name) {
			to = append(to, name)
		}
	}
	return to, nil
}

func (a Actor) everyoneElse(s snapshot) ([]string, error) {
	members, err := a.Team.members(s.Meta)
	if err != nil {
		return nil, err
	}
	var to []string
	for _, m := range members {
		if m.Name != a.Name && !m.Phase.Down() && !m.leaving() {
			to = append(to, m.Name)
		}
	}
	if len(to) == 0 {
		return nil, Refusef("nobody else is running in team %s: spawn a teammate first", a.Team.Name)
	}
	return to, nil
}

// addressee finds a member that the actor may write to.
func (a Actor) addressee(s snapshot, name string) (Member, error) {
	if name == User {
		return Member{}, Refusef("the user has no inbox: say it in your answer, which they read in your pane")
	}
	m, err := a.Team.member(s.Meta, name)
	if m.leaving() {
		return m, Refusef("%s is being shut down: once it has stopped, a message from the lead or the user brings it back", name)
	}
	if err != nil || !m.Phase.Down() || m.Name == Lead || a.revives(m) {
		return m, err
	}
	remedy := "bring it back with 'ciurma restart " + name + "'"
	if m.Kind == Model {
		remedy = "only a message from the lead or the user brings it back"
	}
	members, _ := a.Team.members(s.Meta) // the refusal stands without them
	return m, Refusef("%s has %s (%s): %s; the team has %s", name, m.Phase, m.Reason, remedy, memberNames(members))
}

func (a Actor) revives(m Member) bool {
	return m.Phase.Down() && m.Name != Lead && m.Kind == Model && (a.Person || a.Name == Lead)
}

// A sentMessage is one that is in its recipient's inbox.
type sentMessage struct {
	meta    Meta
	to      Member
	marks   Marks
	waiting int // see Receipt
}

func (a Actor) sendOne(ctx context.Context, s snapshot, name, id string, letter Letter) (sentMessage, error) {
	if a.Name != System && !letter.hookPassed {
		if _, err := a.runBlockingHook(ctx, s, s.self, a.sendInput(name, letter)); err != nil {
			return sentMessage{}, err
		}
	}
	asks, replies := a.asksOrReplies(s, name, letter.Marks)
	letter.Marks.Request, letter.Marks.Question = a.requestOf(s, letter.Marks), asks
	var (
		to     Member
		report inbox.Report
	)
	err := a.change(ctx, func(now snapshot) (err error) {
		s = now
		if to, err = a.addressee(s, name); err != nil {
			return err
		}
		if letter.Marks.Revives = a.revives(to); letter.Marks.Revives && letter.Marks.Topic != "" {
			return Refusef("%s has %s", name, to.Phase) // a notice is no reason to come back
		}
		if report, err = a.writeMessage(ctx, s, name, id, letter); err == nil && replies {
			a.noteReply(name)
		}
		return err
	})
	if err != nil {
		return sentMessage{}, err
	}
	diag.Log("mail sent", slog.String("id", id), slog.String("from", a.Name), slog.String("to", name), slog.Int("bytes", len(letter.Text)),
		slog.String("topic", string(letter.Marks.Topic)), slog.Bool("quiet", letter.Marks.Quiet))
	a.Team.Wake(name)
	a.Team.Changed()
	a.Team.reportDamage(ctx, name, report)
	return sentMessage{meta: s.Meta, to: to, marks: letter.Marks, waiting: report.Waiting}, nil
}

func (a Actor) receipt(ctx context.Context, id string, sent sentMessage) Receipt {
	to := a.Team.presence(sent.meta, sent.to)
	if len(to.Activity.Unsaved) > 0 {
		unread, _ := a.Team.UnreadMail(to.Name) // the count is only a remark
		sent.waiting = len(unread)
	}
	// An agent's own reason may quote its call. A busy member's is not shown, so no hook need see it.
	if to.Activity.Reason != "" && to.State != Working && !a.Person && a.MayOverhear(ctx, to.Member, to.Reason) != nil {
		to.Reason = ""
	}
	receipt := Receipt{To: to.Name, ID: id, State: to.State, Waiting: sent.waiting, Outlook: outlook(sent.meta, to, sent.marks)}
	if sent.marks.Interrupts {
		receipt.Outlook = a.interruptOutlook(sent.meta, to, sent.marks)
	}
	return receipt
}

// writeMessage writes a message. The caller holds the lock.
func (a Actor) writeMessage(ctx context.Context, s snapshot, to, id string, letter Letter) (inbox.Report, error) {
	m := inbox.NewMessage(a.Name, letter.Text)
	m.ID, m.Color, m.Summary = id, s.self.Color, plain.Short(letter.Summary, 200)
	if letter.Marks != (Marks{}) || !a.isMember() {
		m.Meta, _ = json.Marshal(letter.Marks) // strings, numbers and flags always encode
	}
	if err := os.MkdirAll(a.Team.InboxDir(), 0o700); err != nil {
		return inbox.Report{}, err
	}
	return a.Team.inboxWithin(ctx, to).Send(m)
}

// outlook tells a sender when to expect the message to be read.
func outlook(meta Meta, to Presence, marks Marks) string {
	switch {
	case meta.Paused != "":
		return "the team is paused; it is delivered after 'ciurma continue'"
	case marks.Revives:
		return to.Name + " had " + string(to.State) + "; this brings it back"
	case marks.Hops >= MaxHops && to.Kind == Model:
		return "slowed, after a long chain of quick replies: answer only if there is something new"
	case to.Kind == Guest:
		return to.Reason
	case to.State == Working && to.Kind == Model:
		return to.Name + " is busy; it gets this between tool calls"
	case to.State == Working && to.Kind == Command:
		return to.Name + " is busy; it gets this when it reads its inbox"
	case to.State == Working:
		return to.Name + " is busy"
	}
	return to.Name + " is " + string(to.State) + plain.Labelled(": ", to.Reason)
}
