package runner

import (
	"cmp"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// A pending is a message that the session has not been given.
type pending struct {
	team.Mail
	foundAt    time.Time // when the courier first found it
	unapproved bool      // true while it waits for the user's approval

	// Until waitsUntil it begins no turn, since more is about to come. One of the other two says what.
	waitsUntil  time.Time
	atWork      []string // for an answer, who is still at work on its request
	resultDelay string   // for word that a task is ready, which result is due
}

// A round is what the courier should do now.
type round struct {
	due         []team.Mail
	delayReason string        // why some mail waits
	again       time.Duration // when to look again, if time alone will free some

	holdsAnswers bool // true if some wait for teammates
}

func (r *round) lookAgainIn(wait time.Duration) {
	if r.again == 0 || wait < r.again {
		r.again = wait
	}
}

// sortMail decides which messages an agent in the given state gets now. A
// message that waits holds up the later ones of its sender, and no others. If
// delivery is free, in that it costs no turn, the quiet messages and those
// that wait for more go too.
func sortMail(mail []pending, state team.State, free bool, now time.Time) (r round) {
	var held []pending
	waiting, wakes := map[string]bool{}, false
	for _, m := range mail {
		delay := m.foundAt.Add(slowdown(m.Marks.Hops)).Sub(now)
		switch {
		case waiting[m.From]:
		case m.unapproved:
			r.delayReason = "mail from " + m.Sender() + " waits for approval"
			waiting[m.From] = m.From != team.System // its notices are about different things
		case delay > 0 && m.From != team.User:
			r.delayReason = "mail from " + m.From + " is slowed: they keep answering each other"
			waiting[m.From] = true
			r.lookAgainIn(delay)
		case now.Before(m.waitsUntil):
			r.due, held = append(r.due, m.Mail), append(held, m)
		default:
			r.due, wakes = append(r.due, m.Mail), wakes || warrantsTurn(m.Mail, state)
		}
	}
	if !free && !wakes {
		r.hold(held, now)
	}
	return r
}

// hold leaves all the mail for a later round, and says why of that which waits for more.
func (r *round) hold(held []pending, now time.Time) {
	var forResult string
	for _, m := range held {
		r.lookAgainIn(m.waitsUntil.Sub(now))
		forResult = cmp.Or(forResult, m.resultDelay)
	}
	forOthers := whyAnswersWait(held)
	r.due, r.holdsAnswers = nil, forOthers != ""
	r.delayReason = plain.Reasons(r.delayReason, forOthers, forResult)
}

// warrantsTurn reports whether a message is reason enough to disturb the agent.
// The others go along with one that is.
func warrantsTurn(m team.Mail, state team.State) bool {
	switch {
	case m.Marks.Quiet:
		return false
	case state == team.Failed:
		return m.Marks.Retries || m.From == team.Lead || m.From == team.User
	}
	return true
}

// slowdown is how long a message waits after a chain of quick replies: it
// doubles with each one past the limit, up to a minute.
func slowdown(hops int) time.Duration {
	if hops < team.MaxHops {
		return 0
	}
	return min(time.Second<<min(hops-team.MaxHops, 6), time.Minute)
}
