package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

type listInput struct {
	Name string `json:"name,omitempty" jsonschema:"only this member, with its last calls and its worktree's changes"`
}

func (t tools) listTeammates(ctx context.Context, in listInput) (string, error) {
	v, err := t.actor.Team.View()
	if err != nil {
		return "", err
	}
	list, _ := t.actor.Team.Tasks() // the members are worth showing without them
	if in.Name != "" {
		m, err := t.actor.Team.Member(t.actor.Team.ResolveName(in.Name))
		if err != nil {
			return "", err
		}
		return t.describe(ctx, v.Member(m.Name), list), nil
	}
	lines := make([]string, len(v.Members))
	for i, p := range v.Members {
		const width = 80
		var latest string
		if p.State.Alive() && p.Name != t.actor.Name && !strings.Contains(p.Reason, p.Doing()) { // a dialog's reason may name the call
			latest = plain.Labelled("latest: ", plain.Short(p.Doing(), width))
		}
		words, _ := t.overhear(ctx, p, plain.Join(", ", p.Reason, latest))
		lines[i] = plain.Join(", ", t.headline(ctx, p, list), words)
	}
	return strings.Join(lines, "\n"), nil
}

// headline has none of the member's own words.
func (t tools) headline(ctx context.Context, p team.Presence, list team.TaskList) string {
	var you, tree string
	if p.Name == t.actor.Name {
		you = "you"
	}
	if status := t.actor.Team.TreeStatus(ctx, p.Member); status != nil {
		tree = fmt.Sprintf("branch %s (%s)", status.Branch, status)
	}
	state := fmt.Sprintf("%s (%s): %s", p.Name, strings.TrimSpace(p.Agent+" "+p.Role), p.State)
	if !p.Since.IsZero() {
		state += " for " + prose.Age(p.Since, time.Now())
	}
	return plain.Join(", ", state, you, plain.Labelled("task ", list.Current(p.Name)), prose.Context(p.Context()), plain.Labelled("in ", p.Folder), tree)
}

// describe gives one member at length.
func (t tools) describe(ctx context.Context, p team.Presence, list team.TaskList) string {
	var folder, changes string
	if p.Tree != nil && t.actor.Team.HasWorktree(p.Name) {
		folder = "worktree: " + p.Tree.Path
		if stat, err := p.Tree.Diffstat(ctx); err != nil {
			changes = "its changes cannot be read: " + err.Error()
		} else {
			changes = stat.String()
		}
	}
	words, whole := t.overhear(ctx, p, plain.Lines(p.Reason, lastCalls(p, team.Call.String), changes))
	if !whole {
		words = plain.Lines(words, lastCalls(p, func(c team.Call) string { return c.Tool }))
	}
	return plain.Lines(t.headline(ctx, p, list), folder, words)
}

// overhear returns a member's words if the caller may read them, and otherwise what ciurma can say in their place.
func (t tools) overhear(ctx context.Context, p team.Presence, words string) (shown string, whole bool) {
	if err := t.actor.MayOverhear(ctx, p.Member, words); err != nil {
		return plain.Reasons(p.Troubles.String(), "its words are withheld: "+err.Error()), false
	}
	return words, true
}

func lastCalls(p team.Presence, name func(team.Call) string) string {
	var lines []string
	for _, c := range p.Activity.Recent.Calls {
		lines = append(lines, fmt.Sprintf("%s ago, %s: %s", prose.Age(c.Began, time.Now()), cmp.Or(c.Outcome, "running"), name(c)))
	}
	return plain.Labelled("last calls:\n", plain.Lines(lines...))
}
