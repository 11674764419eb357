package lead

import (
	"context"
	"slices"
	"strings"

	"ciurma/internal/environ"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/drivers"
)

// prepareWorktree makes the member's worktree, or whatever was deleted of the one
// it has, and gives it the project's settings as they are now.
func (m *member) prepareWorktree(ctx context.Context) ([]string, error) {
	s, f := m.s, m.s.folderOf(m.record)
	driver, err := drivers.Named(m.record.Agent)
	if err != nil {
		return nil, err
	}
	remarks, err := s.Team.PrepareWorktree(ctx, &m.record, team.WorktreePlan{
		Dir: f.settings.Sources.Dir, Env: s.Env, AgentEnv: f.agentEnv, Setup: f.settings.WorktreeSetup, Config: driver.Traits().Project,
	})
	if err != nil {
		return nil, err
	}
	if rules := rulesNaming(m.record.Tree.Repo, f.settings.Deny, environ.Get(s.Env, "HOME")); len(rules) > 0 && driver.Traits().ClaudeSettings {
		remarks = append(remarks, "deny rules that name your checkout do not cover the worktree: "+plain.List(rules))
	}
	remarks = slices.DeleteFunc(remarks, func(remark string) bool { return slices.Contains(m.remarked, remark) })
	m.remarked = append(m.remarked, remarks...)
	return remarks, nil
}

// rulesNaming returns the permission rules that hold a path in dir.
func rulesNaming(dir string, rules []string, home string) []string {
	return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool {
		return !strings.Contains(strings.ReplaceAll(rule, "~/", home+"/"), dir+"/")
	})
}

// refreshWorktree is prepareWorktree before a launch. Its remarks go to the lead.
func (m *member) refreshWorktree() error {
	if !m.life.Spawned {
		return nil // its spawn has just made it
	}
	remarks, err := m.prepareWorktree(m.s.ctx)
	for _, remark := range remarks {
		m.s.outbox.report("%s: %s", m.record.Name, remark)
	}
	return err
}
