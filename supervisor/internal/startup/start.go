// Package startup gets a team's processes going. It decides and checks how the
// team will run, asks the user what it must, and then runs the supervisor here
// or in a session of its own.
package startup

import (
	"cmp"
	"context"
	"fmt"

	"ciurma/internal/diag"
	"ciurma/internal/prose"
	"ciurma/internal/spool"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/cleanup"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/rules"
	"ciurma/supervisor/internal/terminals"
)

// Start starts a team and returns the exit code for it: the lead's, once the
// team has ended, or 0 if the team goes on detached.
func Start(ctx context.Context, o Options) (int, error) {
	if err := team.Identify().OnlyUser("start a team"); err != nil {
		return 0, err
	}
	c, err := newConfig(ctx, o)
	if err != nil {
		return 0, err
	}
	for _, line := range cleanup.Expire(ctx, o.Root, o.Env, c.Team.Name) {
		o.remark("%s", line)
	}
	if nobodyWouldEnd(c, o) {
		return runWithoutLead(ctx, c, o)
	}
	return run(ctx, c, o)
}

// Resume brings back a team that ended or crashed, and returns as Start does.
func Resume(ctx context.Context, o Options) (int, error) {
	if err := team.Identify().OnlyUser("resume a team"); err != nil {
		return 0, err
	}
	if err := o.checkResumePrompt(); err != nil {
		return 0, err
	}
	t, err := teamToResume(o)
	if err != nil {
		return 0, err
	}
	control.AwaitSettled(ctx, t)
	if ctx.Err() != nil {
		return 0, control.NameStalls(t, fmt.Errorf("resume team %s: %w", t.Name, context.Cause(ctx)))
	}
	if control.Serving(t) {
		err := reopen(ctx, t, o)
		if err == nil {
			o.remark("team %s was still running, and its lead is open again: see it with 'ciurma attach'", t.Name)
		}
		if err == nil || control.Serving(t) {
			return 0, err
		}
	}
	c, err := resumedConfig(ctx, t, o)
	if err != nil {
		return 0, err
	}
	return run(ctx, c, o)
}

// reopen brings back the lead of a team that is still running, with the options' cap and rules.
func reopen(ctx context.Context, t team.Team, o Options) error {
	meta, err := t.Meta()
	if err != nil {
		return err
	}
	if _, err := rules.Parse(meta.Dir, o.Allow...); err != nil {
		return err
	}
	user := team.Actor{Team: t, Name: team.User, Person: true}
	if err := reopenLead(ctx, user, o.Prompt); err != nil {
		return err
	}
	if o.MaxTokens != nil {
		if err := user.SetCap(ctx, *o.MaxTokens); err != nil {
			return err
		}
	}
	if len(o.Allow) > 0 {
		_, err = control.Allow.Call(ctx, user, o.Allow)
	}
	return err
}

func teamToResume(o Options) (team.Team, error) {
	if o.Team == "" {
		return team.Latest(o.Root, o.Dir)
	}
	return team.Named(o.Root, o.Team)
}

// Attach brings a running team onto this terminal.
func Attach(ctx context.Context, t team.Team, env []string) error {
	if err := team.Identify().OnlyUser("attach a terminal"); err != nil {
		return err
	}
	meta, err := t.OwnMeta()
	if err != nil {
		return err
	}
	err = terminals.Attach(ctx, env, meta.Place)
	control.AwaitSettled(ctx, t) // if the team is ending, the caller is to find it ended
	if now, _ := t.Meta(); now.Ended() {
		return nil // its terminal may have gone with it, and called that a failure
	}
	return err
}

func run(ctx context.Context, c lead.Config, o Options) (int, error) {
	o.Stdout, o.Stderr = spool.Until(ctx, o.Stdout), spool.Until(ctx, o.Stderr)
	if c.Terminal.Session {
		return runDetached(ctx, c, o)
	}
	if !o.Terminal {
		defer printEvents(ctx, c.Team, o)()
	}
	end, err := lead.Run(ctx, c, o.Terminal, func() {})
	if o.Terminal {
		end.Output = "" // it is on the screen already
	}
	printEnding(end, o)
	return end.Code, cmp.Or(err, cutShort(ctx))
}

// cutShort keeps a run that was cancelled, or timed out, from passing for a success.
func cutShort(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("the team was ended before its lead had finished: %w", context.Cause(ctx))
}

func printEnding(end lead.Ending, o Options) {
	if end.Output != "" {
		fmt.Fprintln(o.Stdout, end.Output)
	}
	for _, line := range end.Summary {
		o.remark("%s", line)
	}
}

// printEvents prints the team's events from now on, until stop is called. The
// outcome of the run does not depend on them.
func printEvents(ctx context.Context, t team.Team, o Options) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	history, done := t.RecentHistory(0), make(chan struct{})
	show := func(e team.Event) {
		if e.Concerns("") {
			fmt.Fprintln(o.Stdout, prose.Event(e))
		}
	}
	go func() {
		defer close(done)
		err := t.Follow(ctx, history, show)
		if ctx.Err() == nil {
			diag.Ignore("follow the history", err)
		}
	}()
	return func() {
		cancel()
		<-done
		diag.Ignore("read the history", history.Read(show))
	}
}
