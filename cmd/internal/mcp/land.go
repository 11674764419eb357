package mcp

import (
	"context"
	"strings"

	"ciurma/internal/typed"
	"ciurma/supervisor"
)

type landInput struct {
	Names []string `json:"names" jsonschema:"teammates, or all"`
}

func (t tools) landWork(ctx context.Context, in landInput) (string, error) {
	report, err := supervisor.AskToLand(ctx, t.actor, typed.List(in.Names...))
	return strings.Join(report, "\n"), err
}
