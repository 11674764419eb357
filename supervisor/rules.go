package supervisor

import (
	"context"

	"ciurma/supervisor/internal/control"
)

// Allowed is what came of new rules.
type Allowed struct {
	Rules    []string `json:"rules"`
	Approved []string `json:"approved"`          // a line for each waiting request that they answered
	Remarks  []string `json:"remarks,omitempty"` // why others that match still wait
}

// Allow gives the team rules in Claude Code's syntax, which answer the requests
// that match, waiting or later, until the team ends. If one is refused, none is added.
func Allow(ctx context.Context, a Actor, rules ...string) (Allowed, error) {
	allowed, err := control.Allow.Call(ctx, a, rules)
	return Allowed(allowed), err
}

// Disallow takes rules back, and returns them as [Rules] listed them.
func Disallow(ctx context.Context, a Actor, rules ...string) ([]string, error) {
	return control.Disallow.Call(ctx, a, rules)
}

// Rules lists the team's rules, oldest first.
func Rules(ctx context.Context, a Actor) ([]string, error) {
	return control.Rules.Call(ctx, a, control.None{})
}
