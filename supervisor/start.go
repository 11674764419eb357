package supervisor

import (
	"context"
	"io"

	"ciurma/supervisor/internal/cleanup"
	"ciurma/supervisor/internal/startup"
)

// Options say how to start or resume a team.
type Options struct {
	Root string   // where teams are kept
	Team string   // a name; if empty, Start makes one and Resume takes Dir's latest
	Dir  string   // the project's folder
	Env  []string // the environment of every member

	TeammateMode string // if empty, the settings decide
	MaxTokens    *int64 // if nil, the settings decide
	Detach       bool   // run in a session of its own, and return once the lead is up

	Allow []string // rules for the team, which last until it ends and are not stored

	// Resume takes only the first of these, and for the rest uses what Start was given.
	Prompt         string
	Agent          string
	Model          string
	PermissionMode string
	Settings       string   // a file, or JSON
	SettingSources []string // nil is all of them
	Words          []string // agent flags, or the command line of a command lead
	Crew           string   // a crew's name or file; the other options win over it
	Set            []string // the crew's parameters, as KEY=VALUE

	Terminal       bool // Stdin and Stdout are a terminal with the user at it
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Start starts a team and returns the exit code for it: the lead's, once the
// team has ended, or 0 if the team goes on detached.
//
// Every process of the team is the calling program, run again with ciurma's
// commands as its arguments. Any other program runs 'ciurma start --detach'.
func Start(ctx context.Context, o Options) (int, error) {
	return startup.Start(ctx, startup.Options(o))
}

// Resume brings back a team that ended or crashed, and is otherwise like [Start].
func Resume(ctx context.Context, o Options) (int, error) {
	return startup.Resume(ctx, startup.Options(o))
}

// A RunResult is what came of [Run].
type RunResult struct {
	Team    Team
	Outcome string // done, failed, timeout or capped
	Reason  string // for any outcome but done
}

// Run runs a team with nobody there until it can go no further, and is otherwise
// like [Start]. An error means that the team never began.
func Run(ctx context.Context, o Options) (RunResult, error) {
	r, err := startup.Run(ctx, startup.Options(o))
	return RunResult{r.Team, string(r.Outcome), r.Reason}, err
}

// Attach brings a running team onto this terminal.
func Attach(ctx context.Context, t Team, env []string) error { return startup.Attach(ctx, t, env) }

// Stop ends the team, with or without its supervisor, and returns a summary
// when all of it is gone. With force, members get KILL and no TERM, and so does
// a supervisor that does not answer; no lock, lost file or full disk prevents that.
func Stop(ctx context.Context, a Actor, env []string, force bool) ([]string, error) {
	done := a.Team.Spare() // the caller may be one of the team's hooks
	defer done()
	return cleanup.Stop(ctx, a, env, force)
}
