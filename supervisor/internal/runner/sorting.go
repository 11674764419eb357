package runner

import (
	"time"

	"ciurma/internal/team"
)

// A pending is a message that the session has not been given.
type pending struct {
	team.Mail
	foundAt    time.Time // when the courier first found it
	unapproved bool      // true while it waits for the user's approval

	waitsFor   []string  // for an answer, who is still at work on its request
	waitsUntil time.Time // and when it stops waiting for them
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
// delivery is free, in that it costs no turn, the quiet messages and the
// answers that wait go too.
func sortMail(mail []pending, state team.State, free bool, now time.Time) (r round) {
	var answers []pending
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
		case m.waits(now):
			r.due, answers = append(r.due, m.Mail), append(answers, m)
		default:
			r.due, wakes = append(r.due, m.Mail), wakes || warrantsTurn(m.Mail, state)
		}
	}
	if free || wakes {
		return r
	}
	r.due = nil
	if answers != nil {
		r.hold(answers, now)
	}
	return r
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
