package mcp

import (
	"context"
	"slices"
	"strings"

	"ciurma/internal/team"
	"ciurma/internal/typed"
)

type sendInput struct {
	To      string `json:"to" jsonschema:"a name, several with commas, or all"`
	Message string `json:"message"`
	Summary string `json:"summary,omitempty" jsonschema:"a few words"`

	Interrupt bool `json:"interrupt,omitempty" jsonschema:"lead only: end their turn first"`
}

func (t tools) sendMessage(ctx context.Context, in sendInput) (string, error) {
	to := typed.List(in.To)
	if len(to) == 0 {
		return "", team.UsageError("say whom it is for: list_teammates has the names")
	}
	receipts, err := t.actor.Send(ctx, to, team.Letter{Text: in.Message, Summary: in.Summary, Marks: team.Marks{Interrupts: in.Interrupt}})
	if !slices.ContainsFunc(receipts, func(r team.Receipt) bool { return r.Error == "" }) {
		return "", err
	}
	lines := make([]string, len(receipts))
	for i, receipt := range receipts {
		lines[i] = receipt.String()
	}
	return strings.Join(lines, "\n"), nil
}
