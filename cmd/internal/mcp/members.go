package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

type sendInput struct {
	To      string `json:"to" jsonschema:"a name, several with commas, or all"`
	Message string `json:"message"`
	Summary string `json:"summary,omitempty" jsonschema:"a few words"`
}

func (t tools) sendMessage(ctx context.Context, in sendInput) (string, error) {
	to := typed.List(in.To)
	if len(to) == 0 {
		return "", team.UsageError("say whom it is for: list_teammates has the names")
	}
	receipts, err := t.actor.Send(ctx, to, team.Letter{Text: in.Message, Summary: in.Summary})
	if !slices.ContainsFunc(receipts, func(r team.Receipt) bool { return r.Error == "" }) {
		return "", err
	}
	lines := make([]string, len(receipts))
	for i, receipt := range receipts {
		lines[i] = receipt.String()
	}
	return strings.Join(lines, "\n"), nil
}

func (t tools) listTeammates(ctx context.Context, _ noInput) (string, error) {
	status, err := t.actor.Team.Status(ctx)
	var lines []string
	for _, m := range status.Members {
		line := fmt.Sprintf("%s (%s): %s", m.Name, strings.TrimSpace(m.Agent+" "+m.Role), m.State)
		if m.Name == t.actor.Name {
			line += ", you"
		}
		if m.Task != "" {
			line += ", task " + m.Task
		}
		if m.Worktree != nil {
			line += fmt.Sprintf(", branch %s (%s)", m.Worktree.Branch, m.Worktree)
		}
		if m.Reason != "" {
			line += ", " + m.Reason
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), err
}

type spawnInput struct {
	Name     string `json:"name" jsonschema:"short, such as api-reviewer"`
	Prompt   string `json:"prompt" jsonschema:"must stand alone: it has not seen this conversation"`
	Task     string `json:"task,omitempty" jsonschema:"id of a task to assign to it"`
	Agent    string `json:"agent,omitempty" jsonschema:"claude, codex, opencode or worker; default yours"`
	Role     string `json:"role,omitempty" jsonschema:"a subagent type"`
	Model    string `json:"model,omitempty"`
	Plan     bool   `json:"plan,omitempty" jsonschema:"it plans first, and waits for review_plan"`
	Worktree bool   `json:"worktree,omitempty" jsonschema:"its own git worktree and branch"`
}

func (t tools) spawnTeammate(ctx context.Context, in spawnInput) (string, error) {
	spawned, err := supervisor.Spawn(ctx, t.actor, supervisor.SpawnRequest{
		Name: typed.Name(in.Name), Prompt: in.Prompt, Task: typed.TaskID(in.Task), Agent: typed.Choice(in.Agent, supervisor.Agents()...),
		Role: typed.Name(in.Role), Model: in.Model, Plan: in.Plan, Worktree: in.Worktree,
	})
	if err != nil {
		return "", err
	}
	headline := spawned.Name + " is up and has its prompt."
	if spawned.State == string(team.Blocked) {
		headline = spawned.String() + ". Tell the user; its prompt waits until then."
	} else if spawned.Branch != "" {
		headline += " Its branch is " + spawned.Branch + "."
	}
	lines := append([]string{headline}, spawned.Remarks...)
	return strings.Join(append(lines, "Do not poll or do its work: when you have nothing else to do, end your turn, and you will be woken."), "\n"), nil
}

type shutdownInput struct {
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"`
	Force  bool   `json:"force,omitempty" jsonschema:"do not ask"`
}

func (t tools) shutdownTeammate(ctx context.Context, in shutdownInput) (string, error) {
	report, err := supervisor.Shutdown(ctx, t.actor, supervisor.ShutdownRequest{Name: t.actor.Team.ResolveName(in.Name), Reason: in.Reason, Force: in.Force})
	return strings.Join(report, "\n"), err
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

type respondInput struct {
	Approve bool   `json:"approve"`
	Reason  string `json:"reason,omitempty" jsonschema:"why not, if you decline"`
}

func (t tools) respondShutdown(ctx context.Context, in respondInput) (string, error) {
	result := "Declined. Go on with your work."
	if in.Approve {
		result = "You are being shut down."
	}
	return result, supervisor.Respond(ctx, t.actor, supervisor.Response(in))
}
