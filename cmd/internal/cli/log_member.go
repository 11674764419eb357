package cli

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"time"

	"ciurma/internal/outputlog"
	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

const (
	// recordDelay is how long a followed member's record is left unread after it
	// has done something. Its agent needs a moment to write.
	recordDelay = time.Second
	// restPerRead lengthens that delay for a record that is slow to read, so that following it takes a fifth of a core.
	restPerRead = 4
)

// A memberLog is one member's log for a person to read: its events in the
// team's history, woven together with its agent's own record.
type memberLog struct {
	team    team.Team
	member  team.Member
	history *team.History
	out     *eventPrinter

	read func(context.Context) ([]team.Event, error) // reads the record

	hasRecord bool
	due       []team.Event        // of the record, those that are yet to be printed
	taken     map[team.Event]bool // of the record, those that are due or printed
	mail      map[string]int      // by its text, the mail that the record has shown and the history is yet to repeat
}

func newMemberLog(t team.Team, m team.Member, out *eventPrinter) *memberLog {
	return &memberLog{
		team: t, member: m, history: t.History(), out: out, taken: map[team.Event]bool{}, mail: map[string]int{},
		read: func(ctx context.Context) ([]team.Event, error) { return supervisor.Record(ctx, t, m.Name) },
	}
}

func (l *memberLog) run(ctx context.Context, follow bool) error {
	if err := l.print(ctx); err != nil || !follow {
		return err
	}
	return l.follow(ctx)
}

// print prints all there is so far.
func (l *memberLog) print(ctx context.Context) error {
	if l.member.Kind == team.Model {
		record, err := l.read(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			remark("the agent's own record of %s cannot be read, so its terminal's output stands in: %v", l.member.Name, err)
		}
		l.hasRecord = err == nil
		for _, e := range record {
			if e.Kind == team.EventMessage {
				l.mail[e.Text]++
			}
			l.take(e)
		}
	}
	err := l.team.Events(l.history, l.member.Name, l.printEvent)
	l.printDue(time.Time{})
	return errors.Join(err, l.out.flush())
}

// take makes an event of the record due, unless it has been before.
func (l *memberLog) take(e team.Event) {
	key := e
	key.Reason = "" // a call that fails is still the same call
	if !l.taken[key] {
		l.taken[key], l.due = true, append(l.due, e)
	}
}

// printDue prints the record up to a moment, or with none to its end.
func (l *memberLog) printDue(until time.Time) {
	for len(l.due) > 0 && (until.IsZero() || l.due[0].Time.Before(until)) {
		l.out.print(l.due[0])
		l.due = l.due[1:]
	}
}

// printEvent prints an event of the history, after what the record has before it.
func (l *memberLog) printEvent(e team.Event) {
	l.printDue(e.Time)
	switch {
	case e.Kind == team.EventOutput:
		l.printOutput(e)
	case !l.isInRecord(e):
		l.out.print(e)
	}
}

// isInRecord reports whether an event is about mail that the record has too, in the place where the model read it.
func (l *memberLog) isInRecord(e team.Event) bool {
	if e.Kind != team.EventMessage || e.To != l.member.Name || e.Time.Before(l.member.JoinedAt) {
		return false
	}
	text := strings.TrimSpace(plain.Unframed(prose.Message(e.Text)))
	if l.mail[text] == 0 {
		return false
	}
	l.mail[text]--
	return true
}

// printOutput prints the member's terminal, unless the record tells it better. No record tells of a crash.
func (l *memberLog) printOutput(e team.Event) {
	crashed := l.member.Phase == team.PhaseCrashed || l.member.Phase == team.PhaseRecovering
	if l.hasRecord && !crashed {
		return
	}
	path := l.team.OutputFile(l.member.Name)
	if info, err := os.Stat(path); err == nil {
		e.Time = info.ModTime()
	}
	e.Text = outputlog.Render(path)
	l.out.print(e)
}

// follow goes on from print, until ctx is done. From now on mail is taken from the history alone.
func (l *memberLog) follow(ctx context.Context) error {
	var (
		changed  = l.team.Watch(ctx)
		recorded <-chan time.Time // nil while the record has nothing new
		delay    = recordDelay
		last     team.Activity
	)
	for {
		err := l.history.Read(func(e team.Event) {
			if e.Concerns(l.member.Name) {
				l.printEvent(e)
			}
		})
		if err := errors.Join(err, l.out.flush()); err != nil {
			return err
		}
		now, _ := l.team.Activity(l.member.Name) // status reports what is damaged
		if l.member.Kind == team.Model && recorded == nil && !reflect.DeepEqual(now, last) {
			last, recorded = now, time.After(delay)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changed:
		case <-recorded:
			began := time.Now()
			l.catchUp(ctx)
			recorded, delay = nil, max(recordDelay, restPerRead*time.Since(began))
		}
	}
}

func (l *memberLog) catchUp(ctx context.Context) {
	record, _ := l.read(ctx) // print has said so if there is none, and the next change tries again
	for _, e := range record {
		if e.Kind != team.EventMessage {
			l.take(e)
		}
	}
	l.printDue(time.Time{})
}
