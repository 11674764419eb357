package lead

import "ciurma/internal/team"

// takePrompt keeps a prompt of the user's for the report, and sends it to a lead
// that has no model. One that has gets it at its launch.
func (s *supervisor) takePrompt(prompt string) {
	if prompt == "" {
		return
	}
	s.Team.AddPrompt(prompt)
	if s.Lead.Kind != team.Model {
		user := team.Actor{Team: s.Team, Name: team.User, Person: true, Env: s.agentEnv}
		if err := user.SendNotice(s.ctx, team.Lead, team.Letter{Text: prompt}); err != nil {
			s.outbox.report("The prompt did not reach the lead: %v", err)
		}
	}
}
