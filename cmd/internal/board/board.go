// Package board is the live view of a team in a terminal.
package board

import (
	"context"
	"errors"

	"ciurma/internal/team"
)

// Run shows the board on the process's terminal.
func Run(_ context.Context, _ team.Actor, _ string) error {
	return errors.ErrUnsupported
}
