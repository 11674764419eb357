package lead

import (
	"cmp"
	"slices"

	"ciurma/internal/agentflags"
	"ciurma/internal/environ"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/approvals"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/rules"
)

// A ruleCase is a request with all that bears on whether a rule answers it.
type ruleCase struct {
	use     rules.Use
	scope   rules.Scope
	askedBy string // the setting that has it asked whatever the rules, if there is one
}

// caseOf reports false for what no rule is about: a plan, a question, mail, a
// spawn, or a request of an older runner, which does not say what it would do.
func (s *supervisor) caseOf(e approvals.Entry) (c ruleCase, ok bool) {
	m := s.lookUp(e.Member)
	if e.Kind != agent.Permission || e.Effect == nil || m == nil || e.Member == team.Lead && !s.Unattended {
		return c, false
	}
	record := m.snapshot()
	fixed, err := s.fixedOptions(record)
	driver, unknown := drivers.Named(record.Agent)
	f := s.folderOf(record)
	if err != nil || unknown != nil || f.broken != nil {
		return c, false
	}
	inOwnFolder := f.settings
	inOwnFolder.Sources.Dir = record.Dir
	now := f.settings.Restrictions(fixed.Sources, fixed.LeadSettings, fixed.Settings)

	c.use, c.askedBy = rules.Use{Tool: cmp.Or(e.RuleName, e.Tool), Effect: *e.Effect}, e.AskedBy
	if cause := now.OwnRulesOff(); cause != "" && driver.Traits().ClaudeSettings {
		c.askedBy = cause + " lets only an administrator make rules"
	}
	c.scope = rules.Scope{
		Dir: record.Dir, TeamDir: cmp.Or(record.Folder, s.Meta.Dir), Home: environ.Get(s.agentEnv, "HOME"), Closed: s.closedTo(record),
		Guards: slices.Concat(s.guards, f.guards, now.Guards(), inOwnFolder.Restrictions(fixed.Sources).Guards(),
			record.Options.Disallowed, record.RoleDisallowed),
		ToolLists: [][]string{record.Options.Tools, record.RoleTools},
		Planning:  e.Mode == team.ModePlan,
		MayEdit:   team.Actor{Team: s.Team, Name: record.Name}.MayEdit,
	}
	return c, true
}

// closedTo returns where no rule lets a member change anything: the teams' files,
// what configures any member, and the others' worktrees.
func (s *supervisor) closedTo(member team.Member) []string {
	closed := append(drivers.UserConfig(s.agentEnv), s.Team.Root)
	for _, m := range s.everyone() {
		other := m.snapshot()
		if other.Folder != member.Folder {
			closed = append(closed, rules.ConfigIn(cmp.Or(other.Folder, s.Meta.Dir))...)
		}
		if other.Tree != nil && other.Name != member.Name {
			closed = append(closed, other.Tree.Path)
		}
		if file := other.Options.Settings; file != "" && !agentflags.IsJSON(file) {
			closed = append(closed, agentflags.Config.Within(s.Meta.Dir, file))
		}
		for _, use := range other.Flags().Within(s.Meta.Dir) {
			if use.Value == agentflags.Config || use.Value == agentflags.Path {
				closed = append(closed, slices.DeleteFunc(use.Values, agentflags.IsJSON)...)
			}
		}
	}
	return closed
}

// noteMode takes the mode from a runner's status, which has none once the agent is gone.
// The member's files have it too, but an agent could edit those.
func (m *member) noteMode(mode team.Mode) {
	m.mu.Lock()
	was := m.mode
	m.mode = mode
	m.mu.Unlock()
	switch {
	case mode == was:
	case m.isLead():
		m.s.approvals.Reconsider()
	case m.record.InheritsMode && mode != "" && was.WiderThan(team.ModeManual) && was.WiderThan(mode):
		m.record.InheritsMode = false
		m.save()
	}
}

func (m *member) acceptsEdits() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.mode == team.ModeAcceptEdits && m.linked != nil
}

// followsLead reports whether the lead accepts edits, and the member that asks is
// manual for no other reason than that the lead once was.
func (s *supervisor) followsLead(e approvals.Entry) bool {
	m, lead := s.lookUp(e.Member), s.leadMember()
	if m == nil || e.Mode != team.ModeManual || !lead.acceptsEdits() {
		return false
	}
	record := m.snapshot()
	narrowedByRole := record.RoleMode == team.ModeManual || record.RoleMode == team.ModeDontAsk
	return record.InheritsMode && !record.Options.Mode.WiderThan(e.Mode) && !narrowedByRole
}
