package mcp

import (
	"context"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

type spawnInput struct {
	Name     string `json:"name" jsonschema:"short, such as api-reviewer"`
	Prompt   string `json:"prompt" jsonschema:"must stand alone: it has not seen this conversation"`
	Task     string `json:"task,omitempty" jsonschema:"id of a task to assign to it"`
	Agent    string `json:"agent,omitempty" jsonschema:"claude, codex, opencode or worker; default yours"`
	Role     string `json:"role,omitempty" jsonschema:"a subagent type"`
	Model    string `json:"model,omitempty"`
	Plan     bool   `json:"plan,omitempty" jsonschema:"it plans first, and waits for review_plan"`
	Worktree bool   `json:"worktree,omitempty" jsonschema:"its own git worktree and branch"`
	Dir      string `json:"dir,omitempty" jsonschema:"an added folder to work in"`
}

func (t tools) spawnTeammate(ctx context.Context, in spawnInput) (string, error) {
	spawned, err := supervisor.Spawn(ctx, t.actor, supervisor.SpawnRequest{
		Name: typed.Name(in.Name), Prompt: in.Prompt, Task: typed.TaskID(in.Task), Agent: typed.Choice(in.Agent, supervisor.Agents()...),
		Role: typed.Name(in.Role), Model: in.Model, Plan: in.Plan, Worktree: in.Worktree, Dir: in.Dir,
	})
	if err != nil {
		return "", err
	}
	headline := spawned.Name + " is up and has its prompt."
	if spawned.State == string(team.Blocked) {
		headline = spawned.String() + ". Tell the user; its prompt waits until then."
	} else if spawned.Branch != "" {
		headline += " Its branch is " + spawned.Branch + plain.Labelled(", in ", spawned.Dir) + "."
	}
	lines := append([]string{headline}, spawned.Remarks...)
	return strings.Join(append(lines, "Do not poll or do its work: when you have nothing else to do, end your turn, and you will be woken."), "\n"), nil
}

type reviewInput struct {
	Name     string `json:"name"`
	Approve  bool   `json:"approve"`
	Feedback string `json:"feedback,omitempty" jsonschema:"what to change, if you reject it"`
}

func (t tools) reviewPlan(ctx context.Context, in reviewInput) (string, error) {
	in.Name = t.actor.Team.ResolveName(in.Name)
	result := "Rejected. It will revise the plan."
	if in.Approve {
		result = "Approved. It goes on with the work."
	}
	return result, supervisor.ReviewPlan(ctx, t.actor, supervisor.Review(in))
}
