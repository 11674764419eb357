package lead

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/drivers"
)

// memberToHandOver finds the member that a request names, if the actor may hand that one over.
func (s *supervisor) memberToHandOver(a team.Actor, r control.HandoverRequest) (*member, error) {
	if err := a.OnlyLead("hand a teammate over"); err != nil {
		return nil, err
	}
	if r.Name == team.Lead && !a.Person {
		return nil, a.OnlyUser("hand the lead over, with 'ciurma restart team-lead --fresh'")
	}
	if len(r.Note) > prose.MaxHandoverNote {
		return nil, team.Refusef("the note is over the limit of %d KiB: put the text in a file and give its path", prose.MaxHandoverNote>>10)
	}
	m, err := s.member(r.Name)
	if err != nil {
		return nil, err
	}
	switch record := m.snapshot(); {
	case record.Kind == team.Model:
		return m, nil
	case r.Name == team.Lead:
		return nil, team.Refusef("the lead is a %s, and has no conversation to hand over: only a new team can have another", record.Agent)
	default:
		return nil, team.Refusef("%s is a %s, and has no conversation to hand over: 'ciurma restart %[1]s' runs it again", r.Name, record.Agent)
	}
}

// planHandover works out what a member comes to after a hand-over, or refuses it as a spawn would be refused.
func (m *member) planHandover(ctx context.Context, a team.Actor, from team.Member, r control.HandoverRequest) (p spawnPlan, err error) {
	s := m.s
	v, err := s.Team.View()
	if err != nil {
		return p, err
	}
	if v.Meta.Paused != "" && !a.Person { // as it is at its token cap
		return p, team.RefusedError("the team is paused, so nobody can be handed over until 'ciurma continue'")
	}
	if p.driver, err = drivers.Named(cmp.Or(r.Agent, from.Agent)); err != nil {
		return p, err
	}
	if err := s.folderOf(from).broken; err != nil {
		return p, err
	}
	traits := p.driver.Traits()
	if traits.Kind != team.Model {
		return p, team.Refusef("a %s has no conversation, so it cannot take one over: spawn it, and give it the task", traits.Name)
	}
	if from.Role != "" && !a.Person {
		if _, err := s.folderOf(from).role(from.Role); err != nil {
			return p, team.RefusedError(err.Error())
		}
	}
	m.do(func() { p.role = m.currentRole() })
	now := team.Presence{Member: from, Activity: v.Member(from.Name).Activity.Following(from)}
	p.Member = from.HandedOver(m.nextSetup(now, traits.Name))
	p.Prompt = r.Note
	lead := v.Member(team.Lead)
	if p.Agent != from.Agent {
		asSpawn := p // the lead cannot start an agent of its choice in a wider mode than its own
		if err := asSpawn.chooseMode(a, control.SpawnRequest{}, lead); err != nil {
			return p, err
		}
	}
	if guards := s.lostGuards(p); guards != nil {
		p.remarks = append(p.remarks, fmt.Sprintf("%s does not keep to %s", p.Agent, strings.Join(guards, ", ")))
	}
	if err := s.checkRoleAgainstFlags(&p); err != nil {
		return p, err
	}
	if p.Name == team.Lead {
		p.Options.Model = cmp.Or(r.Model, p.Options.Model) // as 'ciurma start' takes it
	} else if err := s.chooseNextModel(ctx, a, &p, r.Model, lead); err != nil {
		return p, err
	}
	err = s.checkAgent(ctx, a, &p, "restart_teammate")
	return p, err
}

// nextSetup is the member's setup for a new conversation with an agent. The same agent
// gets what a restart would give it. Another gets the mode, and no other agent's model or flags.
func (m *member) nextSetup(now team.Presence, agent string) team.Setup {
	first := now.AsSpawned()
	next := team.Setup{
		Handover: uuid.NewString(), Agent: agent, Model: now.Model(), Effort: cmp.Or(now.Activity.Effort, now.Options.Effort), Mode: now.Options.Mode,
		Origin: &team.Origin{Agent: first.Agent, Args: first.Flags().ForNewConversation().Args()},
	}
	if agent != now.Agent {
		next.Model, next.Effort, next.Mode = "", "", m.modeToCarry(now)
	}
	next.Args = next.Origin.Args
	if agent != first.Agent {
		next.Args = inherited(m.s.Lead, agent, team.Options{}).Args
	}
	return next
}

// modeToCarry is the mode that another agent gets. It always names one, since that
// agent's own default may be wider. Only the runner's word can widen the mode of the spawn.
func (m *member) modeToCarry(now team.Presence) team.Mode {
	mode := now.Mode()
	if mode.WiderThan(now.Options.Mode) {
		mode = now.Options.Mode
	}
	if m.snapshot().Before == nil { // or else the runner speaks of an agent that may not stay
		mode = cmp.Or(m.reportedMode(), mode)
	}
	return cmp.Or(mode, team.ModeManual)
}

func (m *member) reportedMode() team.Mode {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.mode
}

// chooseNextModel runs the TeammateSpawn hook. The teammate keeps its model, if it stays
// with its agent and nobody asks for another. Otherwise it gets what a spawn would.
func (s *supervisor) chooseNextModel(ctx context.Context, a team.Actor, p *spawnPlan, asked string, lead team.Presence) error {
	kept := p.Options.Model
	asked, err := s.runSpawnHook(ctx, a, *p, cmp.Or(asked, kept))
	if asked != kept || p.Agent != p.Before.Agent {
		p.Options.Effort = ""
		p.chooseModel(s.folderOf(p.Member).settings, s.Env, asked, lead)
	}
	return err
}
