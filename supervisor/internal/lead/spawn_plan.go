package lead

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"ciurma/inbox"
	"ciurma/internal/agentflags"
	"ciurma/internal/hooks"
	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/drivers"
	"ciurma/tasks"
)

// A spawnPlan is a teammate with everything decided and nothing made.
type spawnPlan struct {
	team.Member
	driver   agent.Driver
	role     roles.Role
	worktree bool // whether it gets one
	remarks  []string
}

// planSpawn works out what a spawn request comes to, or refuses it.
func (s *supervisor) planSpawn(ctx context.Context, a team.Actor, r control.SpawnRequest) (p spawnPlan, err error) {
	lead, err := s.checkSpawn(a, r)
	if err != nil {
		return p, err
	}
	return s.decideSpawn(ctx, a, r, lead, s.runSpawnHook)
}

// A spawnHook may refuse a spawn, and returns the model to ask for.
type spawnHook func(ctx context.Context, a team.Actor, p spawnPlan, model string) (string, error)

// decideSpawn is the part of planSpawn that, but for the hook, needs none of the team's files.
func (s *supervisor) decideSpawn(ctx context.Context, a team.Actor, r control.SpawnRequest, lead team.Presence, hook spawnHook) (p spawnPlan, err error) {
	if p.driver, err = drivers.Named(cmp.Or(r.Agent, lead.Agent)); err != nil {
		return p, err
	}
	f, err := s.chooseFolder(ctx, a, r.Dir)
	if err != nil {
		return p, err
	}
	if r.Role != "" {
		if p.role, err = f.role(r.Role); err != nil {
			return p, team.RefusedError(err.Error())
		}
	}
	given, err := drivers.Parse(p.driver, r.Words, r.Prompt, s.Meta.Dir)
	if err != nil {
		return p, err
	}
	traits := p.driver.Traits()
	p.worktree = r.Worktree || p.role.Isolation == "worktree"
	p.Member = team.Member{
		Name: r.Name, Spawn: uuid.NewString(), Agent: traits.Name, Kind: traits.Kind, Role: p.role.Name,
		RoleTools: p.role.Tools, RoleDisallowed: p.role.DisallowedTools,
		Color: p.role.Color, Prompt: given.Prompt, Dir: cmp.Or(f.path, s.Meta.Dir), Folder: f.path,
		Options: inherited(s.Lead, traits.Name, given.Options),
	}
	p.remarks = slices.Concat(given.Remarks, s.folderRemarks(f))
	if !a.Person {
		s.keepLeadsDenyRules(&p)
	}
	if guards := s.lostGuards(p); guards != nil {
		p.remarks = append(p.remarks, fmt.Sprintf("%s does not keep to the lead's %s", p.Agent, strings.Join(guards, ", ")))
	}
	if err := p.chooseMode(a, r, lead); err != nil {
		return p, err
	}
	if err := s.checkRoleAgainstFlags(&p); err != nil {
		return p, err
	}
	if r.Model, err = hook(ctx, a, p, cmp.Or(r.Model, given.Model)); err != nil {
		return p, err
	}
	p.chooseModel(f.settings, s.Env, r.Model, lead)
	err = s.checkAgent(ctx, a, &p, "spawn_teammate")
	return p, err
}

// checkRoleAgainstFlags is checkRole under the settings that the member would have.
func (s *supervisor) checkRoleAgainstFlags(p *spawnPlan) error {
	fixed, err := s.fixedOptions(p.Member)
	if err != nil {
		return err
	}
	return s.checkRole(p, s.folderOf(p.Member).settings.Restrictions(fixed.Sources, fixed.LeadSettings, fixed.Settings))
}

// checkAgent refuses a member whose agent could not run, or would escape a limit that the
// user does not waive. The user is asked in the name of tool.
func (s *supervisor) checkAgent(ctx context.Context, a team.Actor, p *spawnPlan, tool string) error {
	fixed, err := s.fixedOptions(p.Member)
	if err != nil {
		return err
	}
	f := s.folderOf(p.Member)
	spec := agent.Spec{Member: p.Member, Role: p.role, Env: f.agentEnv}
	spec.Member.Options.LeadSettings, spec.Member.Options.Settings = fixed.LeadSettings, fixed.Settings
	spec.Policy = drivers.Policy(f.settings, spec.Member)
	remarks, err := drivers.Check(p.driver, spec)
	if err != nil {
		return err
	}
	p.remarks = append(p.remarks, remarks...)
	return s.approveUnenforcedRules(ctx, a, *p, tool)
}

// checkSpawn makes the checks that need no agent, and returns the lead as it is now.
func (s *supervisor) checkSpawn(a team.Actor, r control.SpawnRequest) (lead team.Presence, err error) {
	if err := cmp.Or(a.OnlyLead("spawn a teammate"), team.CheckTeammateName(r.Name)); err != nil {
		return lead, err
	}
	if len(r.Words) > 0 && !a.Person {
		return lead, a.OnlyUser("spawn with agent flags")
	}
	if len(r.Prompt) > inbox.MaxText {
		return lead, team.Refusef("the prompt is over the limit of %d KiB: put the text in a file and give its path", inbox.MaxText>>10)
	}
	if r.Task != "" {
		task, err := s.Team.Task(r.Task)
		if err != nil {
			return lead, err
		}
		if task.Status != tasks.Pending {
			return lead, team.Refusef("task %s is %s: release it first, or choose another", task.ID, task.Status)
		}
		if task.Owner != "" && task.Owner != a.Name && !task.KeptFor(r.Name) {
			return lead, team.Refusef("task %s belongs to %s: release it first, or assign it once %s is up", task.ID, task.Owner, r.Name)
		}
	}
	v, err := s.Team.View()
	if err == nil && v.Meta.Paused != "" {
		err = team.RefusedError("the team is paused, so nobody can be spawned until 'ciurma continue'")
	}
	return v.Member(team.Lead), cmp.Or(err, checkConversationFree(v, r.Words))
}

// checkConversationFree refuses agent flags that would go on with the conversation of a member that is up.
func checkConversationFree(v team.View, words []string) error {
	for _, m := range v.Members {
		if id := m.Activity.Conversation.ID; id != "" && !m.Phase.Down() && agentflags.Of(m.Agent, words).Resumes(id) {
			return team.Refusef("%s is in conversation %s, and two cannot share one: send to %[1]s, or name another", m.Name, id)
		}
	}
	return nil
}

// chooseMode gives the teammate the lead's mode and nothing wider.
func (p *spawnPlan) chooseMode(a team.Actor, r control.SpawnRequest, lead team.Presence) error {
	asked, err := team.ParseMode(r.PermissionMode)
	if err != nil {
		return err
	}
	asked = cmp.Or(asked, p.Options.Mode)
	mode, inherits := team.ModeManual, !a.Person || a.IsCrew()
	if inherits && lead.Mode() != team.ModeDontAsk {
		mode = cmp.Or(lead.Mode(), mode)
	}
	if asked != "" && asked.WiderThan(mode) && !a.Person {
		return a.OnlyUser(fmt.Sprintf("give a teammate a wider mode (%s) than the lead's (%s)", asked, mode))
	}
	p.InheritsMode = inherits && asked == ""
	p.TrustPlan = mode == team.ModePlan && !r.Plan
	mode = cmp.Or(asked, mode)
	p.RoleMode = team.Mode(p.role.PermissionMode)
	if p.RoleMode != "" && mode.WiderThan(p.RoleMode) {
		mode = p.RoleMode
	}
	switch {
	case r.Plan:
		mode = team.ModePlan
	case p.Kind != team.Model:
		mode, p.TrustPlan = "", false
	}
	p.Options.Mode = mode
	return nil
}

// runSpawnHook runs the TeammateSpawn hook, and returns the model to ask for.
func (s *supervisor) runSpawnHook(ctx context.Context, a team.Actor, p spawnPlan, model string) (string, error) {
	outcome, err := a.RunSpawnHook(ctx, p.Folder, hooks.Input{
		Event: hooks.TeammateSpawn, TeammateName: p.Name, Agent: p.Agent, Role: p.Role, Model: model, Prompt: p.Prompt,
	})
	return cmp.Or(outcome.Model, model), err
}

func (p *spawnPlan) chooseModel(config settings.Settings, env []string, asked string, lead team.Presence) {
	if p.Kind != team.Model {
		return
	}
	model, remark := config.ChooseModel(settings.ModelRequest{
		Spawn: asked, Role: p.role.Model, Lead: lead.Model(), Env: env,
		Claude: p.driver.Traits().ClaudeSettings, SameAgent: p.Agent == lead.Agent,
	})
	if remark != "" {
		p.remarks = append(p.remarks, remark)
	}
	p.Options.Model, p.Options.Effort = model, cmp.Or(p.Options.Effort, p.role.Effort)
	if p.Agent == lead.Agent && (model == lead.Model() || model == lead.Options.Model) {
		p.Options.Effort = cmp.Or(p.Options.Effort, lead.Activity.Effort, lead.Options.Effort)
	}
}

// approveUnenforcedRules has the user allow a teammate that would escape the lead's
// rules or flags, because its CLI does not read them.
func (s *supervisor) approveUnenforcedRules(ctx context.Context, a team.Actor, p spawnPlan, tool string) error {
	rules := slices.Concat(s.folderOf(p.Member).settings.Deny, p.Options.Disallowed)
	if tools := p.Options.Tools; tools != nil {
		rules = append(rules, "every tool but: "+strings.Join(tools, ", "))
	}
	if p.driver.Traits().ClaudeSettings {
		rules = nil
	}
	guards := s.lostGuards(p)
	if a.Person || p.Kind != team.Model || len(rules)+len(guards) == 0 {
		return nil
	}
	input, _ := json.Marshal(struct { // strings always encode
		Agent      string   `json:"agent"`
		Unenforced []string `json:"denyRulesNotEnforced,omitempty"`
		Flags      []string `json:"flagsNotKept,omitempty"`
	}{p.Agent, rules, guards})
	decision, err := s.approvals.Wait(ctx, team.Lead, agent.Request{Kind: agent.Permission, Tool: tool, Input: input})
	if err == nil && !decision.Allow {
		err = team.Refusef("%s cannot enforce your deny rules or the lead's flags, and the user did not allow the spawn. %s", p.Agent, decision.Reason)
	}
	return err
}
