package startup

import (
	"context"
	"io"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/terminals"
)

// StartAside runs a team where the caller says, until its lead exits or ctx ends.
// It leaves this terminal's keyboard and screen to the caller, and asks nothing.
func StartAside(ctx context.Context, o Options, where terminals.Choice) error {
	if err := team.Identify().OnlyUser("start a team"); err != nil {
		return err
	}
	o.Terminal, o.Detach, o.Stdout, o.Stderr = false, false, io.Discard, io.Discard
	o.TeammateMode = terminals.InProcess // which needs nothing, so that no other choice can fail
	c, err := newConfig(ctx, o)
	if err != nil {
		return err
	}
	c.Terminal, c.Meta.TeammateMode = where, where.Mode
	_, err = run(ctx, c, o)
	return err
}
