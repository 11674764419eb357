package mcp

import (
	"context"
	"strings"

	"ciurma/internal/typed"
	"ciurma/supervisor"
)

type restartInput struct {
	Name  string `json:"name"`
	Agent string `json:"agent,omitempty" jsonschema:"default the same"`
	Model string `json:"model,omitempty"`
	Note  string `json:"note,omitempty"`
}

func (t tools) restartTeammate(ctx context.Context, in restartInput) (string, error) {
	in.Name, in.Agent = t.actor.Team.ResolveName(in.Name), typed.Choice(in.Agent, supervisor.Agents()...)
	report, err := supervisor.HandOver(ctx, t.actor, supervisor.HandoverRequest(in))
	return strings.Join(report, "\n"), err
}
