package lead

import "ciurma/internal/team"

// adviceOn is what a model-driven lead can do about a teammate's trouble.
var adviceOn = map[team.TroubleKind]string{
	team.Stalled:     "It may be in a long step. list_teammates with its name shows its last calls.",
	team.CallFailing: "list_teammates with its name shows the call.",
	team.ContextFull: "Unless it compacts, restart_teammate carries its work into a new conversation.",
}

// reportTroubles tells of each trouble once. The member's record remembers that, so it holds across a resume.
func (s *supervisor) reportTroubles(v team.View) {
	lead := v.Member(team.Lead)
	for _, p := range v.Members {
		m := s.lookUp(p.Name)
		if m == nil || len(p.Untold(p.Troubles)) == 0 {
			continue
		}
		go m.do(func() { // which may have to wait
			news := m.record.Untold(p.Troubles)
			if len(news) == 0 || m.record.Spawn != p.Spawn || s.ctx.Err() != nil {
				return
			}
			for _, t := range news {
				s.reportTrouble(p.Name, t, lead)
				m.record.MarkTold(t)
			}
			m.save()
		})
	}
}

// reportTrouble quotes nothing of the member's, since ciurma's letters pass no hook and need no approval.
func (s *supervisor) reportTrouble(name string, t team.Trouble, lead team.Presence) {
	notice := name + " may need help: " + t.Text
	s.outbox.log(team.EventProblem, name, "%s", notice)
	if name != team.Lead {
		text := notice + ". Nothing was stopped."
		if lead.Kind == team.Model {
			text += " " + adviceOn[t.Kind]
		}
		s.outbox.send(team.Lead, team.Letter{Text: text})
	}
	if name == team.Lead || !actsOnMail(lead) {
		s.console.Announce(notice, true)
		s.runNotifyCommand(notice, "", name)
	}
}

// actsOnMail reports whether the lead is a model or a script, and in a state to answer.
func actsOnMail(lead team.Presence) bool {
	return (lead.Kind == team.Model || lead.IsScript()) && lead.State.Alive() && lead.State != team.Failed
}
