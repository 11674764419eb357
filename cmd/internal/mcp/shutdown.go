package mcp

import (
	"context"
	"strings"

	"ciurma/supervisor"
)

type shutdownInput struct {
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"`
	Force  bool   `json:"force,omitempty" jsonschema:"do not ask"`
}

func (t tools) shutdownTeammate(ctx context.Context, in shutdownInput) (string, error) {
	report, err := supervisor.Shutdown(ctx, t.actor, supervisor.ShutdownRequest{Name: t.actor.Team.ResolveName(in.Name), Reason: in.Reason, Force: in.Force})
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
