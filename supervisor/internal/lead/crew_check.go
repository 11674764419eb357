package lead

import (
	"cmp"
	"context"

	"ciurma/internal/crew"
	"ciurma/internal/team"
	"ciurma/internal/worktree"
)

// CheckCrew decides each spawn and task of the crew as the supervisor will, and makes
// nothing. Its remarks name what will have no effect, and its error has the file and the line.
func (c Config) CheckCrew(ctx context.Context) (remarks []string, err error) {
	if _, forTeammates := c.Crew.Rules(); len(c.Allow)+len(forTeammates) > maxRules && len(c.Crew.Allow) > 0 {
		return nil, c.Crew.Errorf(cmp.Or(c.Crew.Lines["allow"], c.Crew.Lines["allowTeammates"]), "a team has at most %d rules", maxRules)
	}
	s := newSupervisor(ctx, c)
	defer s.quit()
	if err := s.loadSettings(); err != nil {
		return nil, err
	}
	members := map[string]team.Member{team.Lead: c.Lead}
	for i, m := range c.Crew.Members {
		if limit := s.settings.MaxTeammates; i == limit {
			return nil, c.Crew.Errorf(cmp.Or(m.Lines["count"], m.Line), "the crew has %d members, and the limit is %d: raise maxTeammates in ciurma.json", len(c.Crew.Members), limit)
		}
		plan, err := s.checkCrewMember(ctx, m)
		if err != nil {
			return nil, c.Crew.Errorf(s.lineAtFault(ctx, m, err), "%s: %v", m.Name, err)
		}
		members[m.Name] = plan.Member
		for _, remark := range plan.remarks {
			remarks = append(remarks, m.Name+": "+remark)
		}
	}
	for _, task := range c.Crew.Tasks {
		owner, owned := members[ownerOf(c.Crew, task)]
		if _, err := c.Meta.CleanFiles(c.Lead, owner, task.Files); err != nil {
			return nil, c.Crew.Errorf(task.Lines["files"], "task %s: %v", task.Key, err)
		}
		if err := owner.CheckSuits(task.Run != ""); owned && err != nil {
			return nil, c.Crew.Errorf(cmp.Or(task.Lines["owner"], task.Line), "task %s: %v", task.Key, err)
		}
	}
	return remarks, nil
}

func (s *supervisor) checkCrewMember(ctx context.Context, m crew.Member) (spawnPlan, error) {
	noHook := func(_ context.Context, _ team.Actor, _ spawnPlan, model string) (string, error) { return model, nil }
	plan, err := s.decideSpawn(ctx, s.Team.CrewActor(s.agentEnv), spawnRequest(m), team.Presence{Member: s.Lead}, noHook)
	if err == nil && plan.worktree {
		_, err = worktree.Repository(ctx, plan.Dir)
	}
	return plan, err
}

// lineAtFault gives a member its options one by one, and returns the line of the one that brings the error.
func (s *supervisor) lineAtFault(ctx context.Context, m crew.Member, fault error) int {
	part := crew.Member{Name: m.Name}
	for _, option := range []struct {
		key string
		add func()
	}{
		{"agent", func() { part.Agent = m.Agent }},
		{"dir", func() { part.Dir = m.Dir }},
		{"role", func() { part.Role = m.Role }},
		{"args", func() { part.Args = m.Args }},
		{"model", func() { part.Model = m.Model }},
		{"plan", func() { part.Plan = m.Plan }},
		{"worktree", func() { part.Worktree = m.Worktree }},
	} {
		option.add()
		if _, err := s.checkCrewMember(ctx, part); err != nil && err.Error() == fault.Error() {
			return cmp.Or(m.Lines[option.key], m.Line)
		}
	}
	return m.Line
}
