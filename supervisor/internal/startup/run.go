package startup

import (
	"cmp"
	"context"
	"errors"

	"ciurma/internal/rundir"
	"ciurma/internal/spool"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/cleanup"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/terminals"
)

// A Result is what came of a run.
type Result struct {
	Team team.Team
	team.Verdict
}

// Run runs a team with nobody there until it can go no further, and tells of its progress
// on Stderr. It asks nothing, and takes no terminal. An error means that it never began.
func Run(ctx context.Context, o Options) (Result, error) {
	if err := team.Identify().OnlyUser("start a team"); err != nil {
		return Result{}, err
	}
	o.Stderr = spool.Until(ctx, o.Stderr)
	o.Terminal, o.Stdout = false, o.Stderr
	c, err := unattendedConfig(ctx, o)
	if err != nil {
		return Result{}, err
	}
	for _, line := range cleanup.Expire(ctx, o.Root, o.Env, c.Team.Name) {
		o.remark("%s", line)
	}
	end, err := runUnattended(ctx, c, o)
	if end.Verdict.Outcome == "" && ctx.Err() == nil {
		return Result{}, err
	}
	if c.Lead.Kind != team.Model {
		end.Output = "" // a script's is its answer
	}
	printEnding(end, o)
	if err != nil && ctx.Err() == nil {
		end.Verdict = team.RunFailedf("%v", err)
	}
	return Result{c.Team, cmp.Or(end.Verdict, lead.CutShort(ctx))}, nil
}

// unattendedConfig gives teammates no panes unless the options ask for them, whatever the settings say.
func unattendedConfig(ctx context.Context, o Options) (lead.Config, error) {
	if o.Detach {
		return lead.Config{}, team.UsageError("a run stays until the team is done: drop --detach, or use 'ciurma start --detach'")
	}
	asked := o.TeammateMode
	if asked == "" || asked == terminals.Auto {
		o.TeammateMode = terminals.InProcess
	}
	c, err := newConfig(ctx, o)
	if err != nil {
		return c, err
	}
	c.Meta.TeammateMode = asked // a resume is attended
	return c, checkHasWork(c)
}

func checkHasWork(c lead.Config) error {
	switch {
	case c.Lead.IsScript(), c.Prompt == "" && c.Crew != nil:
	case c.Prompt == "":
		return team.UsageError("there is nothing to run: give a PROMPT or a --crew")
	case c.Lead.Kind != team.Model:
		return errors.New("no agent CLI leads the team, so nobody would read the prompt: 'ciurma doctor' says how to install one")
	}
	return nil
}

// runUnattended runs the team with nobody there, and prints its events as they come.
func runUnattended(ctx context.Context, c lead.Config, o Options) (lead.Ending, error) {
	c.Unattended = true
	defer printEvents(ctx, c.Team, o)()
	if !c.Terminal.Session {
		return lead.Run(ctx, c, false, func() {})
	}
	dir, err := rundir.Open()
	if err != nil {
		return lead.Ending{}, err
	}
	defer dir.Close()
	last, err := followDetached(ctx, c, dir, o)
	if err != nil {
		return lead.Ending{}, err
	}
	end := *last.Ending
	if meta, err := c.Team.Meta(); err == nil && ctx.Err() != nil { // the lead process was not told why
		end.Verdict = lead.CutShort(ctx)
		c.Team.SaveVerdict(meta, end.Verdict)
	}
	if last.Error != nil {
		return end, last.Error.Err()
	}
	return end, nil
}
