package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"ciurma/internal/team"
	"ciurma/panes/tmux"
)

// Start starts a team and returns the exit code for it: the lead's, once the
// team has ended, or 0 if the team goes on detached.
func Start(ctx context.Context, o Options) (int, error) {
	if err := team.Identify().OnlyUser("start a team"); err != nil {
		return 0, err
	}
	c, err := newCharter(ctx, o)
	if err != nil {
		return 0, err
	}
	for _, line := range expire(ctx, o.Root, o.Env, c.Team.Name) {
		o.remark("%s", line)
	}
	return c.run(ctx, o)
}

// Resume brings back a team that ended or crashed, and returns as Start does.
func Resume(ctx context.Context, o Options) (code int, err error) {
	caller := team.Identify()
	if err := caller.OnlyUser("resume a team"); err != nil {
		return 0, err
	}
	var t team.Team
	if o.Team == "" {
		t, err = team.Latest(o.Root, o.Dir)
	} else {
		t, err = team.Named(o.Root, o.Team)
	}
	if err != nil {
		return 0, err
	}
	if awaitHandover(ctx, t); inCharge(t) {
		_, err := opReopen.call(ctx, team.Actor{Team: t, Name: team.User, Person: true}, none{})
		if err == nil {
			o.remark("team %s was still running, and its lead is open again: see it with 'ciurma attach'", t.Name)
		}
		if err == nil || inCharge(t) {
			return 0, err
		}
	}
	c, err := resumedCharter(ctx, t, o)
	if err != nil {
		return 0, err
	}
	return c.run(ctx, o)
}

func (c *startConfig) run(ctx context.Context, o Options) (int, error) {
	if c.Stage.Session {
		return c.runDetached(ctx, o)
	}
	if !o.Terminal {
		defer printEvents(ctx, c.Team, o)()
	}
	end, err := lead(ctx, c, o.Terminal, func() {})
	end.print(o, !o.Terminal)
	return end.Code, cmp.Or(err, cutShort(ctx))
}

// cutShort keeps a run that was cancelled, or timed out, from passing for a success.
func cutShort(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("the team was ended before its lead had finished: %w", context.Cause(ctx))
}

// An ending is what the user is told when a team has ended.
type ending struct {
	Code    int      `json:"code"`             // the lead's
	Output  string   `json:"output,omitempty"` // the lead's last, if it is a plain program or failed
	Summary []string `json:"summary"`
}

func (e ending) print(o Options, withOutput bool) {
	if withOutput && e.Output != "" {
		fmt.Fprintln(o.Stdout, e.Output)
	}
	for _, line := range e.Summary {
		o.remark("%s", line)
	}
}

// printEvents prints the team's events from now on, until stop is called.
func printEvents(ctx context.Context, t team.Team, o Options) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	history, done := t.RecentHistory(0), make(chan struct{})
	show := func(e team.Event) {
		if e.Concerns("") {
			fmt.Fprintln(o.Stdout, e)
		}
	}
	go func() {
		defer close(done)
		_ = t.Follow(ctx, history, show) // the outcome does not depend on these lines
	}()
	return func() {
		cancel()
		<-done
		_ = history.Read(show)
	}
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
	if meta.Place.Backend != modeTmux {
		return fmt.Errorf("team %s is not in tmux, but in the terminal that started it: watch it from here with 'ciurma board'", t.Name)
	}
	return attach(ctx, tmux.At(env, meta.Place))
}

func attach(ctx context.Context, backend *tmux.Backend) error {
	cmd, err := backend.Attach(ctx)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return errors.Join(errors.New("tmux could not show the team"), err)
	}
	return nil
}
