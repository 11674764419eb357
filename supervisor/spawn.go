package supervisor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ciurma/internal/color"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
)

// A SpawnRequest describes a new teammate. Only Name is required.
type SpawnRequest struct {
	Name           string   `json:"name"`
	Agent          string   `json:"agent,omitempty"`
	Role           string   `json:"role,omitempty"`
	Model          string   `json:"model,omitempty"`
	PermissionMode string   `json:"permissionMode,omitempty"`
	Prompt         string   `json:"prompt,omitempty"`
	Task           string   `json:"task,omitempty"`
	Plan           bool     `json:"plan,omitempty"`
	Worktree       bool     `json:"worktree,omitempty"`
	Words          []string `json:"words,omitempty"`
}

// Spawned describes a teammate that is up.
type Spawned struct {
	Name    string   `json:"name"`
	Agent   string   `json:"agent"`
	Model   string   `json:"model,omitempty"`
	Pane    string   `json:"pane"`
	State   string   `json:"state"`
	Reason  string   `json:"reason,omitempty"`
	Branch  string   `json:"branch,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
}

// String says in one line how the teammate stands.
func (s Spawned) String() string {
	text := fmt.Sprintf("%s is %s in pane %s", s.Name, s.State, s.Pane)
	if s.Branch != "" {
		text += ", on branch " + s.Branch
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

func (s *supervisor) spawn(ctx context.Context, a team.Actor, r SpawnRequest) (Spawned, error) {
	c, err := s.planSpawn(ctx, a, r)
	if err != nil {
		return Spawned{}, err
	}
	m := s.newMember(c.Member, false)
	former, err := s.reserve(m)
	if err != nil {
		return Spawned{}, err
	}
	m.do(func() {
		if err = m.join(ctx, a, r, c.isolated, former); err != nil {
			m.life.Phase = lifecycle.Aborted
			return
		}
		if m.fire(lifecycle.Begin, ""); m.life.Phase == lifecycle.New {
			m.life.Phase, err = lifecycle.Aborted, errEnding
			s.unspawn(m)
		}
	})
	if err != nil {
		return Spawned{}, err
	}
	if err := m.awaitHandshake(ctx); err != nil {
		return Spawned{}, err
	}
	v, err := s.Team.View()
	p := v.Member(r.Name)
	spawned := Spawned{Name: p.Name, Agent: p.Agent, Model: p.Model(), Pane: p.PaneID, State: string(p.State), Reason: p.Reason, Remarks: c.remarks}
	if p.Tree != nil {
		spawned.Branch = p.Tree.Branch
	}
	return spawned, err
}

const errEnding = team.RefusedError("the team is ending")

// reserve takes a name for a new member, and returns the one that had it.
func (s *supervisor) reserve(m *member) (former *member, err error) {
	name := m.record.Name
	if other, err := s.Team.Member(name); err == nil && other.Kind == team.Guest {
		return nil, team.Refusef("%s is a member that another program runs: choose another name", name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := map[string]int{}
	for other, loop := range s.members {
		if strings.EqualFold(other, name) && (other != name || !loop.settled()) {
			return nil, team.Refusef("%s already exists: send it a message, or choose another name", other)
		}
		if !loop.settled() {
			taken[loop.snapshot().Color]++
		}
	}
	if err := s.checkCount(); err != nil {
		return nil, err
	}
	if m.record.Color == "" {
		m.record.Color = slices.MinFunc(color.Names(), func(a, b string) int { return taken[a] - taken[b] })
		m.published = m.record
	}
	former, s.members[name] = s.members[name], m
	return former, nil
}

// unreserve gives a name back to the member that had it, or to nobody.
func (s *supervisor) unreserve(m, former *member) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.members, m.record.Name); former != nil {
		s.members[m.record.Name] = former
	}
}

// checkRoom refuses one more running teammate, if there are as many as there may be.
func (s *supervisor) checkRoom() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkCount()
}

func (s *supervisor) checkCount() error {
	if s.ctx.Err() != nil {
		return errEnding
	}
	running := 0
	for name, m := range s.members {
		if name != team.Lead && !m.settled() {
			running++
		}
	}
	if running >= s.config.MaxTeammates {
		return team.Refusef("the team has %d teammates, which is the limit (maxTeammates in ciurma.json): shut one down first", running)
	}
	return nil
}

// join puts the member on the roster with its worktree, prompt and task, or does none of that.
func (m *member) join(ctx context.Context, a team.Actor, r SpawnRequest, isolated bool, former *member) error {
	s := m.s
	if isolated {
		if err := m.createWorktree(ctx); err != nil {
			s.unreserve(m, former)
			return err
		}
	}
	m.record.JoinedAt, m.record.Since, m.record.Phase = time.Now(), time.Now(), team.PhaseStarting
	err := s.Team.Join(m.record)
	if m.record.Prompt = ""; err == nil && r.Prompt != "" {
		err = a.SendNotice(ctx, r.Name, team.Letter{Text: r.Prompt})
	}
	if err == nil && r.Task != "" {
		err = a.EditTask(ctx, r.Task, team.Edit{Owner: &r.Name})
	}
	if err != nil {
		s.unspawn(m)
	}
	return err
}

// createWorktree makes the member's worktree and prepares it, or leaves none.
func (m *member) createWorktree(ctx context.Context) error {
	s := m.s
	tree, err := s.Team.CreateWorktree(ctx, s.Meta.Dir, m.record.Name, s.Env)
	if err != nil {
		return err
	}
	m.record.Tree, m.record.Dir = tree, tree.Workdir(s.Meta.Dir)
	if s.config.WorktreeSetup == "" {
		return nil
	}
	if err := tree.Setup(ctx, s.config.WorktreeSetup, s.agentEnv); err != nil {
		_ = s.Team.DiscardWorktree(context.WithoutCancel(ctx), m.record) // 'ciurma clean' finds one that stays
		return fmt.Errorf("prepare the worktree of %s: %w", m.record.Name, err)
	}
	return nil
}

// awaitHandshake returns once the spawn has succeeded or has been taken back.
// A caller who stops waiting takes it back.
func (m *member) awaitHandshake(ctx context.Context) error {
	_, gaveUp := m.await(ctx, func(p lifecycle.Phase) bool { return p != lifecycle.Starting })
	var proven bool
	m.do(func() {
		if proven = m.life.Spawned; !proven {
			m.fire(lifecycle.Force, "its spawn was given up")
		}
	})
	if proven {
		return nil
	}
	_, _ = m.await(context.WithoutCancel(ctx), lifecycle.Phase.Settled)
	if gaveUp != nil {
		return fmt.Errorf("%s was not up in time, so its spawn was taken back: %w", m.snapshot().Name, gaveUp)
	}
	var failure error
	m.do(func() { failure = m.leave.failure })
	return failure
}
