package terminals

import (
	"context"

	"ciurma/internal/inspect"
	"ciurma/panes"
)

// A Report is what doctor says of one backend.
type Report struct {
	Program  string
	OK       string   // how it stands, or "" if it cannot be used
	Problems []string // each with its fix
}

// An adviser is a backend that knows which of the user's settings get in a team's way.
type adviser interface {
	Advice(ctx context.Context) []string
}

// Check tries each backend that could be used from here.
func Check(ctx context.Context, env []string) (reports []Report) {
	for _, b := range table {
		report := b.check(ctx, env)
		if terminal, ok := b.at(env, panes.Place{}).(adviser); ok && report.OK != "" {
			report.Problems = terminal.Advice(ctx)
		}
		reports = append(reports, report)
	}
	return reports
}

// Inspect returns a view of the terminal that a place is in, or nil if its backend gives none.
func Inspect(env []string, place panes.Place) inspect.Terminal {
	if terminal, ok := Reach(env, place).(interface{ Inspect() inspect.Terminal }); ok {
		return terminal.Inspect()
	}
	return nil
}

func (b *backend) check(ctx context.Context, env []string) Report {
	if b == sessionHost {
		version, err := hostVersion(ctx, env)
		if err != nil {
			return Report{Program: b.program, Problems: []string{err.Error() + "; without it, teammates run in-process"}}
		}
		return Report{Program: b.program, OK: version}
	}
	if !b.inside(env) {
		return Report{Program: b.program, OK: "not needed, since this terminal is not " + b.title + "'s own"}
	}
	if err := b.probe(ctx, env); err != nil {
		return Report{Program: b.program, Problems: []string{err.Error()}}
	}
	return Report{Program: b.program, OK: b.title + " answers"}
}
