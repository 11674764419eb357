package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"ciurma/internal/team"
)

// toldKept is how many of a teammate's latest answers and messages a report has, beside its last answer.
const toldKept = 10

// addMail adds what the teammates have written to the lead. For one whose answer no
// runner kept, as in Claude Code's teams and the first release's, that has the answer too.
func addMail(v team.View, members []Member) error {
	notified := map[*Member]string{} // the answer in its latest idle notice
	add := func(from, text string, at time.Time) {
		m := sender(members, from, at)
		if m == nil {
			return
		}
		var n team.Notice
		switch isNotice := json.Unmarshal([]byte(text), &n) == nil && n.Type != "" && n.Timestamp != ""; {
		case !isNotice:
			m.tell(text)
		case n.Type == team.IdleNotification && n.Result != "":
			m.tell(append(n.Earlier, n.Result)...)
			notified[m] = strings.TrimSpace(n.Result)
		}
	}
	err := v.Team.History().Read(func(e team.Event) {
		if e.Kind.IsMail() && e.To == team.Lead {
			add(e.From, e.Text, e.Time)
		}
	})
	for _, mail := range v.Member(team.Lead).Mail {
		sentAt, _ := time.Parse(time.RFC3339, mail.Timestamp) // another program may write any
		add(mail.From, mail.Text, cmp.Or(sentAt, time.Now()))
	}
	for i := range members {
		m := &members[i]
		if m.Answer == "" {
			m.Answer = notified[m]
		}
		m.Told = slices.DeleteFunc(m.Told, func(text string) bool { return text == m.Answer || m.record.Kind == team.Worker })
		m.Told = m.Told[max(0, len(m.Told)-toldKept):]
	}
	return err
}

// sender returns the teammate who had a name at some moment, or nil. Mail is dated to the millisecond.
func sender(members []Member, name string, at time.Time) *Member {
	for i, m := range slices.Backward(members) {
		if m.Name == name && name != team.Lead && !m.record.JoinedAt.Truncate(time.Millisecond).After(at) {
			return &members[i]
		}
	}
	return nil
}

// tell adds to Told what it does not have. It leaves room for the answer, which is taken out later.
func (m *Member) tell(texts ...string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" && !slices.Contains(m.Told, text) {
			m.Told = append(m.Told[max(0, len(m.Told)-toldKept):], text)
		}
	}
}
