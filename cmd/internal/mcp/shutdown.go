package mcp

import (
	"context"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

type shutdownInput struct {
	Name   string `json:"name" jsonschema:"a name, several with commas, or all"`
	Reason string `json:"reason,omitempty"`
	Force  bool   `json:"force,omitempty" jsonschema:"do not ask"`
}

func (t tools) shutdownTeammate(ctx context.Context, in shutdownInput) (string, error) {
	report, err := supervisor.ShutdownEach(ctx, t.actor, typed.List(in.Name), supervisor.ShutdownRequest{Reason: in.Reason, Force: in.Force})
	if err != nil && len(report) > 0 { // some have stopped
		report, err = append(report, plain.Error(err)), nil
	}
	return strings.Join(report, "\n"), err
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
