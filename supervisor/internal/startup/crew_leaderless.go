package startup

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"ciurma/internal/crew"
	"ciurma/internal/spool"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/lead"
)

// nobodyWouldEnd reports whether start would stay for ever with a crew whose work is
// done: one that has some, and whose lead would be a shell at no terminal.
func nobodyWouldEnd(c lead.Config, o Options) bool {
	if c.Crew == nil || c.Crew.Lead != nil || o.Terminal || o.Detach {
		return false
	}
	return len(c.Crew.Tasks) > 0 || slices.ContainsFunc(c.Crew.Members, func(m crew.Member) bool { return m.Prompt != "" })
}

// runWithoutLead runs such a crew as Run would, and prints and returns as Start does.
func runWithoutLead(ctx context.Context, c lead.Config, o Options) (int, error) {
	o.Stdout, o.Stderr = spool.Until(ctx, o.Stdout), spool.Until(ctx, o.Stderr)
	end, err := runUnattended(ctx, c, o)
	printEnding(end, o)
	if err = cmp.Or(cutShort(ctx), err); err == nil && end.Verdict.Outcome != team.RunDone {
		err = errors.New(end.Verdict.Reason)
	}
	return 0, err
}
