package report

import (
	"context"
	"errors"
	"slices"

	"ciurma/internal/team"
)

// A Member is one member's part in a Report.
type Member struct {
	Name   string      `json:"name"`
	Agent  string      `json:"agent"`
	Answer string      `json:"answer"` // its last, or what a program printed
	Tokens team.Tokens `json:"tokens"`

	Told     []string `json:"told,omitempty"`     // its other answers and its messages to the lead, oldest first
	Withheld string   `json:"withheld,omitempty"` // why the reader has none of its words

	Role   string     `json:"role,omitempty"`
	Model  string     `json:"model,omitempty"`
	State  team.State `json:"state"`
	Former bool       `json:"former,omitempty"` // a later member has its name

	Dir      string           `json:"dir,omitempty"` // its folder, if that is not the team's
	Branch   string           `json:"branch,omitempty"`
	Worktree *team.TreeStatus `json:"worktree,omitempty"` // nil once the branch is gone

	record team.Member
}

// members returns all who have been in the team, with whatever could be read.
func members(ctx context.Context, v team.View) ([]Member, error) {
	all := []Member{}
	for _, p := range v.Members {
		m := newMember(p.Member, p.Activity.Tokens())
		m.Answer, m.Model, m.State, m.Worktree = v.Team.Answer(p.Member), p.Model(), p.State, v.Team.TreeStatus(ctx, p.Member)
		all = append(all, m)
	}
	var former []team.Former
	var damage error
	if !v.Meta.External { // or else they are of a team of ciurma's that had its name
		former, damage = v.Team.FormerMembers()
	}
	for _, f := range slices.Backward(former) {
		m := newMember(f.Member, f.Tokens)
		m.Answer, m.State, m.Former = f.Answer, team.Stopped, true
		if !slices.ContainsFunc(all, func(later Member) bool { return later.Name == m.Name && later.Branch != "" }) {
			m.Worktree = v.Team.TreeStatus(ctx, f.Member)
		}
		all = append(all, m)
	}
	slices.SortStableFunc(all, func(a, b Member) int { return a.record.JoinedAt.Compare(b.record.JoinedAt) })
	return all, errors.Join(damage, addMail(v, all))
}

func newMember(record team.Member, tokens *team.Tokens) Member {
	m := Member{Name: record.Name, Agent: record.Agent, Role: record.Role, Model: record.Options.Model, Dir: record.Folder, record: record}
	if tokens != nil {
		m.Tokens = *tokens
	}
	if record.Tree != nil {
		m.Branch = record.Tree.Branch
	}
	return m
}
