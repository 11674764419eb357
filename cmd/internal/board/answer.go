package board

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/effect"
	"ciurma/supervisor"
)

// An answered request is one that the board has sent a verdict on, and that has yet to leave the queue.
type answered struct {
	id    string
	place int // where it stood in the queue
}

// review shows a request in full. The page stays with it until it is answered here, whatever becomes of the queue.
func (m *model) review(r request) {
	m.page = &page{title: r.Member + " " + m.headline(r), request: &r, layOut: func(width int) []string {
		rows, _ := m.rowsOf(r, width)
		return rows
	}}
	if m.sight.unread > 0 {
		m.sight.since = m.now()
	}
}

// pressOnRequest takes a key for the request in sight.
func (m *model) pressOnRequest(key string) tea.Cmd {
	r := m.sight.request
	switch {
	case r.layout == nil && len(m.queue.requests) > 0:
		m.ignore(key, "the keys were on no request that waits. Esc leads to those")
	case r.layout == nil:
		m.ignore(key, "no request was in view")
	case key == "d" && r.is(effect.Landing):
		return m.openDiffOf(r)
	case m.tooSoon(key):
	case key == "g", key == "enter" && r.is(effect.Question):
		return m.hold(key, func() tea.Cmd { return m.focus(r.Member) })
	case r.is(effect.Question):
		m.ignore(key, "this is answered on the screen of "+r.Member+", where g takes you")
	case key == "y" && m.sight.unread > 0 && !m.sight.warned:
		return m.hold(key, m.showTheRest)
	case key == "y":
		return m.holdAnswer(key, r, supervisor.Verdict{Allow: true})
	case key == "n":
		return m.holdAnswer(key, r, supervisor.Verdict{})
	case key == "r":
		m.askReason(r)
	case key == "a":
		m.askAllow(key, r)
	case key == "t" && !r.is(effect.Plan) && !r.is(effect.Landing):
		m.askForTeam(r)
	default:
		m.ignore(key, "y approves, n denies, and r denies with a reason")
	}
	return nil
}

// showTheRest is what y does first on a request that goes on below the screen.
func (m *model) showTheRest() tea.Cmd {
	if m.page == nil && m.sight.layout != nil {
		m.review(m.sight.request)
	}
	m.sight.warned = m.sight.layout != nil
	return nil
}

// warning stays true as the user reads on, and goes with its request.
func (s sight) warning() notice {
	switch {
	case !s.warned:
		return notice{}
	case s.unread == 0:
		return notice{text: "Not approved yet: this is all of it. Press y again.", failed: true}
	}
	return notice{text: "Not approved yet: " + plural(s.unread, "line is", "lines are") + " below. Read on, or press y again.", failed: true}
}

func (m *model) holdAnswer(key string, r request, v supervisor.Verdict) tea.Cmd {
	return m.hold(key, func() tea.Cmd {
		m.justAnswered, m.straying = true, !v.Allow // a reason may follow, from habit
		return m.answer(r, v)
	})
}

func (m *model) askReason(r request) {
	m.prompt = &prompt{question: "Deny it, and tell " + r.Member + " why:", takesText: true, guarded: true, submit: func(reason string) tea.Cmd {
		return m.answer(r, supervisor.Verdict{Reason: reason})
	}}
}

// askForTeam asks for a second key, since its answer lasts.
func (m *model) askForTeam(r request) {
	question := "Approve exactly this for every teammate, until the team ends?"
	if r.is(effect.BypassDelivery) {
		question = "Let this, and all else from its sender, reach " + r.Member + "?"
	}
	if n := m.sight.unread; n > 0 {
		question += fmt.Sprintf(" It goes on for %s below.", plural(n, "line", "lines"))
	}
	m.confirm(question, func() tea.Cmd { return m.answer(r, supervisor.Verdict{Allow: true, ForTeam: true}) })
}

func (m *model) answer(r request, v supervisor.Verdict) tea.Cmd {
	v.ID = r.ID
	done := "Denied. " + r.Member + " is told."
	if v.Allow && r.is(effect.Landing) {
		done = "Approved. The landing begins, and " + r.Member + " is told how it ends."
	} else if v.Allow {
		done = "Approved. " + r.Member + " goes on."
	}
	return m.answerBy(r, done, func() error { return m.decide(m.ctx, m.actor, v) })
}

// answerBy runs the action that answers a request, if that still waits.
func (m *model) answerBy(r request, done string, action func() error) tea.Cmd {
	if m.queue.err == nil && !m.queue.contains(r.ID) {
		m.notice = notice{text: "Too late: that request was answered elsewhere, or withdrawn.", failed: true}
		return nil
	}
	m.answered = answered{r.ID, max(m.queue.index(r.ID), 0)}
	return m.runAction(done, action)
}

// followQueue goes on to the next request when the one that was answered has
// left, and shows a request anew when a file that it would edit has changed.
func (m *model) followQueue() {
	requests, gone := m.queue.requests, m.answered
	onPage := m.page != nil && m.page.request != nil
	if onPage {
		if i := m.queue.index(m.page.request.ID); i >= 0 && requests[i].layout != m.page.request.layout {
			m.review(requests[i])
		}
	}
	if gone.id == "" || m.queue.err != nil || m.queue.contains(gone.id) {
		return
	}
	m.answered = answered{}
	onPage = onPage && m.page.request.ID == gone.id
	if onPage {
		m.page = nil
	}
	if len(requests) == 0 {
		return
	}
	next := requests[0]
	if gone.place < len(requests) {
		next = requests[gone.place]
	}
	if m.selected == (row{requestRow, gone.id}) {
		m.selected = row{requestRow, next.ID}
	}
	if onPage {
		m.review(next)
	}
}

// answerHints names the keys for the request in sight, once they count.
func (m *model) answerHints() []string {
	r := m.sight.request
	answers := []string{"y", "approve", "n", "deny", "r", "reason"}
	switch {
	case r.layout == nil || m.guardLeft() > 0:
		return nil
	case r.is(effect.Question) && m.page != nil:
		return []string{"enter", "go to it"}
	case r.is(effect.Question):
		return []string{"g", "go to it"}
	case r.is(effect.Landing):
		return append(answers, "d", "diff")
	case m.page == nil:
		return answers
	case r.is(effect.Plan):
		return append(answers, "g", "go to it")
	case r.is(effect.BypassDelivery):
		return append(answers, "t", "always")
	}
	return append(answers, "t", "for the team", "g", "go to it")
}
