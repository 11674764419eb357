package board

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/typed"
	"ciurma/supervisor"
)

// askHandover asks which agent is to take over. Like a restart, it does not keep the board open.
func (m *model) askHandover(name string) {
	question := "Hand " + name + " over to a new conversation? Name an agent, and a model if you like, or neither for the same:"
	m.prompt = &prompt{question: question, takesText: true, guarded: true, submit: func(answer string) tea.Cmd {
		agent, model, _ := strings.Cut(answer, " ")
		r := supervisor.HandoverRequest{Name: name, Agent: typed.Choice(agent, supervisor.Agents()...), Model: strings.TrimSpace(model)}
		m.notice = notice{text: "Handing " + name + " over…"}
		return func() tea.Msg {
			report, err := supervisor.HandOver(m.ctx, m.actor, r)
			return actionResult{report: strings.Join(report, "; "), err: err}
		}
	}}
}
