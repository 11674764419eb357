package supervisor

import (
	"context"

	"ciurma/supervisor/internal/control"
)

// AskToLand asks the user, in the lead's name, to land the teammates' branches as they
// are now. It returns a few lines without waiting: the lead is sent the outcome.
func AskToLand(ctx context.Context, a Actor, names []string) ([]string, error) {
	return control.AskToLand.Call(ctx, a, names)
}
