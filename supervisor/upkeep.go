package supervisor

import (
	"context"

	"ciurma/supervisor/internal/cleanup"
	"ciurma/supervisor/internal/doctor"
	"ciurma/supervisor/internal/startup"
)

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	OK   = Level(doctor.OK)
	Warn = Level(doctor.Warn) // some feature will not work
	Fail = Level(doctor.Fail) // no team will work, or keep its promises
	Skip = Level(doctor.Skip) // it could not be checked; only from ExamineLive
)

// A Finding is the outcome of one check. Unless it is OK, its detail has the fix or the reason.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

func findingOf(f doctor.Finding) Finding { return Finding{Level(f.Level), f.Subject, f.Detail} }

// Examine checks this machine and folder for whatever would get in a team's way.
func Examine(ctx context.Context, o Options) []Finding {
	return convert(doctor.Check(ctx, startup.Options(o)), findingOf)
}

// Rehearse runs a real team of two, as [Start] does: it opens a pane for a
// teammate of the kind o.Agent, passes it one message, and checks that nothing is left.
func Rehearse(ctx context.Context, o Options) Finding {
	return findingOf(doctor.CheckLive(ctx, startup.Options(o)))
}

// ExamineLive is [Examine] and [Rehearse], and tries on that team what ciurma assumes
// of the terminal and the system. It may ask the user, on o.Stderr, to press a key.
// Its findings are fit for a public report.
func ExamineLive(ctx context.Context, o Options) []Finding {
	return convert(doctor.CheckAll(ctx, startup.Options(o)), findingOf)
}

// CleanOptions say what Clean may touch.
type CleanOptions struct {
	Root   string
	Env    []string
	Team   string // if empty, every team
	DryRun bool   // only list
}

// A Leftover is something that a dead team left.
type Leftover struct {
	Team   string `json:"team"`
	What   string `json:"what"`
	Action string `json:"action"` // "ended", "removed" or "kept"
}

// Clean ends the teams that crashed, which can still be resumed, and removes
// those that ended more than cleanupPeriodDays ago. It never touches a live
// team or another program's, and deletes no work.
func Clean(ctx context.Context, o CleanOptions) ([]Leftover, error) {
	found, err := cleanup.Clean(ctx, cleanup.Options(o))
	return convert(found, func(l cleanup.Leftover) Leftover { return Leftover(l) }), err
}
