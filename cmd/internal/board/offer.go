package board

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/plain"
)

// offerLines names the rule that a would give the team, for the request in view.
func (m *model) offerLines() []string {
	var r request
	switch p := m.page; {
	case p != nil && p.request != nil && m.queue.contains(p.request.ID):
		r = *p.request
	case p == nil && m.team != nil && m.onQueue():
		r = m.queue.requests[m.requestInView()]
	}
	if len(r.Rules) == 0 {
		return nil
	}
	return []string{m.hintLine("a", "allow "+r.offer()+" for the team")}
}

func (r request) offer() string { return plain.Line(strings.Join(r.Rules, " and ")) }

// askAllow asks for a second key, since a rule lasts, and only if the question shows all of the rule.
func (m *model) askAllow(key string, r request) {
	question := "Allow " + r.offer() + " until the team ends?"
	if n := m.sight.unread; n > 0 {
		question += fmt.Sprintf(" This request goes on for %s below.", plural(n, "line", "lines"))
	}
	switch {
	case len(r.Rules) == 0:
		m.ignore(key, "no rule would answer this request")
	case len(wrap(question, m.width)) > questionLines:
		m.ignore(key, "the rule does not fit here, and 'ciurma approvals' shows it")
	default:
		m.confirm(question, func() tea.Cmd { return m.allowRules(r) })
	}
}

func (m *model) allowRules(r request) tea.Cmd {
	return m.answerBy(r, "Allowed "+r.offer()+" for the team.", func() error {
		_, err := m.allow(m.ctx, m.actor, r.Rules...)
		return err
	})
}
