package board

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"ciurma/supervisor"
)

// readingTime is how long a request is on screen before a key can be meant for it.
const readingTime = 500 * time.Millisecond

// review opens the only place where a request can be answered. The page stays
// with that one request, whatever becomes of the queue.
func (m *model) review(r request) {
	m.page = newPage(r.Member+" "+r.headline(), r.text)
	m.page.request, m.page.opened = &r, m.now()
}

// guardLeft is how much longer the keys that answer a request are ignored, so
// that no stray key does. Until then the footer does not offer them either.
func (m *model) guardLeft() time.Duration {
	switch {
	case m.prompt != nil && m.prompt.guarded:
		return pasteGap - m.now().Sub(m.lastKey)
	case m.page != nil && m.page.request != nil:
		return readingTime - m.now().Sub(m.page.opened)
	}
	return 0
}

// pressOnRequest answers nothing by itself: it asks, and Enter confirms.
func (m *model) pressOnRequest(key string, r request) tea.Cmd {
	switch {
	case !m.queue.contains(r.ID) || m.guardLeft() > 0:
	case key == "g", key == "enter" && r.Kind == kindQuestion:
		return m.focus(r.Member)
	case r.Kind == kindQuestion:
	case key == "y":
		m.askApproval("Approve this for "+r.Member+"?", supervisor.Verdict{ID: r.ID, Allow: true})
	case key == "t" && r.Kind == kindBypassDelivery:
		m.askApproval("Let this, and all else from its sender, reach "+r.Member+"?", supervisor.Verdict{ID: r.ID, Allow: true, ForTeam: true})
	case key == "t" && r.Kind != kindPlan:
		m.askApproval("Approve exactly this for every teammate, until the team ends?", supervisor.Verdict{ID: r.ID, Allow: true, ForTeam: true})
	case key == "n":
		m.prompt = &prompt{question: "Deny it. Tell " + r.Member + " why, if you like:", takesText: true, guarded: true, submit: func(reason string) tea.Cmd {
			return m.answer("Denied.", supervisor.Verdict{ID: r.ID, Reason: reason})
		}}
	}
	return nil
}

func (m *model) askApproval(question string, v supervisor.Verdict) {
	if n := m.page.unseen(); n > 0 {
		question += fmt.Sprintf(" It goes on for %s below.", plural(n, "line", "lines"))
	}
	m.confirm(question, func() tea.Cmd { return m.answer("Approved.", v) })
}

func (m *model) answer(done string, v supervisor.Verdict) tea.Cmd {
	m.page = nil
	return m.runAction(done, func() error { return m.decide(m.ctx, m.actor, v) })
}

func (m *model) answerHints(r request) []string {
	switch {
	case !m.queue.contains(r.ID) || m.guardLeft() > 0:
		return nil
	case r.Kind == kindQuestion:
		return []string{"enter", "go to it"}
	case r.Kind == kindPlan:
		return []string{"y", "approve", "n", "deny", "g", "go to it"}
	case r.Kind == kindBypassDelivery:
		return []string{"y", "approve", "t", "always", "n", "deny"}
	}
	return []string{"y", "approve", "t", "for the team", "n", "deny", "g", "go to it"}
}
