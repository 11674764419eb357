package supervisor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"ciurma/inbox"
	"ciurma/internal/hooks"
	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/tasks"
)

// A spawnPlan is a teammate with everything decided and nothing made.
type spawnPlan struct {
	team.Member
	driver   agent.Driver
	role     roles.Role
	isolated bool
	remarks  []string
}

// planSpawn works out what a spawn request comes to, or refuses it.
func (s *supervisor) planSpawn(ctx context.Context, a team.Actor, r SpawnRequest) (c spawnPlan, err error) {
	lead, err := s.checkSpawn(a, r)
	if err != nil {
		return c, err
	}
	if c.driver, err = driverNamed(cmp.Or(r.Agent, lead.Agent)); err != nil {
		return c, err
	}
	if r.Role != "" {
		if c.role, err = s.role(r.Role); err != nil {
			return c, team.RefusedError(err.Error())
		}
	}
	given, err := c.driver.Parse(r.Words)
	if err != nil {
		return c, err
	}
	traits := c.driver.Traits()
	c.isolated = r.Worktree || c.role.Isolation == "worktree"
	c.Member = team.Member{
		Name: r.Name, Spawn: uuid.NewString(), Agent: traits.Name, Kind: traits.Kind, Role: c.role.Name,
		RoleTools: c.role.Tools, RoleDisallowed: c.role.DisallowedTools,
		Color: c.role.Color, Prompt: r.Prompt, Dir: s.Meta.Dir, Options: overlay(inherited(s.Lead.Options), given),
	}
	if err := c.chooseMode(a, r, lead); err != nil {
		return c, err
	}
	if r.Model, err = s.runSpawnHook(ctx, a, c, cmp.Or(r.Model, given.Model)); err != nil {
		return c, err
	}
	c.chooseModel(s, r.Model, lead)
	remarks, err := checkAgent(c.driver, agent.Spec{Member: c.Member, Role: c.role, Policy: policy(s.config), Env: s.agentEnv})
	if c.remarks = append(c.remarks, remarks...); err != nil {
		return c, err
	}
	return c, s.approveUnenforcedRules(ctx, a, c)
}

// checkSpawn makes the checks that need no agent, and returns the lead as it is now.
func (s *supervisor) checkSpawn(a team.Actor, r SpawnRequest) (lead team.Presence, err error) {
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
		if task.Owner != "" && task.Owner != a.Name {
			return lead, team.Refusef("task %s belongs to %s: release it first, or assign it once %s is up", task.ID, task.Owner, r.Name)
		}
	}
	v, err := s.Team.View()
	if err == nil && v.Meta.Paused != "" {
		err = team.RefusedError("the team is paused, so nobody can be spawned until 'ciurma continue'")
	}
	return v.Member(team.Lead), err
}

// inherited is what a teammate gets of the lead's own options.
func inherited(lead team.Options) team.Options {
	lead.Model, lead.Effort, lead.Mode, lead.Args = "", "", "", nil
	return lead
}

// role finds a role as its file stands now, but with the MCP servers that it
// had at the start, since those are commands.
func (s *supervisor) role(name string) (roles.Role, error) {
	role, err := roles.Load(s.config, s.Lead.Options.AddDirs).Find(name)
	original, _ := s.roles.Find(role.Name)
	role.MCPServers = original.MCPServers
	return role, err
}

// chooseMode gives the teammate the lead's mode and nothing wider.
func (c *spawnPlan) chooseMode(a team.Actor, r SpawnRequest, lead team.Presence) error {
	asked, err := team.ParseMode(r.PermissionMode)
	if err != nil {
		return err
	}
	asked = cmp.Or(asked, c.Options.Mode)
	mode := team.ModeManual
	if !a.Person && lead.Mode() != team.ModeDontAsk {
		mode = cmp.Or(lead.Mode(), mode)
	}
	if asked != "" && asked.WiderThan(mode) && !a.Person {
		return a.OnlyUser(fmt.Sprintf("give a teammate a wider mode (%s) than the lead's (%s)", asked, mode))
	}
	c.TrustPlan = mode == team.ModePlan && !r.Plan
	mode = cmp.Or(asked, mode)
	if wanted, _ := team.ParseMode(c.role.PermissionMode); wanted != "" && mode.WiderThan(wanted) {
		mode = wanted
	}
	switch {
	case r.Plan:
		mode = team.ModePlan
	case c.Kind != team.Model:
		mode, c.TrustPlan = "", false
	}
	c.Options.Mode = mode
	return nil
}

// runSpawnHook runs the TeammateSpawn hook, and returns the model to ask for.
func (s *supervisor) runSpawnHook(ctx context.Context, a team.Actor, c spawnPlan, model string) (string, error) {
	outcome, err := a.RunBlockingHook(ctx, hooks.Input{
		Event: hooks.TeammateSpawn, TeammateName: c.Name, Agent: c.Agent, Role: c.Role, Model: model, Prompt: c.Prompt,
	})
	return cmp.Or(outcome.Model, model), err
}

func (c *spawnPlan) chooseModel(s *supervisor, asked string, lead team.Presence) {
	if c.Kind != team.Model {
		return
	}
	model, remark := s.config.ChooseModel(settings.ModelRequest{
		Spawn: asked, Role: c.role.Model, Lead: lead.Model(), Env: s.Env,
		Claude: c.driver.Traits().ClaudeSettings, SameAgent: c.Agent == lead.Agent,
	})
	if remark != "" {
		c.remarks = append(c.remarks, remark)
	}
	c.Options.Model, c.Options.Effort = model, cmp.Or(c.Options.Effort, c.role.Effort)
	if c.Agent == lead.Agent && (model == lead.Model() || model == lead.Options.Model) {
		c.Options.Effort = cmp.Or(c.Options.Effort, lead.Activity.Effort, lead.Options.Effort)
	}
}

// approveUnenforcedRules has the user allow a teammate that would escape the lead's
// rules, because its CLI does not read them.
func (s *supervisor) approveUnenforcedRules(ctx context.Context, a team.Actor, c spawnPlan) error {
	rules := slices.Concat(s.config.Deny, s.Lead.Options.Disallowed)
	if tools := s.Lead.Options.Tools; tools != nil {
		rules = append(rules, "every tool but: "+strings.Join(tools, ", "))
	}
	if a.Person || c.Kind != team.Model || c.driver.Traits().ClaudeSettings || len(rules) == 0 {
		return nil
	}
	input, _ := json.Marshal(struct { // strings always encode
		Agent      string   `json:"agent"`
		Unenforced []string `json:"denyRulesNotEnforced"`
	}{c.Agent, rules})
	decision, err := s.approvals.Wait(ctx, team.Lead, agent.Request{Kind: agent.Permission, Tool: "spawn_teammate", Input: input})
	if err == nil && !decision.Allow {
		err = team.Refusef("%s cannot enforce your deny rules, and the user did not allow the spawn. %s", c.Agent, decision.Reason)
	}
	return err
}
